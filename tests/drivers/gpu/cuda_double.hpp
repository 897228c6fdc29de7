// A test double of libcuda. It checks the API's rules, and runs kernels on the interpreter of ptx/. It is not a GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ptx/run.hpp"

namespace vcc::test {

struct CudaDouble {
  std::vector<int> capabilities{90};  // of its cards, which are otherwise an H100
  std::size_t free_bytes = std::size_t{16} << 30;

  // The call of this number, counted from 1, or each call of this function, fails with `error`.
  std::size_t failing_call = 0;
  std::string failing_function;
  int error = 999;

  // A test sets this to have what follows recorded. Otherwise a broken rule ends the process.
  bool is_watched = false;
  std::vector<std::string> calls;
  std::vector<std::string> broken_rules;
  std::map<void*, std::string> live;  // each handle that has not been given back, with its kind

  struct Launch {
    std::string kernel;
    ptx::Launch grid;
    ptx::Traffic traffic;  // of the blocks that ran
    ptx::Word resident_warps;
  };
  std::vector<Launch> launches;  // once they have run

  // For a test that only measures: of a larger grid, just so many blocks run.
  std::uint64_t most_blocks = UINT64_MAX;
};

CudaDouble& cuda_double();

// Of this thread.
std::size_t contexts_pushed();

}  // namespace vcc::test
