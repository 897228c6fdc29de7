# fuzz_edf, fuzz_cache and fuzz_npy, over a runtime of their own that is built for coverage. scripts/fuzz.sh runs them.
set(lib ${PROJECT_SOURCE_DIR}/lib)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${lib}/support/*.cpp ${lib}/layout/*.cpp ${lib}/edf/*.cpp ${lib}/tuning/*.cpp
     ${lib}/drivers/*.cpp ${lib}/runtime/*.cpp)
add_library(fuzzed STATIC readers.cpp ${sources})
target_include_directories(fuzzed PUBLIC ${PROJECT_SOURCE_DIR}/include ${lib} ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(fuzzed SYSTEM PRIVATE ${VCC_XXHASH_INCLUDE})
target_compile_options(fuzzed PUBLIC -O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
                       -D_GLIBCXX_ASSERTIONS)
target_link_options(fuzzed PUBLIC -fsanitize=fuzzer,address,undefined)
target_link_libraries(fuzzed PUBLIC nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})

foreach(reader edf cache npy)
  add_executable(fuzz_${reader} target.cpp)
  target_compile_definitions(fuzz_${reader} PRIVATE READER=read_${reader})
  target_link_libraries(fuzz_${reader} PRIVATE fuzzed)
endforeach()
