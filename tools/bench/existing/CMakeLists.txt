set(headers arguments.hpp functions.hpp polybench.hpp)
add_executable(bench_existing cases.cpp main.cpp ../nests/cases.cpp)
target_link_libraries(bench_existing PRIVATE bench_harness bench_common vcc_drivers)
set_target_properties(bench_existing PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
vcc_precompile(bench_existing program)
add_dependencies(bench_existing bench_fast-math)
vcc_build_kernels(bench_existing OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/kernels SOURCES kernels.cpp DEPENDS ${headers} OPTIONS --fast-math)
vcc_build_kernels(bench_existing OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/no-directives SOURCES kernels.cpp DEPENDS ${headers}
                  OPTIONS --fast-math -- -DNO_DIRECTIVES)

# existing_peer(<build> <compiler> <flags>...). As in ../peers, the link is a step of its own.
function(existing_peer build compiler)
  add_custom_command(
    OUTPUT ${build}.so
    BYPRODUCTS ${build}.o
    COMMAND ${compiler} -std=c++20 -fPIC -fvisibility=hidden -w -I${PROJECT_SOURCE_DIR}/include -O3 -march=native -ffast-math ${ARGN}
            -c ${CMAKE_CURRENT_SOURCE_DIR}/peer.cpp -o ${build}.o
    COMMAND ${compiler} -shared -Wl,-z,defs -Wl,-Bsymbolic ${build}.o -fopenmp -Wl,-rpath,${LLVM_LIBRARY_DIR} -o ${build}.so
    DEPENDS peer.cpp ${headers}
    COMMENT "Building the peer ${build}"
    VERBATIM)
  target_sources(bench_existing PRIVATE ${build}.so)
  set(peers "${peers} ${build}" PARENT_SCOPE)
endfunction()

set(peers)
check_openmp(${VCC_BENCH_GXX} gxx_has_openmp)
check_openmp(${VCC_CLANG} clang_has_openmp)
execute_process(COMMAND ${VCC_CLANG} -mllvm -polly -fsyntax-only -x c /dev/null RESULT_VARIABLE lacks_polly ERROR_QUIET)
if(gxx_has_openmp)
  existing_peer(g++ ${VCC_BENCH_GXX} -fopenmp)
endif()
if(clang_has_openmp AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  existing_peer(clang++ ${VCC_CLANG} -fopenmp -fveclib=libmvec)
elseif(clang_has_openmp)
  existing_peer(clang++ ${VCC_CLANG} -fopenmp)
endif()
if(clang_has_openmp AND NOT lacks_polly)
  set(polly ${VCC_CLANG} -DPOLLY -mllvm -polly)
  set(threads -mllvm -polly-parallel -mllvm -polly-omp-backend=LLVM)
  existing_peer(polly ${polly})
  # For a loop that Polly gets wrong.
  existing_peer(polly-off ${VCC_CLANG} -DPOLLY)
  existing_peer(polly-parallel ${polly} ${threads})
  existing_peer(polly-stripmine ${polly} ${threads} -mllvm -polly-vectorizer=stripmine)
endif()
set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS EXISTING_FOLDER="${CMAKE_CURRENT_BINARY_DIR}" EXISTING_PEERS="${peers}")

if(VCC_BUILD_TESTS)
  add_test(NAME bench_existing_results COMMAND bench_existing --check)
endif()
