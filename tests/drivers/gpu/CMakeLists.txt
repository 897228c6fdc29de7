set(kernels ${CMAKE_CURRENT_BINARY_DIR}/vcc-out)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/harness/*.hpp)

# It stands in for NVIDIA's library only where LD_LIBRARY_PATH or a program's run path names its folder.
add_library(cuda_double SHARED cuda_double.cpp)
set_target_properties(cuda_double PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY double)
target_compile_options(cuda_double PRIVATE -O0)

vcc_add_test(cuda_driver_on_a_double SOURCES cuda_driver_test.cpp LIBRARIES vcc::runtime vcc_support cuda_double)
vcc_build_kernels(cuda_driver_on_a_double OUTPUT ${kernels} SOURCES kernels.hpp DEPENDS ${headers}
                  OPTIONS --target cuda -- -I${PROJECT_SOURCE_DIR}/tests)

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
  add_test(NAME gpu_code.no_spills COMMAND check_gpu_code cuda ${PROJECT_BINARY_DIR}/gpu_bench/ieee --
           ${VCC_PTXAS} -arch=sm_90 --warn-on-spills --warning-as-error -o /dev/null)
  set_tests_properties(gpu_code.no_spills PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endif()
