set(kernels ${CMAKE_CURRENT_BINARY_DIR}/kernels)
add_executable(c_api_test c_api_test.c)
target_link_libraries(c_api_test PRIVATE vcc::runtime)
set_target_properties(c_api_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(c_api_test PRIVATE -Wpedantic)
vcc_build_kernels(c_api_test OUTPUT ${kernels} SOURCES kernels.cpp OPTIONS --target native,cuda,opencl)

add_test(NAME c_api.native COMMAND with_empty_cache $<TARGET_FILE:c_api_test> native ${kernels})
add_test(NAME c_api.opencl COMMAND with_empty_cache ${with_pocl} $<TARGET_FILE:c_api_test> opencl ${kernels})
set_tests_properties(c_api.opencl PROPERTIES SKIP_RETURN_CODE 77)

if(NOT VCC_BUILD_PYTHON)
  return()
endif()

# python_run(<name> <devices> <command>...)
function(python_run name devices)
  add_test(NAME python.${name} COMMAND with_empty_cache ${ARGN})
  set(settings TEST_DEVICES=${devices} TEST_ARTIFACTS=${kernels} TEST_COMPILER_FOLDER=$<TARGET_FILE_DIR:vcc>
      TEST_SAMPLE=${PROJECT_SOURCE_DIR}/samples/python/main.py)
  set_tests_properties(python.${name} PROPERTIES ENVIRONMENT "${settings}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

python_run(cuda_interpreted cuda ${with_interpreter} PYTHONPATH=${PROJECT_BINARY_DIR}/python-package
           ${Python_EXECUTABLE} -B -m pytest --quiet -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR} -k cuda)
set(installed ${with_pocl} ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${Python_EXECUTABLE})
python_run(from_checkout_and_wheel "native opencl" ${installed} checkout wheel)
python_run(from_git "native opencl" ${installed} git)
