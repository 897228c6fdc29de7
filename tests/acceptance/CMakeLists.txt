# The programs that fix the public interface, and under faults/, one for each fault that vcc once had. They are never
# edited.

# acceptance_run(<name> <target> <device> [<NAME=value>...])
function(acceptance_run name target device)
  set(launcher)
  if(device STREQUAL "opencl" OR "NEEDS_ALL" IN_LIST ARGN)
    set(launcher ${with_pocl})
  endif()
  add_test(NAME acceptance.${name} COMMAND with_empty_cache ${launcher} $<TARGET_FILE:${target}>)
  if(device STREQUAL "hexagon" OR "NEEDS_ALL" IN_LIST ARGN)
    needs_hexagon(acceptance.${name})
  endif()
  list(REMOVE_ITEM ARGN NEEDS_ALL)
  set_tests_properties(acceptance.${name} PROPERTIES
    ENVIRONMENT "VCC_DEVICE=${device};VCC_FALLBACK=error;${ARGN}" SKIP_RETURN_CODE 77)
endfunction()

# acceptance_program(<folder> [<device>...]): builds it for every target, and runs it on these devices.
function(acceptance_program folder)
  get_filename_component(name ${folder} NAME)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  add_executable(acceptance_${name} ${folder}/main.cpp)
  target_link_libraries(acceptance_${name} PRIVATE vcc::runtime Threads::Threads)
  set_target_properties(acceptance_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${output} OUTPUT_NAME app)
  vcc_build_kernels(acceptance_${name} OUTPUT ${output}/vcc-out SOURCES ${folder}/main.cpp
                    OPTIONS --target native,hexagon,cuda,opencl)
  foreach(device ${ARGN})
    acceptance_run(${name}.${device} acceptance_${name} ${device})
  endforeach()
endfunction()

foreach(program tour layouts modes existing algorithms)
  acceptance_program(${program} native cpu hexagon opencl)
  set(checked ${CMAKE_CURRENT_BINARY_DIR}/${program}/checked)
  vcc_build_kernels(acceptance_${program} OUTPUT ${checked} SOURCES ${program}/main.cpp OPTIONS --check)
  acceptance_run(${program}.checked acceptance_${program} native VCC_KERNEL_DIR=${checked})
endforeach()

foreach(fault bits_and_address conditional_swap constant_globals repeating_key sincos type_name)
  acceptance_program(faults/${fault} native hexagon opencl)
endforeach()
acceptance_program(faults/narrow_overflow opencl)
add_executable(acceptance_pool_peak faults/pool_peak/main.cpp)
target_link_libraries(acceptance_pool_peak PRIVATE vcc::runtime)
acceptance_run(pool_peak acceptance_pool_peak native)
# Its 9 billion additions would take an emulator minutes.
acceptance_program(faults/queued_temporaries native)
acceptance_program(faults/shared_twice)
target_compile_options(acceptance_shared_twice PRIVATE -Wno-bitwise-instead-of-logical)
acceptance_run(shared_twice acceptance_shared_twice native NEEDS_ALL)

add_library(asserting_library SHARED faults/assert_in_library/library.cpp)
target_link_libraries(asserting_library PRIVATE vcc::runtime)
target_compile_options(asserting_library PRIVATE -UNDEBUG)
add_executable(acceptance_assert_in_library faults/assert_in_library/main.c)
target_link_libraries(acceptance_assert_in_library PRIVATE asserting_library)
acceptance_run(assert_in_library acceptance_assert_in_library cpu)
# Clang warns of libstdc++ 12's stable_sort.
target_compile_options(acceptance_algorithms PRIVATE -Wno-deprecated-declarations)
