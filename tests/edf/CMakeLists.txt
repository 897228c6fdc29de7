vcc_add_test(edf_test SOURCES artifact_test.cpp gpu_image_test.cpp kernel_name_test.cpp signature_test.cpp LIBRARIES vcc_edf)
set_source_files_properties(artifact_test.cpp gpu_image_test.cpp PROPERTIES
  COMPILE_DEFINITIONS FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
