vcc_add_test(runtime_test SOURCES context_test.cpp driver_test.cpp queue_test.cpp
             LIBRARIES vcc::runtime vcc_test_remote_driver Threads::Threads)
