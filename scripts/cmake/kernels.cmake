# vcc_build_kernels(<target> OUTPUT <folder> SOURCES <files>... [OPTIONS <vcc build options>...] [DEPENDS <files>...])
#
# Builds kernels for this project's own tests and benchmark, before <target>.
function(vcc_build_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT" "SOURCES;OPTIONS;DEPENDS")
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*)
  get_filename_component(name ${arg_OUTPUT} NAME)
  add_custom_command(
    OUTPUT ${arg_OUTPUT}.stamp
    COMMAND vcc build --quiet --no-compile-commands ${arg_SOURCES} -o ${arg_OUTPUT} ${arg_OPTIONS}
    COMMAND ${CMAKE_COMMAND} -E touch ${arg_OUTPUT}.stamp
    DEPENDS vcc ${arg_SOURCES} ${arg_DEPENDS} ${headers}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Building the kernels of ${target} into ${name}"
    VERBATIM)
  add_custom_target(${target}_${name} DEPENDS ${arg_OUTPUT}.stamp)
  add_dependencies(${target} ${target}_${name})
endfunction()
