vcc_add_test(hexagon_test SOURCES hexagon_test.cpp heap_test.cpp LIBRARIES vcc::runtime vcc_drivers vcc_test_project)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/harness/*.hpp)
vcc_build_kernels(hexagon_test OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/vcc-out SOURCES kernels.hpp DEPENDS ${headers}
                  OPTIONS --target hexagon -- -I${PROJECT_SOURCE_DIR}/tests)
