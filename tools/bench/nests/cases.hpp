// The loop nests: 16 kernels of PolyBench, three image pipelines and five layers of neural networks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "../contenders.hpp"

namespace bench {

// Another natural way to write a kernel, on the same arrays.
struct Spelling {
  std::string name;
  Call call;
  bool has_own_layout = false;  // it reads the arrays in another order, so its result is another
};

struct Nest {
  Case row;
  std::vector<Spelling> spellings = {};
  std::optional<Column> python_peer = {};
};

const std::vector<Nest>& all_nests();

}  // namespace bench
