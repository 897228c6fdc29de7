# Every installed path is found relative to another, so the prefix can be moved.
configure_file(${CMAKE_CURRENT_LIST_DIR}/vcc.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/vcc.pc @ONLY)

install(TARGETS vcc RUNTIME DESTINATION bin)
install(TARGETS vcc_runtime LIBRARY DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/vcc DESTINATION include)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/vcc.pc DESTINATION lib/pkgconfig)
