# scripts/setup.sh installs all of these.
find_package(Threads REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_path(VCC_XXHASH_INCLUDE xxhash.h REQUIRED)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

# Clang's and LLD's own package files insist on every tool and static library, which distributions split up.
find_library(VCC_CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_library(VCC_LLD_ELF_LIBRARY lldELF HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_library(VCC_LLD_COMMON_LIBRARY lldCommon HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_library(VCC_ZLIB_LIBRARY z REQUIRED)
find_library(VCC_ZSTD_LIBRARY zstd REQUIRED)
find_program(VCC_CLANG clang++ HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

add_library(vcc_llvm INTERFACE)
target_include_directories(vcc_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(vcc_llvm INTERFACE LLVM)
