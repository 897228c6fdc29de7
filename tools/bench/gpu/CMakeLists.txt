# gpu_bench finds this folder from its own path, so the two can move to another machine.
set(folder ${PROJECT_BINARY_DIR}/gpu_bench)
file(MAKE_DIRECTORY ${folder})

add_executable(gpu_bench contenders.cpp cuda_peer.cpp main.cpp race.cpp report.cpp workloads.cpp)
target_link_libraries(gpu_bench PRIVATE bench_common)
set_target_properties(gpu_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin BUILD_RPATH_USE_ORIGIN ON)
vcc_precompile(gpu_bench program)

set(kernels SOURCES ../all_kernels.cpp DEPENDS ../kernels.hpp ../more_kernels.hpp OPTIONS --target cuda,opencl)
vcc_build_kernels(gpu_bench OUTPUT ${folder}/ieee ${kernels})
vcc_build_kernels(gpu_bench OUTPUT ${folder}/fast-math ${kernels} --fast-math)

# Not part of `all`, since only a machine with an NVIDIA GPU can run them.
add_custom_target(gpu_bench_peers)
find_program(VCC_BENCH_NVCC nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
file(GLOB cuda_sources CONFIGURE_DEPENDS cuda/*)

# add_cuda_peer(<build> [<nvcc's flags>...])
function(add_cuda_peer build)
  set(module ${folder}/cuda-${build}.so)
  add_custom_command(
    OUTPUT ${module}
    COMMAND ${VCC_BENCH_NVCC} -std=c++20 -O3 ${ARGN} -gencode arch=compute_90,code=sm_90
            -gencode arch=compute_75,code=compute_75 --shared --cudart static
            -Xcompiler -fPIC,-fvisibility=hidden,-Wall,-Wextra $<$<BOOL:${VCC_WERROR}>:--Werror=all-warnings>
            -Xlinker -z,defs ${CMAKE_CURRENT_SOURCE_DIR}/cuda/module.cu -o ${module}
    DEPENDS ${cuda_sources} cuda_module.hpp ../peers/formulas.hpp ../peers/peer.hpp
    COMMENT "Building the peer cuda-${build}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(gpu_bench_peers PRIVATE ${module})
endfunction()

if(VCC_BENCH_NVCC)
  add_cuda_peer(ieee)
  add_cuda_peer(fast-math --use_fast_math)
endif()

if(VCC_BUILD_TESTS)
  add_test(NAME gpu_bench_results COMMAND ${PROJECT_SOURCE_DIR}/tests/harness/with_opencl.sh ${VCC_POCL}
           $<TARGET_FILE:gpu_bench> --device opencl --check)
  set_tests_properties(gpu_bench_results PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endif()
