# find_package(vcc) gives vcc::runtime, vcc::runtime_static and vcc_add_kernels().
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/vcc-runtime.cmake)

# The runtime may be installed alone, or be for another machine than the one that builds.
if(NOT CMAKE_CROSSCOMPILING)
  include(${CMAKE_CURRENT_LIST_DIR}/vcc-compiler.cmake OPTIONAL)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/vcc-add-kernels.cmake)
