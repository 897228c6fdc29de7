file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(vcc ${sources})
target_link_libraries(vcc PRIVATE vcc_warmup CLI11::CLI11)
set_target_properties(vcc PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin INSTALL_RPATH "$ORIGIN/../lib" INSTALL_RPATH_USE_LINK_PATH ON)
