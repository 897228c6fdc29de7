// Which files a build reads, found with no configuration.
#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace vcc::build {

// Paths are canonical, and sorted.
struct SourceTree {
  std::vector<fs::path> roots;           // each folder that was named, or that holds a file that was
  std::vector<fs::path> sources;         // and any header that was named
  std::vector<fs::path> kernel_headers;  // headers that seem to mark a kernel

  // For includes that are written from the root, or from its include/ folder.
  std::vector<std::string> include_flags() const;
};

// Skips hidden folders and build folders. Throws vcc::Error for a path that is missing or is not C or C++.
SourceTree scan_tree(const std::vector<fs::path>& paths);

bool is_header(const fs::path& file);

}  // namespace vcc::build
