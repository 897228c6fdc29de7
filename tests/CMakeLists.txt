find_package(doctest 2.4 REQUIRED)
find_package(rapidcheck REQUIRED)
include(tools.cmake)

add_library(vcc_test_main OBJECT main.cpp)
target_include_directories(vcc_test_main PUBLIC
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(vcc_test_main PUBLIC doctest::doctest)
# Halves the time that an assertion takes to compile.
target_compile_definitions(vcc_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

add_executable(with_empty_cache IMPORTED)
set_target_properties(with_empty_cache PROPERTIES IMPORTED_LOCATION ${CMAKE_CURRENT_SOURCE_DIR}/harness/with_empty_cache.sh)

# vcc_add_test(<name> SOURCES <files>... [LIBRARIES <libraries>...] [LAUNCHER <words>...] [OPTIMISED])
#
# A doctest executable, and a CTest test of the same name that runs it.
function(vcc_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OPTIMISED" "" "SOURCES;LIBRARIES;LAUNCHER")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE vcc_test_main ${arg_LIBRARIES})
  if(arg_OPTIMISED)
    vcc_precompile(${name} program)
  else()
    vcc_precompile(${name} test)
  endif()
  add_test(NAME ${name} COMMAND with_empty_cache ${arg_LAUNCHER} $<TARGET_FILE:${name}>)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

# A test of the emulated device is skipped without the emulator.
function(needs_hexagon test)
  if(NOT VCC_QEMU_HEXAGON)
    set_tests_properties(${test} PROPERTIES DISABLED ON)
  endif()
endfunction()

# The GPU lowering runs on the PoCL that scripts/setup.sh installs, and those tests are skipped without it.
add_executable(with_pocl IMPORTED)
set_target_properties(with_pocl PROPERTIES IMPORTED_LOCATION ${CMAKE_CURRENT_SOURCE_DIR}/harness/with_pocl.sh)
set(with_pocl $<TARGET_FILE:with_pocl> ${VCC_POCL})

add_subdirectory(${PROJECT_SOURCE_DIR}/samples/driver sample_driver)
add_subdirectory(harness)
add_subdirectory(support)
add_subdirectory(edf)
add_subdirectory(runtime)
add_subdirectory(conformance)
add_subdirectory(acceptance)
add_subdirectory(release)
add_subdirectory(layout)
add_subdirectory(tuning)
add_subdirectory(sanitizers)
add_subdirectory(errors)
add_subdirectory(compiler)
add_subdirectory(ir)
add_subdirectory(layers)
add_subdirectory(tools)
add_subdirectory(build)
add_subdirectory(drivers)
add_subdirectory(samples)
add_subdirectory(docs)
add_subdirectory(math)
add_subdirectory(random)
