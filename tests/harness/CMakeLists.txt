add_library(vcc_test_project STATIC project.cpp)
target_include_directories(vcc_test_project PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(vcc_test_project PUBLIC vcc_support doctest::doctest)
target_compile_definitions(vcc_test_project PUBLIC VCC_BUILD_FOLDER="${PROJECT_BINARY_DIR}"
                           VCC_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")

add_library(vcc_test_remote_driver OBJECT remote_driver.cpp)
target_include_directories(vcc_test_remote_driver PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/tests)

# Reads schedules without LLVM, which would clash with the one in an OpenCL driver.
add_library(vcc_schedule_text STATIC ${PROJECT_SOURCE_DIR}/lib/compiler/schedule/schedule.cpp)
target_link_libraries(vcc_schedule_text PUBLIC vcc_support)

add_executable(at_level at_level.cpp)
