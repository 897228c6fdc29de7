# The library runs natively, once as on a device with FMA and once as on one without.
foreach(form fused unfused)
  string(COMPARE EQUAL ${form} fused is_fused)

  # Only these objects use FMA, so that the test can still start, and skip, on a processor that has none.
  add_library(math_${form}_objects OBJECT ${PROJECT_SOURCE_DIR}/lib/math/math.cpp)
  target_include_directories(math_${form}_objects PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_compile_features(math_${form}_objects PRIVATE cxx_std_20)
  target_compile_options(math_${form}_objects PRIVATE -O2 -ffp-contract=off -fno-math-errno)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_compile_options(math_${form}_objects PRIVATE $<IF:${is_fused},-mfma,-mno-fma>)
  endif()

  vcc_add_test(math_${form}_test SOURCES accuracy_test.cpp exact_test.cpp library.cpp sweep_test.cpp)
  target_sources(math_${form}_test PRIVATE $<TARGET_OBJECTS:math_${form}_objects>)
  target_compile_definitions(math_${form}_test PRIVATE VCC_MATH_FUSED=${is_fused})
endforeach()

if(TEST math_fused_test)
  set_tests_properties(math_fused_test PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: this processor has no FMA")
endif()
