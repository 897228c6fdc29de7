vcc_add_test(hexagon_test SOURCES hexagon_test.cpp heap_test.cpp LIBRARIES vcc::runtime vcc_drivers vcc_test_project)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/harness/*.hpp)
vcc_build_kernels(hexagon_test OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/vcc-out SOURCES kernels.hpp DEPENDS ${headers}
                  OPTIONS --target hexagon -- -I${PROJECT_SOURCE_DIR}/tests)

vcc_add_test(device_commands_test SOURCES hexagon_commands_test.cpp outside_driver_test.cpp LIBRARIES vcc_test_project)
target_compile_definitions(device_commands_test PRIVATE
  VCC_SAMPLE_DRIVER="$<TARGET_FILE:sample_driver>" VCC_C_COMPILER="${CMAKE_C_COMPILER}")
add_dependencies(device_commands_test vcc sample_driver acceptance_tour)
