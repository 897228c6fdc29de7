vcc_add_test(errors_test SOURCES body_test.cpp declaration_test.cpp host_compiler_test.cpp library_test.cpp mapping_test.cpp marked_tree.cpp
             LIBRARIES vcc_test_project)
target_compile_definitions(errors_test PRIVATE VCC_CLANG="${VCC_CLANG}")
add_dependencies(errors_test vcc vcc_runtime)
