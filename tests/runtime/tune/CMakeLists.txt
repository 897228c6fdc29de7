vcc_add_test(tuner_test SOURCES specialised_test.cpp spy_driver.cpp tuner_test.cpp LIBRARIES vcc_warmup)
file(GLOB harness_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/harness/*.hpp)
vcc_build_kernels(tuner_test OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/vcc-out SOURCES kernels.hpp DEPENDS ${harness_headers}
                  OPTIONS -- -I${PROJECT_SOURCE_DIR}/tests)
