// From the targets that a user names to the parses and the code that they need.
#pragma once

#include <string>
#include <vector>

namespace vcc::build {

// A kind of processor that the program runs on, for which the sources are parsed, and the code to make from that parse.
struct Host {
  std::string architecture;
  std::string targets;  // as the user would list them
  std::vector<std::string> levels;
};

// From "native" and the like. Throws vcc::Error, which lists the known ones.
std::vector<Host> hosts_for(const std::vector<std::string>& targets, bool check);

}  // namespace vcc::build
