# Every installed path is found relative to another, so the prefix can be moved.
include(CMakePackageConfigHelpers)
set(package lib/cmake/vcc)
configure_file(${CMAKE_CURRENT_LIST_DIR}/vcc.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/vcc.pc @ONLY)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/vcc-config-version.cmake COMPATIBILITY SameMajorVersion
                                 ARCH_INDEPENDENT)

install(TARGETS vcc_runtime vcc_runtime_static EXPORT vcc-runtime DESTINATION lib COMPONENT runtime)
install(EXPORT vcc-runtime NAMESPACE vcc:: DESTINATION ${package} COMPONENT runtime)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/vcc DESTINATION include COMPONENT runtime)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/vcc.pc DESTINATION lib/pkgconfig COMPONENT runtime)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/vcc-config.cmake ${CMAKE_CURRENT_LIST_DIR}/vcc-add-kernels.cmake ${CMAKE_CURRENT_LIST_DIR}/vcc-mpi.cmake
        ${PROJECT_BINARY_DIR}/package/vcc-config-version.cmake DESTINATION ${package} COMPONENT runtime)

if(VCC_HAS_COMPILER)
  install(TARGETS vcc EXPORT vcc-compiler DESTINATION bin COMPONENT compiler)
  install(TARGETS vcc_plugin DESTINATION lib COMPONENT compiler)
  install(EXPORT vcc-compiler NAMESPACE vcc:: DESTINATION ${package} COMPONENT compiler)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/vcc COMPONENT compiler)
  install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/vcc COMPONENT compiler)
endif()
