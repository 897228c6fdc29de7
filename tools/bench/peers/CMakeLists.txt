# Each build of a peer is a shared module, made by that peer's own compiler. `bench_peers` lists them as
# <column>:<build>, and the module's file is <column>-<build>.so.
file(GLOB peer_headers CONFIGURE_DEPENDS *.hpp ../simulation/*.hpp ../nests/kernels/factors.hpp)
file(GLOB_RECURSE ispc_headers CONFIGURE_DEPENDS *.isph)
add_custom_target(bench_peers)
set(bench_peers)

# add_peer(<column> <build> COMPILER <path> SOURCE <file> [FLAGS ...] [OBJECTS ...] [LINK ...])
function(add_peer column build)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "COMPILER;SOURCE" "FLAGS;OBJECTS;LINK")
  set(name ${column}-${build})
  # The link is a step of its own, because -ffast-math there would make the whole process flush subnormals to zero.
  add_custom_command(
    OUTPUT ${name}.so
    BYPRODUCTS ${name}.o
    COMMAND ${arg_COMPILER} -std=c++20 -fPIC -fvisibility=hidden -Wall -Wextra $<$<BOOL:${VCC_WERROR}>:-Werror>
            ${arg_FLAGS} -c ${CMAKE_CURRENT_SOURCE_DIR}/${arg_SOURCE} -o ${name}.o
    COMMAND ${arg_COMPILER} -shared -Wl,-z,defs -Wl,-Bsymbolic ${name}.o ${arg_OBJECTS} ${arg_LINK} -o ${name}.so
    DEPENDS ${arg_SOURCE} ${arg_OBJECTS} ${peer_headers}
    COMMENT "Building the peer ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(bench_peers PRIVATE ${name}.so)
  set(bench_peers ${bench_peers} ${column}:${build} PARENT_SCOPE)
endfunction()

function(check_openmp compiler result)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/probe.c "#include <omp.h>\nint main() { return omp_get_thread_num(); }\n")
  execute_process(COMMAND ${compiler} -fopenmp -x c probe.c -o probe WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  string(COMPARE EQUAL "${status}" 0 works)
  set(${result} ${works} PARENT_SCOPE)
endfunction()

find_program(VCC_BENCH_GXX g++ REQUIRED)
find_program(VCC_BENCH_ISPC ispc)
find_library(VCC_BENCH_OPENBLAS openblas)
check_openmp(${VCC_BENCH_GXX} gxx_has_openmp)
check_openmp(${VCC_CLANG} clang_has_openmp)
string(COMPARE EQUAL ${CMAKE_SYSTEM_PROCESSOR} x86_64 is_x86)

add_peer(serial g++ COMPILER ${VCC_BENCH_GXX} SOURCE serial.cpp FLAGS -O2)

set(openmp_flags -fopenmp -O3 -march=native -ffast-math)
if(gxx_has_openmp)
  set(gxx COMPILER ${VCC_BENCH_GXX} SOURCE openmp.cpp LINK -fopenmp FLAGS ${openmp_flags})
  add_peer(openmp g++ ${gxx})
  if(is_x86)
    add_peer(openmp g++-512 ${gxx} -mprefer-vector-width=512)
  endif()
endif()
if(clang_has_openmp)
  # Clang prefers 512 bits on some processors and 256 on others. -Wpass-failed reports the loops it cannot widen.
  set(clang COMPILER ${VCC_CLANG} SOURCE openmp.cpp LINK -fopenmp -Wl,-rpath,${LLVM_LIBRARY_DIR}
            FLAGS ${openmp_flags} -Wno-pass-failed)
  if(is_x86)
    add_peer(openmp clang++-256 ${clang} -fveclib=libmvec -mprefer-vector-width=256)
    add_peer(openmp clang++-512 ${clang} -fveclib=libmvec -mprefer-vector-width=512)
  else()
    add_peer(openmp clang++ ${clang})
  endif()
endif()

if(VCC_BENCH_ISPC AND gxx_has_openmp AND is_x86)
  execute_process(COMMAND ${VCC_BENCH_ISPC} --version OUTPUT_VARIABLE ispc_version)
  string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" ispc_version "${ispc_version}")
  set(targets avx2-i32x8 avx2-i32x16 avx2-i16x16 avx512skx-i32x16 avx512skx-i32x16-fast)
  if(ispc_version VERSION_LESS 1.18)
    list(APPEND targets avx512skx-i16x32 avx512skx-i16x32-fast avx512skx-i8x64)
  else()
    list(APPEND targets avx512skx-x32 avx512skx-x32-fast avx512skx-x64)
  endif()
  # A build whose name ends in -fast has ISPC's less exact math library and its approximate division.
  foreach(build ${targets})
    string(REGEX REPLACE "-fast$" "" target ${build})
    set(options)
    set(defines -DBENCH_ISPC_VERSION="${ispc_version}")
    if(NOT target STREQUAL build)
      set(options --math-lib=fast --opt=fast-math)
    endif()
    if(target MATCHES avx512)
      list(APPEND defines -DBENCH_ISPC_AVX512)
    endif()
    set(objects)
    foreach(source kernels simulation)
      set(object ${CMAKE_CURRENT_BINARY_DIR}/${source}-${build}.o)
      add_custom_command(
        OUTPUT ${object}
        COMMAND ${VCC_BENCH_ISPC} -O3 --pic --woff --target=${target} ${options}
                ${CMAKE_CURRENT_SOURCE_DIR}/${source}.ispc -o ${object}
        DEPENDS ${source}.ispc ${ispc_headers}
        COMMENT "Compiling ${source}.ispc for ${build}"
        VERBATIM)
      list(APPEND objects ${object})
    endforeach()
    # For gangs of 32 and 64, ISPC 1.17 exports one of its own helpers from every object.
    add_peer(ispc ${build} COMPILER ${VCC_BENCH_GXX} SOURCE ispc.cpp FLAGS -O2 -fopenmp ${defines}
             OBJECTS ${objects} LINK -fopenmp -Wl,--allow-multiple-definition)
  endforeach()
endif()

if(VCC_BENCH_OPENBLAS)
  get_filename_component(folder ${VCC_BENCH_OPENBLAS} DIRECTORY)
  add_peer(openblas library COMPILER ${VCC_BENCH_GXX} SOURCE openblas.cpp FLAGS -O2
           LINK ${VCC_BENCH_OPENBLAS} -Wl,-rpath,${folder})
endif()

list(JOIN bench_peers " " bench_peers)
message(STATUS "Benchmark peers: ${bench_peers}")
set(bench_peers ${bench_peers} PARENT_SCOPE)
