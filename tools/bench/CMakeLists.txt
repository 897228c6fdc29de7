add_subdirectory(peers)

add_executable(bench cases.cpp chart.cpp contenders.cpp main.cpp measure.cpp moves.cpp problem.cpp report.cpp tuning.cpp)
target_link_libraries(bench PRIVATE vcc::runtime vcc_tuning CLI11::CLI11 ${CMAKE_DL_LIBS})
set_target_properties(bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set_property(SOURCE contenders.cpp PROPERTY COMPILE_DEFINITIONS
             BENCH_FOLDER="${CMAKE_CURRENT_BINARY_DIR}" BENCH_PEERS="${bench_peers}")
set_property(SOURCE tuning.cpp PROPERTY COMPILE_DEFINITIONS BENCH_VCC="$<TARGET_FILE:vcc>")
vcc_precompile(bench program)
add_dependencies(bench bench_peers)

set(kernels SOURCES all_kernels.cpp DEPENDS kernels.hpp more_kernels.hpp)
vcc_build_kernels(bench OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/ieee ${kernels})
vcc_build_kernels(bench OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/fast-math ${kernels} OPTIONS --fast-math)

if(VCC_BUILD_TESTS)
  add_test(NAME bench_results COMMAND bench --check)
endif()
