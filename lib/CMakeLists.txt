# vcc_library(<name> <folder> [<libraries>...]): the sources in and under one folder, and what they use.
function(vcc_library name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
  target_link_libraries(${name} PUBLIC ${ARGN})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  set(headers library)
  if(folder MATCHES "compiler|frontend|build")
    set(headers llvm)
    vcc_keep_assertions(${name})
  endif()
  vcc_precompile(${name} ${headers})

  # Inside another project, nobody edits vcc.
  if(VCC_UNITY OR NOT PROJECT_IS_TOP_LEVEL)
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    foreach(source ${sources})
      # The compiler is too large for one file, so each of its folders is one.
      string(REGEX MATCH "/lib/compiler/([a-z]+)/[a-z_0-9/]+\\.cpp$" inner ${source})
      set_property(SOURCE ${source} PROPERTY UNITY_GROUP all${CMAKE_MATCH_1})
    endforeach()
  endif()
  if(VCC_UNITY)
    # Never built. It gives clang-tidy a command for each file.
    add_library(${name}_files OBJECT EXCLUDE_FROM_ALL ${sources})
    foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
      set_property(TARGET ${name}_files PROPERTY ${property} $<TARGET_PROPERTY:${name},${property}>)
    endforeach()
    target_link_libraries(${name}_files PRIVATE ${name})
    set_target_properties(${name}_files PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    vcc_precompile(${name}_files ${headers})
  endif()
endfunction()

# vcc_embed(<source> <file> COMMAND <clang's arguments>... DEPENDS <files>...): makes a file for VCC_EMBED_FILE.
function(vcc_embed source file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "COMMAND;DEPENDS")
  add_custom_command(
    OUTPUT ${file} COMMAND ${VCC_CLANG} -O2 -ffreestanding -Wall -Wextra $<$<BOOL:${VCC_WERROR}>:-Werror> ${arg_COMMAND} -o ${file}
    DEPENDS ${arg_DEPENDS} COMMAND_EXPAND_LISTS VERBATIM)
  set_property(SOURCE ${source} APPEND PROPERTY OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${file})
  set_property(SOURCE ${source} PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
  # ccache knows a source's inputs from its depfile, and would else hand back an object with the old bytes.
  set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:Clang>:-Xclang;-fdepfile-entry=${CMAKE_CURRENT_BINARY_DIR}/${file}>")
endfunction()
# LLVM 22's software pipeliner miscompiles some loops (docs/llvm-faults.md).
set(for_hexagon --no-default-config --target=hexagon-unknown-linux-musl -mv67 -nostdlibinc -mllvm -enable-pipeliner=false)

# What both halves share.
vcc_library(vcc_support support Threads::Threads)
target_include_directories(vcc_support SYSTEM PRIVATE ${VCC_XXHASH_INCLUDE})
vcc_library(vcc_layout layout vcc_support)
vcc_library(vcc_edf edf vcc_layout nlohmann_json::nlohmann_json)

vcc_library(vcc_tuning tuning vcc_edf)

# The runtime half, which knows nothing of LLVM.
vcc_library(vcc_drivers drivers vcc_edf ${CMAKE_DL_LIBS})
if(VCC_CLANG AND VCC_LLD)
  file(GLOB firmware CONFIGURE_DEPENDS drivers/hexagon/firmware/*.c)
  file(GLOB_RECURSE firmware_headers CONFIGURE_DEPENDS drivers/hexagon/*.h)
  vcc_embed(drivers/hexagon/transport.cpp hexagon_firmware DEPENDS ${firmware} ${firmware_headers}
            COMMAND ${for_hexagon} -x c -fno-pic -G0 -nostdlib -static -fuse-ld=lld --ld-path=${VCC_LLD}
                    -Wl,--entry=start_firmware ${firmware})
  set_property(SOURCE drivers/hexagon/transport.cpp PROPERTY COMPILE_DEFINITIONS VCC_HAS_FIRMWARE)

  set(copy ${CMAKE_CURRENT_SOURCE_DIR}/drivers/gpu/copy_strided.c)
  set(for_gpu --no-default-config -x c -fconvergent-functions -fno-unroll-loops -fno-vectorize -fno-slp-vectorize ${copy})
  vcc_embed(drivers/gpu/strided_copy.cpp copy_strided.ptx DEPENDS ${copy}
            COMMAND ${for_gpu} --target=nvptx64-nvidia-cuda -march=sm_75 --cuda-feature=+ptx70 --cuda-path=/nonexistent -nogpulib -S)
  vcc_embed(drivers/gpu/strided_copy.cpp copy_strided.spv DEPENDS ${copy}
            COMMAND ${for_gpu} --target=spirv64v1.2 -fintegrated-objemitter -c)
  set_property(SOURCE drivers/gpu/strided_copy.cpp PROPERTY COMPILE_DEFINITIONS VCC_HAS_COPY_KERNELS)
endif()
vcc_library(vcc_launching runtime vcc_drivers vcc_tuning)
vcc_library(vcc_c_api c_api vcc_launching)
set(parts vcc_c_api vcc_launching vcc_drivers vcc_tuning vcc_edf vcc_layout vcc_support)
list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
add_library(vcc_runtime SHARED ${parts})
add_library(vcc_runtime_static STATIC ${parts})
foreach(name runtime runtime_static)
  add_library(vcc::${name} ALIAS vcc_${name})
  target_include_directories(vcc_${name} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  # For OpenMP directives in kernels. g++ 12 cannot be told this by a pragma.
  target_compile_options(vcc_${name} INTERFACE -Wno-unknown-pragmas)
  target_compile_features(vcc_${name} INTERFACE cxx_std_20)
  target_link_libraries(vcc_${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(vcc_${name} PROPERTIES OUTPUT_NAME vcc EXPORT_NAME ${name} LINKER_LANGUAGE CXX
                        LIBRARY_OUTPUT_DIRECTORY ${VCC_STAGE}/lib ARCHIVE_OUTPUT_DIRECTORY ${VCC_STAGE}/lib)
endforeach()
set_target_properties(vcc_runtime PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
# Its threads run its code until the process ends, so dlclose must leave it mapped.
target_link_options(vcc_runtime PRIVATE LINKER:-z,nodelete LINKER:--gc-sections)
target_link_options(vcc_runtime_static INTERFACE LINKER:-z,nodelete)
# A sanitizer's own symbols come from the executable.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_options(vcc_runtime PRIVATE LINKER:-z,defs)
endif()

if(VCC_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(NOT VCC_HAS_COMPILER)
  return()
endif()

# The compiler half.
vcc_library(vcc_compiler compiler vcc_edf vcc_llvm ${VCC_LLD_ELF_LIBRARY} ${VCC_LLD_COMMON_LIBRARY} ${VCC_ZLIB_LIBRARY}
            ${VCC_ZSTD_LIBRARY} ${VCC_SPIRV_TOOLS_LIBRARY})
target_include_directories(vcc_compiler SYSTEM PRIVATE ${VCC_SPIRV_TOOLS_INCLUDE})
file(GLOB math_sources CONFIGURE_DEPENDS math/*.cpp math/*.hpp)
set(math ${CMAKE_CURRENT_SOURCE_DIR}/math)
set(exact -std=c++20 -ffp-contract=off -fno-math-errno -fno-vectorize -fno-slp-vectorize -I ${CMAKE_CURRENT_SOURCE_DIR} -c)
vcc_embed(compiler/transform/math_bitcode.cpp math.bc DEPENDS ${math_sources} COMMAND ${exact} -emit-llvm ${math}/math.cpp)
vcc_embed(compiler/transform/link_imports.cpp imports.bc DEPENDS ${math}/imports.cpp
          COMMAND ${exact} -fno-stack-protector -fno-exceptions -emit-llvm ${math}/imports.cpp)
vcc_embed(compiler/codegen/hexagon.cpp hexagon_helpers.o DEPENDS ${math}/hexagon_helpers.cpp ${math}/soft_float.hpp
          COMMAND ${for_hexagon} ${exact} -fPIC -fvisibility=hidden -ffunction-sections -fno-exceptions
                  -fno-asynchronous-unwind-tables ${math}/hexagon_helpers.cpp)
vcc_library(vcc_frontend frontend vcc_compiler ${VCC_CLANG_LIBRARY})
target_compile_definitions(vcc_frontend PRIVATE VCC_CLANG_PATH="${VCC_CLANG}")
vcc_library(vcc_build build vcc_frontend)
target_include_directories(vcc_build SYSTEM PRIVATE ${VCC_CEREAL_INCLUDE})
target_compile_definitions(vcc_build PUBLIC VCC_VERSION="${PROJECT_VERSION}")

# Where the two halves work together.
vcc_library(vcc_warmup warmup vcc_build vcc_tuning vcc_runtime)
