cmake_minimum_required(VERSION 3.25)

if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-22 c++)
endif()
if(NOT DEFINED CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
  find_program(CMAKE_C_COMPILER NAMES clang-22 cc)
endif()
project(vcc VERSION 0.1.0 DESCRIPTION "Ahead-of-time kernel compiler for C++" LANGUAGES C CXX)

option(VCC_BUILD_TESTS "Build the tests" OFF)
option(VCC_BUILD_BENCH "Build tools/bench" OFF)
option(VCC_WERROR "Treat compiler warnings as errors" OFF)

include(scripts/cmake/toolchain.cmake)
include(scripts/cmake/dependencies.cmake)
include(scripts/cmake/kernels.cmake)

add_subdirectory(lib)
add_subdirectory(tools/vcc)
include(scripts/cmake/install.cmake)

if(VCC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(VCC_BUILD_BENCH)
  add_subdirectory(tools/bench)
endif()
