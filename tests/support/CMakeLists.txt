vcc_add_test(limits_test SOURCES limits_test.cpp LIBRARIES vcc_support)
