// The fuzzers' starting inputs, called good_*, and each input that once made a reader fail.
#include <doctest/doctest.h>

#include "fuzz/readers.hpp"
#include "support/files.hpp"

#ifndef FUZZ_INPUTS
#define FUZZ_INPUTS "tests/fuzz/inputs"
#endif

namespace vcc::test {
namespace {

void replay(const char* folder, bool (*read)(std::string_view)) {
  int count = 0;
  for (const fs::path& file : fs::directory_iterator(fs::path(FUZZ_INPUTS) / folder)) {
    INFO(file.string());
    const bool accepted = read(read_file(file).value());
    if (file.filename().string().starts_with("good_")) CHECK(accepted);
    ++count;
  }
  CHECK(count > 0);
}

TEST_CASE("no kept input makes the artifact reader fail, other than by a vcc::Error") { replay("edf", read_edf); }
TEST_CASE("nor the cache's reader") { replay("cache", read_cache); }
TEST_CASE("nor the .npy reader") { replay("npy", read_npy); }

}  // namespace
}  // namespace vcc::test
