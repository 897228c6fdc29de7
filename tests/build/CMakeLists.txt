add_executable(print_answer print_answer.cpp)
target_link_libraries(print_answer PRIVATE vcc::runtime)

add_library(vcc_test_tree INTERFACE)
target_link_libraries(vcc_test_tree INTERFACE vcc_test_project vcc_edf)
target_compile_definitions(vcc_test_tree INTERFACE
  VCC_PRINT_ANSWER="$<TARGET_FILE:print_answer>" VCC_CLANG="${VCC_CLANG}" VCC_CMAKE="${CMAKE_COMMAND}"
  VCC_CPACK="${CMAKE_CPACK_COMMAND}")

vcc_add_test(build_test SOURCES database_test.cpp flags_test.cpp incremental_test.cpp mishap_test.cpp token_scan_test.cpp
             plugin_test.cpp selection_test.cpp LIBRARIES vcc_test_tree vcc_build)
add_dependencies(build_test print_answer vcc vcc_plugin)

# Each of these builds whole projects, so they are tests of their own, which can run side by side.
foreach(name cmake_test fetch_test package_test)
  vcc_add_test(${name} SOURCES ${name}.cpp LIBRARIES vcc_test_tree)
  add_dependencies(${name} vcc vcc_plugin vcc_runtime_static)
endforeach()
