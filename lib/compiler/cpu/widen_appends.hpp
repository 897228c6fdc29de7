// Runs a plain loop that appends to lists, or stores running sums, in lanes. Its trips keep their order, and the loop
// itself takes the last ones.
//
//   if (near(i)) list[n++] = i;    ->    m = near(i : i + 16);  store(list + n, compress(i : i + 16, m));  n +=
//   popcount(m);
#pragma once

#include "compiler/schedule/candidate.hpp"

namespace vcc::compiler {

struct WidenedLoop {
  std::string location;
  unsigned lanes;
};

std::vector<WidenedLoop> widen_appends(llvm::Function& function, const Planning& planning);

}  // namespace vcc::compiler
