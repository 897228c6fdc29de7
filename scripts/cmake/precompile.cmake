# vcc_precompile(<target> library|llvm|program|test)
#
# Shares one of four precompiled headers, which take a third off the time to build and to lint. They hold none of the
# project's own headers. A build by GCC has none.
# A `test` is not optimised, which halves the time to build it.
function(vcc_precompile target kind)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR NOT PROJECT_IS_TOP_LEVEL)
    return()
  endif()
  set(holder vcc_precompiled_${kind})
  if(NOT TARGET ${holder})
    set(source ${PROJECT_BINARY_DIR}/precompiled.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "int main() {}\n")
    if(kind MATCHES "program|test")
      add_executable(${holder} ${source})
    else()
      add_library(${holder} OBJECT ${source})
      set_target_properties(${holder} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    endif()
    set(headers algorithm array atomic chrono cmath condition_variable deque filesystem functional iostream map memory
        mutex optional random set span sstream thread unordered_map vector)
    if(kind STREQUAL "llvm")
      target_link_libraries(${holder} PRIVATE vcc_llvm)
      vcc_keep_assertions(${holder})
      list(APPEND headers llvm/ADT/SetVector.h llvm/Analysis/LoopInfo.h llvm/Analysis/ScalarEvolutionExpressions.h
           llvm/Analysis/ValueTracking.h llvm/IR/Dominators.h llvm/IR/IRBuilder.h llvm/IR/InstIterator.h
           llvm/IR/IntrinsicInst.h llvm/IR/Module.h llvm/IR/PassManager.h llvm/IR/PatternMatch.h
           llvm/Transforms/Utils/BasicBlockUtils.h llvm/Transforms/Utils/Cloning.h llvm/Transforms/Utils/Local.h)
    else()
      target_link_libraries(${holder} PRIVATE nlohmann_json::nlohmann_json)
      list(APPEND headers nlohmann/json.hpp)
    endif()
    list(TRANSFORM headers REPLACE ".+" "<\\0>")
    target_precompile_headers(${holder} PRIVATE ${headers})
    target_compile_options(${holder} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
  endif()
  if(kind STREQUAL "test")
    target_compile_options(${holder} PRIVATE -O0)
    target_compile_options(${target} PRIVATE -O0)
  endif()
  target_precompile_headers(${target} REUSE_FROM ${holder})
endfunction()
