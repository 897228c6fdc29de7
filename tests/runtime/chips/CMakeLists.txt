file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/harness/*.hpp)

# One suite, for chips in this process and for ranks.
add_library(chips_suite OBJECT copy_test.cpp launch_test.cpp reduce_test.cpp)
target_link_libraries(chips_suite PUBLIC vcc_test_main vcc::runtime)
vcc_build_kernels(chips_suite OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/vcc-out SOURCES kernels.hpp DEPENDS ${headers}
                  OPTIONS --target native,hexagon -- -I${PROJECT_SOURCE_DIR}/tests)
target_compile_options(chips_suite PRIVATE -O0)

vcc_add_test(chips_test SOURCES process_test.cpp LIBRARIES chips_suite vcc_support)
set_tests_properties(chips_test PROPERTIES ENVIRONMENT "VCC_DEVICE=native;VCC_FALLBACK=error")
foreach(device cpu hexagon)
  add_test(NAME chips_test.${device} COMMAND with_empty_cache $<TARGET_FILE:chips_test> --source-file-exclude=*/process_test.cpp)
  set_tests_properties(chips_test.${device} PROPERTIES ENVIRONMENT "VCC_DEVICE=${device};VCC_FALLBACK=error" TIMEOUT 600)
endforeach()
needs_hexagon(chips_test.hexagon)

if(NOT vcc_mpi_FOUND)
  add_test(NAME ranks_test COMMAND sh -c "exit 77")
  set_tests_properties(ranks_test PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()
add_executable(ranks_test ranks_test.cpp)
target_link_libraries(ranks_test PRIVATE chips_suite vcc_test_main vcc::mpi vcc_support)
vcc_precompile(ranks_test test)
function(ranks_run name ranks)
  add_test(NAME ranks_test.${name} COMMAND with_empty_cache ${CMAKE_CURRENT_SOURCE_DIR}/mpirun.sh -n ${ranks}
           $<TARGET_FILE:ranks_test> --minimal)
  set_tests_properties(ranks_test.${name} PROPERTIES ENVIRONMENT "VCC_DEVICE=native;VCC_FALLBACK=error;${ARGN}" TIMEOUT 600 PROCESSORS 2)
endfunction()
ranks_run(two 2)
ranks_run(four 4)
ranks_run(one_thread 3 RANKS_START_MPI=1)
