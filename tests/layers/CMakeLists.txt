vcc_add_test(layers_test SOURCES layers_test.cpp LIBRARIES vcc_test_project)
