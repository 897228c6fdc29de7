vcc_add_test(docs_test SOURCES docs_test.cpp LIBRARIES vcc_test_project)
add_dependencies(docs_test vcc vcc_runtime)
