vcc_add_test(passes_test SOURCES arithmetic_test.cpp footprint_test.cpp mapping_test.cpp steering_test.cpp stretch_test.cpp
             LIBRARIES vcc_test_project vcc_edf)
add_dependencies(passes_test vcc vcc_runtime)
