add_library(vcc_plugin MODULE plugin.cpp)
target_link_libraries(vcc_plugin PRIVATE vcc_build)
vcc_keep_assertions(vcc_plugin)
vcc_precompile(vcc_plugin llvm)
# LLD is linked in, and must not meet the copy that another plugin may bring.
target_link_options(vcc_plugin PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,defs)
set_target_properties(vcc_plugin PROPERTIES
  OUTPUT_NAME vcc-plugin LIBRARY_OUTPUT_DIRECTORY ${VCC_STAGE}/lib INSTALL_RPATH_USE_LINK_PATH ON
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
if(NOT VCC_INSTALL)
  set_target_properties(vcc_plugin PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
