# The runtime and its tests once more, as one program for each sanitizer. Unoptimised and in a few large files,
# because that builds far faster.
set(lib ${PROJECT_SOURCE_DIR}/lib)
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS ${lib}/support/*.cpp ${lib}/layout/*.cpp ${lib}/edf/*.cpp
     ${lib}/tuning/*.cpp ${lib}/drivers/*.cpp ${lib}/runtime/*.cpp)
set(test_sources harness/remote_driver.cpp runtime/queue/await_test.cpp runtime/context_test.cpp
    runtime/device/driver_test.cpp runtime/memory/memory_test.cpp runtime/queue/queue_test.cpp runtime/threads_test.cpp layout/data_test.cpp
    runtime/tune/spy_driver.cpp runtime/tune/tuner_test.cpp)
set(unthreaded_sources layout/mapping_test.cpp layout/npy_test.cpp layout/random_mapping_test.cpp fuzz/readers.cpp
    fuzz/replay_test.cpp)
list(TRANSFORM test_sources PREPEND ${PROJECT_SOURCE_DIR}/tests/)
list(TRANSFORM unthreaded_sources PREPEND ${PROJECT_SOURCE_DIR}/tests/)
foreach(source ${runtime_sources} ${test_sources} ${unthreaded_sources})
  file(RELATIVE_PATH group ${PROJECT_SOURCE_DIR} ${source})
  string(REGEX REPLACE "^lib/(support|layout|edf|tuning)/" "lib/common/" group ${group})
  string(REGEX REPLACE "^tests/runtime/tune/" "tests/tune/" group ${group})
  string(REGEX REPLACE "^([a-z]+)/([a-z]+)/.*" "\\1_\\2" group ${group})
  set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
endforeach()

function(sanitized_test name sanitizers)
  add_executable(${name} ../main.cpp ${runtime_sources} ${test_sources} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${lib} ${PROJECT_SOURCE_DIR}/tests)
  target_include_directories(${name} SYSTEM PRIVATE ${VCC_XXHASH_INCLUDE})
  target_compile_definitions(${name} PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS VCC_SANITIZED)
  target_compile_options(${name} PRIVATE -O0 -g1 -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  target_link_options(${name} PRIVATE -fsanitize=${sanitizers})
  target_link_libraries(${name} PRIVATE doctest::doctest nlohmann_json::nlohmann_json rapidcheck Threads::Threads
                        ${CMAKE_DL_LIBS})
  # clang-tidy would otherwise check each file once for each build of it.
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  add_dependencies(${name} process_test_vcc-out tuner_test_vcc-out)

  add_test(NAME ${name} COMMAND with_empty_cache $<TARGET_FILE:${name}>)
  set(tests ${PROJECT_BINARY_DIR}/tests)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
    "VCC_KERNEL_DIR=${tests}/runtime/vcc-out:${tests}/runtime/tune/vcc-out;TSAN_OPTIONS=die_after_fork=0:halt_on_error=1")
endfunction()

set_source_files_properties(../fuzz/replay_test.cpp PROPERTIES COMPILE_DEFINITIONS FUZZ_INPUTS="${PROJECT_SOURCE_DIR}/tests/fuzz/inputs")
sanitized_test(address_and_undefined_sanitizers address,undefined ${unthreaded_sources})
sanitized_test(thread_sanitizer thread)
