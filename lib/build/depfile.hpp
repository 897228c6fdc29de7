// A rule that tells Make or Ninja when to run the build again.
#pragma once

#include <string>
#include <vector>

namespace vcc::build {

std::string depfile_text(const std::string& target, const std::vector<std::string>& files);

}  // namespace vcc::build
