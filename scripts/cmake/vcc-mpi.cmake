# Makes vcc::mpi, and sets vcc_mpi_FOUND, if there is an MPI. The library is one header, <vcc/mpi.hpp>.
find_package(MPI 3.1 QUIET COMPONENTS CXX)
set(vcc_mpi_FOUND ${MPI_CXX_FOUND})
if(vcc_mpi_FOUND AND NOT TARGET vcc::mpi)
  add_library(vcc::mpi INTERFACE IMPORTED GLOBAL)
  target_link_libraries(vcc::mpi INTERFACE MPI::MPI_CXX)
  # Open MPI's old C++ bindings do not compile cleanly.
  target_compile_definitions(vcc::mpi INTERFACE OMPI_SKIP_MPICXX)
endif()
