# `cpack` in the build folder makes a tarball of everything, and the Debian packages vcc and vcc-runtime.
set(CPACK_GENERATOR TGZ)
find_program(VCC_SHLIBDEPS dpkg-shlibdeps)
if(VCC_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The vcc project")
set(CPACK_PACKAGE_VENDOR "The vcc project")
set(CPACK_PACKAGE_FILE_NAME vcc-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME vcc-runtime)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "The runtime library and its headers. It runs compiled kernels, and needs no LLVM.")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

set(CPACK_DEBIAN_COMPILER_PACKAGE_NAME vcc)
set(CPACK_DEBIAN_COMPILER_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_COMPILER_DESCRIPTION "The vcc command and the Clang plugin, which compile functions marked [[device]].")
# dpkg-shlibdeps sees neither the headers that clang-22 brings, nor LLVM behind the link in its own folder.
set(CPACK_DEBIAN_COMPILER_PACKAGE_DEPENDS "vcc-runtime (= ${PROJECT_VERSION}), clang-22, libllvm22")

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
