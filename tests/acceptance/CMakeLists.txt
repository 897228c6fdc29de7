# The programs that fix the public interface. They are never edited.
foreach(program tour layouts modes)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${program})
  add_executable(acceptance_${program} ${program}/main.cpp)
  target_link_libraries(acceptance_${program} PRIVATE vcc::runtime Threads::Threads)
  set_target_properties(acceptance_${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder} OUTPUT_NAME app)
  vcc_build_kernels(acceptance_${program} OUTPUT ${folder}/vcc-out SOURCES ${program}/main.cpp
                    OPTIONS --target native,hexagon,cuda,opencl)
  foreach(device native cpu hexagon)
    add_test(NAME acceptance.${program}.${device} COMMAND with_empty_cache $<TARGET_FILE:acceptance_${program}>)
    set_tests_properties(acceptance.${program}.${device} PROPERTIES ENVIRONMENT "VCC_DEVICE=${device};VCC_FALLBACK=error")
  endforeach()
  add_test(NAME acceptance.${program}.opencl COMMAND with_empty_cache ${with_pocl} $<TARGET_FILE:acceptance_${program}>)
  set_tests_properties(acceptance.${program}.opencl PROPERTIES
    ENVIRONMENT "VCC_DEVICE=opencl;VCC_FALLBACK=error" SKIP_RETURN_CODE 77)
  needs_hexagon(acceptance.${program}.hexagon)
  vcc_build_kernels(acceptance_${program} OUTPUT ${folder}/checked SOURCES ${program}/main.cpp OPTIONS --check)
  add_test(NAME acceptance.${program}.checked COMMAND with_empty_cache $<TARGET_FILE:acceptance_${program}>)
  set_tests_properties(acceptance.${program}.checked PROPERTIES
    ENVIRONMENT "VCC_DEVICE=native;VCC_FALLBACK=error;VCC_KERNEL_DIR=${folder}/checked")
endforeach()
