vcc_add_test(release_test SOURCES release_test.cpp LIBRARIES vcc_test_project)
target_compile_definitions(release_test PRIVATE VCC_POCL="${VCC_POCL}" VCC_HOST_COMPILER="${CMAKE_CXX_COMPILER}")
add_dependencies(release_test vcc vcc_runtime)
