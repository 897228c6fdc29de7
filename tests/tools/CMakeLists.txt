vcc_add_test(tools_test SOURCES build_test.cpp commands_test.cpp demo.cpp deployment_test.cpp embed_test.cpp
             existing_code_test.cpp fallback_test.cpp profile_test.cpp warmup_test.cpp
             LIBRARIES vcc_test_project vcc_tuning)
target_compile_definitions(tools_test PRIVATE VCC_HOST_COMPILER="${CMAKE_CXX_COMPILER}" VCC_CMAKE="${CMAKE_COMMAND}")
add_dependencies(tools_test vcc vcc_runtime acceptance_tour)

# Even where gdb is installed, a container may forbid tracing.
execute_process(COMMAND gdb -nx -batch -ex run true RESULT_VARIABLE gdb_status OUTPUT_QUIET ERROR_QUIET TIMEOUT 60)
string(COMPARE EQUAL "${gdb_status}" 0 gdb_works)
set_source_files_properties(deployment_test.cpp PROPERTIES COMPILE_DEFINITIONS VCC_GDB_WORKS=${gdb_works})
