# The runtime and its tests once more, as one program for each sanitizer. Unoptimised, because that builds far faster.
set(lib ${PROJECT_SOURCE_DIR}/lib)
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS ${lib}/support/*.cpp ${lib}/layout/*.cpp ${lib}/edf/*.cpp
     ${lib}/tuning/*.cpp ${lib}/drivers/*.cpp ${lib}/runtime/*.cpp)
set(test_sources main.cpp harness/remote_driver.cpp runtime/await_test.cpp runtime/context_test.cpp
    runtime/driver_test.cpp runtime/queue_test.cpp runtime/threads_test.cpp layout/data_test.cpp
    layout/mapping_test.cpp layout/npy_test.cpp layout/random_mapping_test.cpp tuning/spy_driver.cpp
    tuning/tuner_test.cpp)
list(TRANSFORM test_sources PREPEND ${PROJECT_SOURCE_DIR}/tests/)

function(sanitized_test name sanitizers)
  add_executable(${name} ${runtime_sources} ${test_sources} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${lib} ${PROJECT_SOURCE_DIR}/tests)
  target_include_directories(${name} SYSTEM PRIVATE ${VCC_XXHASH_INCLUDE})
  target_compile_definitions(${name} PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS VCC_SANITIZED)
  target_compile_options(${name} PRIVATE -O0 -g1 -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  target_link_options(${name} PRIVATE -fsanitize=${sanitizers})
  target_link_libraries(${name} PRIVATE doctest::doctest nlohmann_json::nlohmann_json rapidcheck Threads::Threads
                        ${CMAKE_DL_LIBS})
  target_precompile_headers(${name} PRIVATE <condition_variable> <deque> <random> <set> <sstream> <thread>
                            <nlohmann/json.hpp>)
  # clang-tidy would otherwise check each file once for each build of it.
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(${name} process_test_vcc-out tuner_test_vcc-out)

  add_test(NAME ${name} COMMAND with_empty_cache $<TARGET_FILE:${name}>)
  set(tests ${PROJECT_BINARY_DIR}/tests)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
    "VCC_KERNEL_DIR=${tests}/runtime/vcc-out:${tests}/tuning/vcc-out;TSAN_OPTIONS=die_after_fork=0:halt_on_error=1")
endfunction()

set_source_files_properties(../fuzz/replay_test.cpp PROPERTIES COMPILE_DEFINITIONS FUZZ_INPUTS="${PROJECT_SOURCE_DIR}/tests/fuzz/inputs")
sanitized_test(address_and_undefined_sanitizers address,undefined ../fuzz/readers.cpp ../fuzz/replay_test.cpp)
sanitized_test(thread_sanitizer thread)
