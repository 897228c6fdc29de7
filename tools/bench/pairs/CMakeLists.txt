add_executable(bench_pairs main.cpp)
target_link_libraries(bench_pairs PRIVATE vcc::runtime)
set_target_properties(bench_pairs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS PAIRS_KERNELS="${CMAKE_CURRENT_BINARY_DIR}/kernels")
vcc_build_kernels(bench_pairs OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/kernels SOURCES main.cpp DEPENDS kernels.hpp
                  OPTIONS --fast-math -- "-DPAIRS_KERNELS=\"\"")
