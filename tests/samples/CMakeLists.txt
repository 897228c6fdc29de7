# The samples that are projects of their own, built from an installed vcc.
vcc_add_test(kmeans_test SOURCES kmeans_test.cpp LIBRARIES vcc_test_project)
vcc_add_test(gpt2_test SOURCES gpt2_test.cpp tiny_model.cpp LIBRARIES vcc_test_project nlohmann_json::nlohmann_json)
target_compile_definitions(gpt2_test PRIVATE VCC_POCL="${VCC_POCL}")
foreach(test kmeans_test gpt2_test)
  target_compile_definitions(${test} PRIVATE VCC_CMAKE="${CMAKE_COMMAND}")
  add_dependencies(${test} vcc vcc_plugin vcc_runtime_static)
endforeach()
