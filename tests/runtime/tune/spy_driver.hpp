// The device "spy" is `native`, except that a test sees each run and can change what a variant does. Races run on a
// simulated clock.
#pragma once

#include <string>
#include <vector>

namespace vcc::test {

struct Spy {
  std::vector<std::string> runs;  // the variants, in order
  std::string favoured;           // if set, every other variant takes longer
  std::string idle;               // returns at once, having done nothing
  bool ran_while_skipping = false;
};

Spy& spy();

}  // namespace vcc::test
