vcc_add_test(layout_test SOURCES data_test.cpp mapping_test.cpp npy_test.cpp random_mapping_test.cpp
             LIBRARIES vcc::runtime vcc_layout vcc_test_remote_driver rapidcheck)
