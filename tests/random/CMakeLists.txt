add_executable(random_kernels expressions.cpp loads.cpp main.cpp narrow.cpp regions.cpp statements.cpp trial.cpp)
target_link_libraries(random_kernels PRIVATE vcc::runtime vcc_edf CLI11::CLI11 ${CMAKE_DL_LIBS})
target_compile_definitions(random_kernels PRIVATE
  VCC_COMMAND="$<TARGET_FILE:vcc>" HOST_COMPILER="${CMAKE_CXX_COMPILER}"
  VCC_INCLUDE_FOLDER="${PROJECT_SOURCE_DIR}/include" RANDOM_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
set_target_properties(random_kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
vcc_precompile(random_kernels test)
add_dependencies(random_kernels vcc)

add_test(NAME random_kernels COMMAND random_kernels 1 --count 15)
add_test(NAME random_kernels.narrow COMMAND random_kernels 1000000 --count 25 --level hexagon-v67)
add_test(NAME random_kernels.opencl COMMAND ${with_pocl} $<TARGET_FILE:random_kernels> 101 --count 6 --level spirv-1.2)
# This one spills an 8-lane mask under AVX-512, which LLVM 22 gets wrong.
add_test(NAME random_kernels.spilled_mask COMMAND random_kernels 2702)
# This one has a large frame, whose probes overwrite an index if LLVM moves the prologue. So do seeds 423 and 3226.
add_test(NAME random_kernels.late_prologue COMMAND random_kernels 3049)
set_tests_properties(random_kernels random_kernels.narrow random_kernels.opencl random_kernels.spilled_mask
                     random_kernels.late_prologue PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 PROCESSORS 2)
