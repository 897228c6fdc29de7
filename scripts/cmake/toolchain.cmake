# Compiler settings for everything in this project. None of them reaches a project that includes this one.
if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

  find_program(VCC_CCACHE ccache)
  if(VCC_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # Without this, ccache passes over whatever uses a precompiled header. In depend mode a miss is not parsed twice.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros ${VCC_CCACHE})
  endif()
elseif(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
  add_compile_options(-O2)
  add_compile_definitions(NDEBUG)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_UNITY_BUILD OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-Wall> $<$<COMPILE_LANGUAGE:C,CXX>:-Wextra>)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${VCC_WERROR})

# The compiler keeps its own assertions, and those of LLVM's and the standard library's headers, in every kind of build.
# One that fails costs a kernel, which is better than wrong code.
function(vcc_keep_assertions target)
  target_compile_options(${target} PRIVATE -UNDEBUG -D_GLIBCXX_ASSERTIONS)
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=lld VCC_HAS_LLD)
  if(VCC_HAS_LLD)
    add_link_options(-fuse-ld=lld)
  endif()
endif()

# The build folder has the shape of an installation, so vcc finds its headers and runtime the same way in both.
set(VCC_STAGE ${PROJECT_BINARY_DIR})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
foreach(configuration ${CMAKE_CONFIGURATION_TYPES})
  set(VCC_STAGE ${PROJECT_BINARY_DIR}/$<CONFIG>)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${configuration})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/${configuration}/include SYMBOLIC)
endforeach()
