add_subdirectory(check)
add_subdirectory(chips)
add_subdirectory(tune)

vcc_add_test(runtime_test SOURCES context_test.cpp device/driver_test.cpp memory/memory_test.cpp
                     queue/await_test.cpp queue/queue_test.cpp
             LIBRARIES vcc::runtime vcc_test_remote_driver Threads::Threads)
vcc_add_test(hosts_test SOURCES hosts_test.cpp LIBRARIES vcc_test_project)
target_compile_definitions(hosts_test PRIVATE VCC_CLANG="${VCC_CLANG}")
add_dependencies(hosts_test vcc vcc_runtime)

foreach(which first second)
  add_library(${which}_library SHARED shared_library.cpp)
  target_compile_definitions(${which}_library PRIVATE FUNCTION=sum_in_${which}_library)
  target_link_libraries(${which}_library PRIVATE vcc::runtime)
  set_target_properties(${which}_library PROPERTIES CXX_VISIBILITY_PRESET hidden)
endforeach()

add_executable(outlives_main outlives_main.cpp)
target_link_libraries(outlives_main PRIVATE vcc::runtime)

vcc_add_test(process_test SOURCES process_test.cpp threads_test.cpp cpu_only.cpp without_rtti.cpp
             LIBRARIES vcc::runtime vcc_test_project first_library second_library)
set_source_files_properties(without_rtti.cpp PROPERTIES COMPILE_OPTIONS -fno-rtti SKIP_PRECOMPILE_HEADERS ON)
add_dependencies(process_test outlives_main)
file(GLOB harness_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/harness/*.hpp)
vcc_build_kernels(process_test OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/vcc-out SOURCES process_test.cpp without_rtti.cpp
                  DEPENDS process_kernels.hpp ${harness_headers} vcc_support
                  OPTIONS -- -I${PROJECT_SOURCE_DIR}/tests -I${PROJECT_SOURCE_DIR}/lib)
