set(sources division_test.cpp index_test.cpp race_test.cpp uninitialised_test.cpp)
set(kernels ${CMAKE_CURRENT_BINARY_DIR}/kernels)
file(GLOB headers CONFIGURE_DEPENDS *.hpp ${PROJECT_SOURCE_DIR}/tests/harness/*.hpp)

vcc_add_test(checking_test SOURCES ${sources} unchecked.cpp commands_test.cpp LIBRARIES vcc::runtime vcc_test_project)
target_compile_options(checking_test PRIVATE -UNDEBUG)
set_target_properties(checking_test PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
vcc_build_kernels(checking_test OUTPUT ${kernels} SOURCES ${sources} DEPENDS ${headers}
                  OPTIONS --check -- -I${PROJECT_SOURCE_DIR}/tests)
vcc_build_kernels(checking_test OUTPUT ${kernels}_unchecked SOURCES unchecked.cpp DEPENDS ${headers}
                  OPTIONS -- -I${PROJECT_SOURCE_DIR}/tests)
set_tests_properties(checking_test PROPERTIES
  ENVIRONMENT "VCC_DEVICE=native;VCC_FALLBACK=error;VCC_KERNEL_DIR=${kernels}:${kernels}_unchecked")
