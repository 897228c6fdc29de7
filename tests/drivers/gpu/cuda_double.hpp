// A test double of libcuda. It keeps memory and checks the API's rules, but runs no kernel: it is not a GPU.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace vcc::test {

struct CudaDouble {
  std::vector<int> capabilities{90};  // of its cards
  std::size_t free_bytes = std::size_t{1} << 30;

  // The call of this number, counted from 1, or each call of this function, fails with `error`.
  std::size_t failing_call = 0;
  std::string failing_function;
  int error = 999;

  std::vector<std::string> calls;
  std::vector<std::string> broken_rules;
  std::map<void*, std::string> live;  // each handle that has not been given back, with its kind
};

CudaDouble& cuda_double();

// Of this thread.
std::size_t contexts_pushed();

}  // namespace vcc::test
