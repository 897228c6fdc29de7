# One suite, which knows only the public interface, run on every device and in every mode.
set(kernel_sources atomic_test.cpp builtins_test.cpp column_sum_test.cpp constants_test.cpp dry_run_test.cpp
    failure_test.cpp histogram_test.cpp identity_test.cpp interleaved_test.cpp lanes_test.cpp language_test.cpp
    layout_test.cpp library_test.cpp llvm_faults_test.cpp lookup_test.cpp other_file.cpp packing_test.cpp
    parallel_test.cpp parameters_test.cpp pipeline_test.cpp product_test.cpp reduce_test.cpp share_test.cpp
    small_values_test.cpp stencil_test.cpp strided_test.cpp strip_test.cpp teams_test.cpp tiles_test.cpp view_test.cpp
    walk_test.cpp calls_test.cpp openmp_test.cpp plain_loops_test.cpp plain_values_test.cpp spans_test.cpp
    counts_test.cpp future_arguments_test.cpp printf_test.cpp random_test.cpp scan_test.cpp)
file(GLOB headers CONFIGURE_DEPENDS *.hpp ${PROJECT_SOURCE_DIR}/tests/harness/*.hpp)
set(kernels ${CMAKE_CURRENT_BINARY_DIR}/kernels)

add_executable(conformance ${kernel_sources} copy_test.cpp)
target_link_libraries(conformance PRIVATE vcc_test_main vcc_test_remote_driver vcc::runtime)
vcc_precompile(conformance program)
# The host compiler has those faults too.
set_source_files_properties(llvm_faults_test.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
vcc_build_kernels(conformance OUTPUT ${kernels} SOURCES ${kernel_sources} DEPENDS ${headers}
                  OPTIONS --target native,hexagon,cuda,opencl -- -I${PROJECT_SOURCE_DIR}/tests)
vcc_build_kernels(conformance OUTPUT ${kernels}_checked SOURCES ${kernel_sources} DEPENDS ${headers}
                  OPTIONS --check -- -I${PROJECT_SOURCE_DIR}/tests)

# conformance_run(<name> [SETTINGS <NAME=value>...] [COMMAND <words>...]): by default, compiled code on native.
function(conformance_run name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SETTINGS;COMMAND")
  if(NOT arg_COMMAND)
    set(arg_COMMAND $<TARGET_FILE:conformance>)
  endif()
  set(settings VCC_DEVICE=native VCC_FALLBACK=error VCC_KERNEL_DIR=${kernels} ${arg_SETTINGS})
  add_test(NAME conformance.${name} COMMAND with_empty_cache ${arg_COMMAND})
  set_tests_properties(conformance.${name} PROPERTIES ENVIRONMENT "${settings}" SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()
set(skip sh -c "exit 77")

conformance_run(one_thread SETTINGS VCC_THREADS=1)
conformance_run(three_threads SETTINGS VCC_THREADS=3)
conformance_run(more_threads_than_cores SETTINGS VCC_THREADS=1024)
# Each thread count is tuned by itself, and two variants may round a sum or break a tie differently.
conformance_run(tuned_online SETTINGS VCC_TUNE=online
                COMMAND $<TARGET_FILE:conformance> "--test-case-exclude=*same bits*,*order of merging*")
conformance_run(checked SETTINGS VCC_KERNEL_DIR=${kernels}_checked)
foreach(variant narrow wide scalar overlap general)
  conformance_run(variant_${variant} SETTINGS VCC_VARIANT=${variant},default)
endforeach()
conformance_run(specialised COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/specialised.sh $<TARGET_FILE:vcc> $<TARGET_FILE:conformance>)
conformance_run(cpu SETTINGS VCC_DEVICE=cpu)
conformance_run(no_artifacts SETTINGS VCC_KERNEL_DIR= VCC_FALLBACK=allow)
conformance_run(remote_memory SETTINGS VCC_DEVICE=remote VCC_FALLBACK=allow)
conformance_run(hexagon SETTINGS VCC_DEVICE=hexagon)
needs_hexagon(conformance.hexagon)
conformance_run(opencl SETTINGS VCC_DEVICE=opencl COMMAND ${with_pocl} $<TARGET_FILE:conformance>)
# That runtime takes five minutes to compile these kernels.
conformance_run(opencl_intel SETTINGS VCC_DEVICE=opencl
                COMMAND sh -c "[ -n \"$VCC_SLOW_TESTS\" ] || exit 77 && exec \"$@\"" - ${with_intel} $<TARGET_FILE:conformance>)
set_tests_properties(conformance.opencl_intel PROPERTIES TIMEOUT 1800)
conformance_run(cuda_interpreted SETTINGS VCC_DEVICE=cuda COMMAND ${with_interpreter} $<TARGET_FILE:conformance>)
# With the largest tiles.
conformance_run(declared_buffers SETTINGS VCC_DEVICE=declared VCC_VARIANT=wide,default
                COMMAND env VCC_DRIVER_PATH=$<TARGET_FILE:declared_driver> $<TARGET_FILE:conformance>)
conformance_run(sample_driver SETTINGS VCC_BUILD=${PROJECT_BINARY_DIR}
                COMMAND ${PROJECT_SOURCE_DIR}/scripts/conformance.sh sample $<TARGET_FILE:sample_driver>)
foreach(level x86-64-v2 x86-64-v3 x86-64-v4)
  conformance_run(${level} COMMAND $<TARGET_FILE:at_level> ${level} $<TARGET_FILE:conformance>)
endforeach()

# A processor without AVX.
if(VCC_QEMU_X86_64 AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  conformance_run(nehalem COMMAND ${VCC_QEMU_X86_64} -cpu Nehalem $<TARGET_FILE:conformance>)
else()
  conformance_run(nehalem COMMAND ${skip})
endif()

# The same artifacts must serve a program from the other family of host compilers.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(other_compiler ${VCC_CLANG})
else()
  set(other_compiler ${VCC_GXX})
endif()
if(other_compiler)
  set(flags -std=c++20 -fPIE -Wall -Wextra -Wno-unknown-pragmas -Werror -DDOCTEST_CONFIG_SUPER_FAST_ASSERTS
      -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/tests)
  foreach(source ${kernel_sources} copy_test.cpp)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${source}.other.o)
    add_custom_command(
      OUTPUT ${object}
      COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${other_compiler} ${flags} -MD -MF ${object}.d
              -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object}
      DEPENDS ${source}
      DEPFILE ${object}.d
      COMMENT "Building ${source} with ${other_compiler}"
      VERBATIM)
    list(APPEND objects ${object})
  endforeach()
  add_executable(conformance_other_compiler ${objects})
  target_link_libraries(conformance_other_compiler PRIVATE vcc_test_main vcc::runtime)
  conformance_run(other_compiler COMMAND $<TARGET_FILE:conformance_other_compiler>)
  conformance_run(other_compiler_cpu COMMAND $<TARGET_FILE:conformance_other_compiler> SETTINGS VCC_DEVICE=cpu)
else()
  conformance_run(other_compiler COMMAND ${skip})
endif()
