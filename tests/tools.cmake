# What some tests need besides vcc, and are skipped without. scripts/setup.sh --dev installs all of it.
set(VCC_POCL ${PROJECT_SOURCE_DIR}/build/pocl CACHE PATH "A conda-forge environment that holds pocl-cpu")
set(VCC_INTEL_OPENCL ${PROJECT_SOURCE_DIR}/build/intel CACHE PATH "One that holds intel-opencl-rt")
if(VCC_REQUIRE_TOOLS)
  set(required REQUIRED)
endif()

find_program(VCC_QEMU_HEXAGON qemu-hexagon ${required})
find_program(VCC_QEMU_X86_64 qemu-x86_64 ${required})
find_program(VCC_CSMITH csmith ${required})
find_program(VCC_GXX g++ ${required})
find_program(VCC_PTXAS ptxas HINTS ENV CUDA_HOME PATHS /usr/local/cuda ${PROJECT_SOURCE_DIR}/build/cuda PATH_SUFFIXES bin
             ${required})

# The tests look for the rest when they run.
if(VCC_REQUIRE_TOOLS)
  foreach(program bear dpkg-shlibdeps gdb git make meson mpirun)
    find_program(VCC_HAS_${program} ${program} REQUIRED)
  endforeach()
  find_file(VCC_HAS_pocl pocl.icd PATHS ${VCC_POCL}/etc/OpenCL/vendors NO_DEFAULT_PATH REQUIRED)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    find_file(VCC_HAS_intel intel-ocl-cpu.icd PATHS ${VCC_INTEL_OPENCL}/etc/OpenCL/vendors NO_DEFAULT_PATH REQUIRED)
  endif()
  find_program(VCC_HAS_spirv_val spirv-val PATHS ${VCC_POCL}/bin NO_DEFAULT_PATH REQUIRED)
  find_path(VCC_HAS_eigen Eigen/Core PATHS /usr/include/eigen3 NO_DEFAULT_PATH REQUIRED)
  execute_process(COMMAND ${VCC_CLANG} -stdlib=libc++ -include version -fsyntax-only -xc++ /dev/null
                  COMMAND_ERROR_IS_FATAL ANY)
endif()
