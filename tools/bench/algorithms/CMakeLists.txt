find_library(VCC_TBB tbb)
find_library(VCC_VQSORT hwy_contrib)
find_path(VCC_RANDOM123 Random123/philox.h)
check_openmp(${VCC_BENCH_GXX} gxx_has_openmp)
if(NOT VCC_TBB OR NOT VCC_VQSORT OR NOT VCC_RANDOM123 OR NOT gxx_has_openmp)
  message(STATUS "bench_algorithms is left out: it needs oneTBB, Highway, Random123, and g++ with OpenMP")
  return()
endif()

set(peers ${CMAKE_CURRENT_BINARY_DIR}/libalgorithm_peers.so)
add_custom_command(
  OUTPUT ${peers}
  COMMAND ${VCC_BENCH_GXX} -std=c++20 -fPIC -shared -w -O3 -march=native -fopenmp -I ${VCC_RANDOM123}
          ${CMAKE_CURRENT_SOURCE_DIR}/peers.cpp ${VCC_TBB} ${VCC_VQSORT} -lhwy -Wl,-soname,libalgorithm_peers.so -o ${peers}
  DEPENDS peers.cpp peers.hpp
  COMMENT "Building the peers of bench_algorithms"
  VERBATIM)

add_executable(bench_algorithms main.cpp ${peers})
target_link_libraries(bench_algorithms PRIVATE bench_harness bench_common ${peers})
set_target_properties(bench_algorithms PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
vcc_precompile(bench_algorithms program)
set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS ALGORITHMS_KERNELS="${CMAKE_CURRENT_BINARY_DIR}/kernels")
vcc_build_kernels(bench_algorithms OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/kernels SOURCES kernels.hpp)

if(VCC_BUILD_TESTS)
  add_test(NAME bench_algorithms_results COMMAND bench_algorithms --check)
endif()
