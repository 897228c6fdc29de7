# scripts/setup.sh installs all of these. The runtime needs only the first three, of which two are headers.
find_package(Threads REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_path(VCC_XXHASH_INCLUDE xxhash.h REQUIRED)

if(VCC_BUILD_COMPILER AND NOT VCC_BUILD_COMPILER STREQUAL "AUTO")
  find_package(LLVM 22.1 REQUIRED CONFIG HINTS ${vcc_deps} /usr/lib/llvm-22)
elseif(VCC_BUILD_COMPILER AND NOT VCC_EXECUTABLE AND NOT CMAKE_CROSSCOMPILING)
  find_package(LLVM 22.1 QUIET CONFIG HINTS ${vcc_deps} /usr/lib/llvm-22)
  if(NOT LLVM_FOUND)
    message(WARNING "LLVM 22 was not found, so only vcc's runtime is built. scripts/setup.sh installs it; "
                    "-DVCC_BUILD_COMPILER=OFF says that the runtime is all you want.")
  endif()
else()
  set(LLVM_FOUND OFF)
endif()
set(VCC_HAS_COMPILER ${LLVM_FOUND})

# For the Hexagon firmware. A runtime that is built without them says that the device is absent.
if(NOT VCC_HAS_COMPILER)
  find_program(VCC_CLANG clang++-22 NO_CMAKE_FIND_ROOT_PATH)
  find_program(VCC_LLD ld.lld-22 NO_CMAKE_FIND_ROOT_PATH)
  return()
endif()

find_package(CLI11 2.1 REQUIRED)
find_path(VCC_CEREAL_INCLUDE cereal/cereal.hpp REQUIRED)

# Clang's and LLD's own package files insist on every tool and static library, which distributions split up.
find_library(VCC_CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_library(VCC_LLD_ELF_LIBRARY lldELF HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_library(VCC_LLD_COMMON_LIBRARY lldCommon HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_library(VCC_ZLIB_LIBRARY z REQUIRED)
find_library(VCC_ZSTD_LIBRARY zstd REQUIRED)
find_library(VCC_SPIRV_TOOLS_LIBRARY SPIRV-Tools REQUIRED)
find_path(VCC_SPIRV_TOOLS_INCLUDE spirv-tools/libspirv.hpp REQUIRED)
find_program(VCC_CLANG clang++ HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(VCC_LLD ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

add_library(vcc_llvm INTERFACE)
target_include_directories(vcc_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(vcc_llvm INTERFACE LLVM)
