vcc_add_test(tuning_test SOURCES cache_test.cpp cells_test.cpp race_test.cpp workload_test.cpp LIBRARIES vcc_tuning)
target_compile_definitions(tuning_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
