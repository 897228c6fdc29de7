add_executable(random_kernels appends.cpp csmith.cpp expressions.cpp families.cpp gathers.cpp helpers.cpp indices.cpp
               kernel.cpp launch.cpp loads.cpp loops.cpp main.cpp narrow.cpp records.cpp regions.cpp small_values.cpp
               statements.cpp trial.cpp updates.cpp walks.cpp)
target_link_libraries(random_kernels PRIVATE vcc::runtime vcc_edf vcc_schedule_text CLI11::CLI11 ${CMAKE_DL_LIBS})
target_compile_definitions(random_kernels PRIVATE
  RESCHEDULE_COMMAND="$<TARGET_FILE:reschedule>"
  VCC_COMMAND="$<TARGET_FILE:vcc>" HOST_COMPILER="${CMAKE_CXX_COMPILER}" VCC_INCLUDE_FOLDER="${PROJECT_SOURCE_DIR}/include")
set_target_properties(random_kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
vcc_precompile(random_kernels program)
add_dependencies(random_kernels vcc reschedule)

add_executable(reschedule reschedule.cpp schedules.cpp)
target_link_libraries(reschedule PRIVATE vcc_compiler)
vcc_keep_assertions(reschedule)
set_target_properties(reschedule PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# random_run(<name> <arguments>... [LAUNCHER <words>...])
function(random_run name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LAUNCHER")
  add_test(NAME random_kernels.${name} COMMAND with_empty_cache ${arg_LAUNCHER} $<TARGET_FILE:random_kernels> ${arg_UNPARSED_ARGUMENTS})
  set_tests_properties(random_kernels.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 PROCESSORS 2)
endfunction()
random_run(general 1 --count 25)
random_run(narrow 1000000 --count 25 --level hexagon-v67)
random_run(opencl 101 --count 10 --level spirv-1.2 LAUNCHER ${with_pocl})
random_run(schedules 201 --count 12 --random-schedules)
random_run(schedules_narrow 1000100 --count 10 --random-schedules --level hexagon-v67)
random_run(schedules_opencl 301 --count 8 --random-schedules --level spirv-1.2 LAUNCHER ${with_pocl})
random_run(csmith 2000000 --count 25)
if(NOT VCC_CSMITH)
  set_tests_properties(random_kernels.csmith PROPERTIES DISABLED ON)
endif()
