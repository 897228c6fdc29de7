add_subdirectory(gpu)
add_subdirectory(hexagon)

vcc_add_test(device_commands_test SOURCES hexagon/hexagon_commands_test.cpp outside_driver_test.cpp LIBRARIES vcc_test_project)
target_compile_definitions(device_commands_test PRIVATE
  VCC_SAMPLE_DRIVER="$<TARGET_FILE:sample_driver>" VCC_C_COMPILER="${CMAKE_C_COMPILER}")
add_dependencies(device_commands_test vcc sample_driver acceptance_tour)
