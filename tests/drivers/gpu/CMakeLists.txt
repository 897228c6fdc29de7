set(kernels ${CMAKE_CURRENT_BINARY_DIR}/vcc-out)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/harness/*.hpp)

add_library(ptx_interpreter STATIC ptx/arithmetic.cpp ptx/parse.cpp ptx/run.cpp ptx/shared_memory.cpp)
target_compile_options(ptx_interpreter PRIVATE -O2 -ffp-contract=off)

# It stands in for NVIDIA's library only where LD_LIBRARY_PATH or a program's run path names its folder.
add_library(cuda_double SHARED cuda_double.cpp)
set_target_properties(cuda_double PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY double)
target_link_libraries(cuda_double PRIVATE ptx_interpreter)

vcc_add_test(ptx_interpreter_test SOURCES interpreter_test.cpp LIBRARIES ptx_interpreter vcc::runtime)

add_library(declared_driver MODULE declared_driver.cpp)
target_link_libraries(declared_driver PRIVATE vcc_drivers ptx_interpreter)

vcc_add_test(cuda_driver_on_a_double SOURCES cuda_driver_test.cpp cuda_queue_test.cpp LIBRARIES vcc::runtime vcc_support cuda_double)
vcc_build_kernels(cuda_driver_on_a_double OUTPUT ${kernels} SOURCES kernels.hpp DEPENDS ${headers}
                  OPTIONS --target native,cuda -- -I${PROJECT_SOURCE_DIR}/tests)

set(shapes ${CMAKE_CURRENT_BINARY_DIR}/shapes)
add_executable(gpu_shapes shapes_test.cpp)
target_link_libraries(gpu_shapes PRIVATE vcc_test_main vcc::runtime)
vcc_precompile(gpu_shapes test)
vcc_build_kernels(gpu_shapes OUTPUT ${shapes} SOURCES shapes.hpp DEPENDS ${headers}
                  OPTIONS --target cuda,opencl -- -I${PROJECT_SOURCE_DIR}/tests)

# shapes_run(<name> <device> <launcher>...)
function(shapes_run name device)
  add_test(NAME gpu_shapes.${name} COMMAND with_empty_cache ${ARGN} $<TARGET_FILE:gpu_shapes>)
  set_tests_properties(gpu_shapes.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
                       ENVIRONMENT "VCC_DEVICE=${device};VCC_FALLBACK=error;VCC_KERNEL_DIR=${shapes}")
endfunction()
shapes_run(opencl opencl ${with_pocl})
shapes_run(opencl_intel opencl ${with_intel})
shapes_run(cuda_interpreted cuda ${with_interpreter})
shapes_run(narrow cuda ${with_interpreter} VCC_VARIANT=narrow,default)
shapes_run(wide cuda ${with_interpreter} VCC_VARIANT=wide,default)

if(VCC_BUILD_BENCH)
  vcc_add_test(gpu_occupancy_test SOURCES occupancy_test.cpp ${PROJECT_SOURCE_DIR}/tools/bench/gpu/workloads.cpp
               LIBRARIES bench_common cuda_double)
  set_tests_properties(gpu_occupancy_test PROPERTIES ENVIRONMENT
                       "VCC_DEVICE=cuda;VCC_FALLBACK=error;VCC_KERNEL_DIR=${shapes}:${PROJECT_BINARY_DIR}/gpu_bench/ieee")
endif()

vcc_add_test(gpu_geometry_test SOURCES geometry_test.cpp LIBRARIES vcc_drivers)
vcc_add_test(opencl_commands_test SOURCES opencl_commands_test.cpp LIBRARIES vcc_test_project LAUNCHER ${with_pocl})
add_dependencies(opencl_commands_test vcc acceptance_tour)

# The vendors' own tools, on all the GPU code that the other tests and the benchmark have built.
add_executable(check_gpu_code check_gpu_code.cpp)
target_link_libraries(check_gpu_code PRIVATE vcc_edf)
vcc_precompile(check_gpu_code test)
set(tests ${PROJECT_BINARY_DIR}/tests)
set(suites ${tests}/conformance/kernels ${tests}/math/kernels/ieee ${tests}/acceptance/tour/vcc-out
    ${tests}/acceptance/layouts/vcc-out ${tests}/acceptance/modes/vcc-out)
add_test(NAME gpu_code.spirv_val COMMAND check_gpu_code opencl ${suites} -- ${VCC_POCL}/bin/spirv-val --target-env spv1.2)
add_test(NAME gpu_code.ptxas COMMAND check_gpu_code cuda ${suites} -- ${VCC_PTXAS} -arch=sm_90 -O0 -o /dev/null)
set_tests_properties(gpu_code.spirv_val gpu_code.ptxas PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
if(VCC_BUILD_BENCH)
  # The driver's linker assembles relocatable code, which takes more registers than a whole program.
  add_test(NAME gpu_code.no_spills COMMAND check_gpu_code cuda ${PROJECT_BINARY_DIR}/gpu_bench/ieee ${shapes} --
           ${VCC_PTXAS} -arch=sm_90 --compile-only --warn-on-spills --warning-as-error -o /dev/null)
  set_tests_properties(gpu_code.no_spills PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endif()
