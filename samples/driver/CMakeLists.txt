cmake_minimum_required(VERSION 3.21)
project(sample_driver C CXX)

# A driver needs vcc's header, and links nothing of vcc's. This one compiles with LLVM.
if(NOT TARGET vcc::runtime)
  find_package(vcc REQUIRED)
  find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
endif()

add_library(sample_driver MODULE driver.c compile.c)
target_include_directories(sample_driver PRIVATE $<TARGET_PROPERTY:vcc::runtime,INTERFACE_INCLUDE_DIRECTORIES>)
target_include_directories(sample_driver SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(sample_driver PRIVATE LLVM)
set_target_properties(sample_driver PROPERTIES C_VISIBILITY_PRESET hidden)
