# The extension holds the whole runtime, so that the package needs no other file of vcc's.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(vcc_python NOMINSIZE NB_SUPPRESS_WARNINGS arguments.cpp future.cpp module.cpp overloads.cpp)
target_include_directories(vcc_python PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(vcc_python PRIVATE vcc::runtime_static)
# So that a program's own libvcc never stands in for a part of this one.
target_link_options(vcc_python PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS vcc_python DESTINATION vcc COMPONENT python)

# With PYTHONPATH=build/python-package, the package works without being installed.
set(package ${PROJECT_BINARY_DIR}/python-package/vcc)
set_target_properties(vcc_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/vcc vcc/*.py)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/vcc/${module} ${package}/${module} SYMBOLIC)
endforeach()
