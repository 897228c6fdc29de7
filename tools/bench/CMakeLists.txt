add_subdirectory(peers)

add_library(bench_common OBJECT cases.cpp problem.cpp variants.cpp
            simulation/landscape.cpp simulation/liquid.cpp simulation/scenes.cpp)
target_link_libraries(bench_common PUBLIC vcc::runtime vcc_tuning CLI11::CLI11 ${CMAKE_DL_LIBS})
add_library(bench_harness OBJECT contenders.cpp measure.cpp report.cpp)
target_link_libraries(bench_harness PUBLIC bench_common)
foreach(library bench_common bench_harness)
  # As for a program, or the precompiled header would not fit.
  set_target_properties(${library} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${library} PRIVATE -fPIE)
  vcc_precompile(${library} program)
endforeach()

add_executable(bench chart.cpp main.cpp moves.cpp tuning.cpp)
target_link_libraries(bench PRIVATE bench_harness bench_common)
set_target_properties(bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set_property(SOURCE contenders.cpp PROPERTY COMPILE_DEFINITIONS
             BENCH_FOLDER="${CMAKE_CURRENT_BINARY_DIR}" BENCH_PEERS="${bench_peers}")
set_property(SOURCE tuning.cpp PROPERTY COMPILE_DEFINITIONS BENCH_VCC="$<TARGET_FILE:vcc>")
vcc_precompile(bench program)
add_dependencies(bench bench_peers)

file(GLOB simulation_headers CONFIGURE_DEPENDS simulation/*.hpp)
set(kernels SOURCES all_kernels.cpp simulation_kernels.cpp
            DEPENDS kernels.hpp more_kernels.hpp simulation_kernels.hpp ${simulation_headers})
vcc_build_kernels(bench OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/ieee ${kernels})
file(GLOB nest_headers CONFIGURE_DEPENDS nests/kernels/*.hpp)
vcc_build_kernels(bench OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/fast-math ${kernels} ${nest_headers}
                  SOURCES nests/kernels/all.cpp OPTIONS --fast-math)

add_subdirectory(algorithms)
add_subdirectory(existing)
add_subdirectory(gpu)
add_subdirectory(nests)
add_subdirectory(pairs)

if(VCC_BUILD_TESTS)
  add_test(NAME bench_results COMMAND bench --check)
endif()
