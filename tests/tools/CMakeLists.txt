vcc_add_test(tools_test SOURCES build_test.cpp commands_test.cpp debugging_test.cpp demo.cpp deployment_test.cpp embed_test.cpp
             existing_code_test.cpp fallback_test.cpp profile_test.cpp warmup_test.cpp
             LIBRARIES vcc_test_project vcc_tuning)
target_compile_definitions(tools_test PRIVATE VCC_HOST_COMPILER="${CMAKE_CXX_COMPILER}" VCC_CMAKE="${CMAKE_COMMAND}")
add_dependencies(tools_test vcc vcc_runtime acceptance_tour)

# Even where gdb is installed, a container may forbid tracing.
execute_process(COMMAND gdb -nx -batch -ex run true RESULT_VARIABLE gdb_status OUTPUT_QUIET ERROR_QUIET TIMEOUT 60)
string(COMPARE EQUAL "${gdb_status}" 0 gdb_works)
execute_process(COMMAND perf record -e cpu-clock:u -o - true RESULT_VARIABLE perf_status OUTPUT_QUIET ERROR_QUIET TIMEOUT 60)
string(COMPARE EQUAL "${perf_status}" 0 perf_works)
set_property(SOURCE debugging_test.cpp deployment_test.cpp PROPERTY COMPILE_DEFINITIONS VCC_GDB_WORKS=${gdb_works} VCC_PERF_WORKS=${perf_works})
