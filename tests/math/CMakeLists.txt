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

  vcc_add_test(math_${form}_test SOURCES accuracy_test.cpp exact_test.cpp library.cpp sweep_test.cpp OPTIMISED)
  target_sources(math_${form}_test PRIVATE $<TARGET_OBJECTS:math_${form}_objects>)
  target_compile_definitions(math_${form}_test PRIVATE VCC_MATH_FUSED=${is_fused})
endforeach()

if(TEST math_fused_test)
  set_tests_properties(math_fused_test PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: this processor has no FMA")
endif()

vcc_add_test(soft_float_test SOURCES soft_float_test.cpp OPTIMISED)

# The same library as kernels get it: inlined, widened, and compiled for each level.
set(kernels ${CMAKE_CURRENT_BINARY_DIR}/kernels)
set(kernel_flags -I${PROJECT_SOURCE_DIR}/tests -I${PROJECT_SOURCE_DIR}/lib -DVCC_KERNELS=\"\")
add_executable(math_compiled_test compiled_fast_test.cpp compiled_test.cpp)
target_link_libraries(math_compiled_test PRIVATE vcc_test_main vcc::runtime vcc_drivers vcc_edf vcc_schedule_text)
target_compile_definitions(math_compiled_test PRIVATE VCC_KERNELS="${kernels}")
vcc_build_kernels(math_compiled_test OUTPUT ${kernels}/ieee SOURCES compiled_test.cpp
                  DEPENDS accuracy.hpp compiled.hpp OPTIONS --target native,hexagon,cuda,opencl -- ${kernel_flags})
vcc_build_kernels(math_compiled_test OUTPUT ${kernels}/fast SOURCES compiled_fast_test.cpp
                  DEPENDS accuracy.hpp compiled.hpp OPTIONS --fast-math -- ${kernel_flags})

function(math_compiled_run name)
  add_test(NAME math_compiled.${name} COMMAND ${ARGN} $<TARGET_FILE:math_compiled_test>)
  set_tests_properties(math_compiled.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
                       ENVIRONMENT "VCC_DEVICE=native;VCC_FALLBACK=error;VCC_KERNEL_DIR=${kernels}/ieee:${kernels}/fast")
endfunction()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  foreach(level x86-64-v2 x86-64-v3 x86-64-v4)
    math_compiled_run(${level} at_level ${level})
  endforeach()
else()
  math_compiled_run(native)
endif()
add_test(NAME math_compiled.hexagon COMMAND math_compiled_test --source-file=*/compiled_test.cpp)
set_tests_properties(math_compiled.hexagon PROPERTIES TIMEOUT 600
                     ENVIRONMENT "VCC_DEVICE=hexagon;VCC_FALLBACK=error;VCC_KERNEL_DIR=${kernels}/ieee")
needs_hexagon(math_compiled.hexagon)
add_test(NAME math_compiled.opencl COMMAND with_empty_cache ${with_pocl} $<TARGET_FILE:math_compiled_test>
         --source-file=*/compiled_test.cpp "--test-case-exclude=every function runs in lanes*")
set_tests_properties(math_compiled.opencl PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77
                     ENVIRONMENT "VCC_DEVICE=opencl;VCC_FALLBACK=error;VCC_KERNEL_DIR=${kernels}/ieee")
