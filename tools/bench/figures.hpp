// A table of measurements that compare vcc with no peer.
#pragma once

#include <string>
#include <vector>

namespace bench {

struct Figures {
  std::string title;
  std::vector<std::vector<std::string>> rows;  // the first has the headings
};

}  // namespace bench
