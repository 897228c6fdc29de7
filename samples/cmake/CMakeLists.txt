cmake_minimum_required(VERSION 3.21)
project(squares CXX)
option(STATIC_RUNTIME "Link vcc's runtime into the program" OFF)

find_package(vcc REQUIRED)

add_library(arithmetic STATIC arithmetic.cpp)

add_executable(app main.cpp)
target_link_libraries(app PRIVATE arithmetic $<IF:$<BOOL:${STATIC_RUNTIME}>,vcc::runtime_static,vcc::runtime>)
vcc_add_kernels(app)
