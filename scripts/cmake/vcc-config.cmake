# find_package(vcc) gives vcc::runtime, vcc::runtime_static and vcc_add_kernels(). The component mpi adds vcc::mpi.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/vcc-runtime.cmake)

# The runtime may be installed alone, or be for another machine than the one that builds.
if(NOT CMAKE_CROSSCOMPILING)
  include(${CMAKE_CURRENT_LIST_DIR}/vcc-compiler.cmake OPTIONAL)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/vcc-add-kernels.cmake)

foreach(vcc_component ${vcc_FIND_COMPONENTS})
  if(vcc_component STREQUAL "mpi")
    include(${CMAKE_CURRENT_LIST_DIR}/vcc-mpi.cmake)
  endif()
  if(vcc_FIND_REQUIRED_${vcc_component} AND NOT vcc_${vcc_component}_FOUND)
    set(vcc_FOUND OFF)
    set(vcc_NOT_FOUND_MESSAGE "the component '${vcc_component}' was not found. The only one is mpi, which needs MPI 3.1 or later.")
  endif()
endforeach()
