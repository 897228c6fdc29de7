// The C and C++ files under some paths, found with no configuration.
#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace vcc::build {

// Paths are absolute. Those of files are sorted, and no two lead to one file.
struct SourceTree {
  std::vector<fs::path> named;            // canonical
  std::vector<fs::path> roots;            // each folder that was named, or that holds a file that was
  std::vector<fs::path> sources;          // and any header that was named
  std::vector<fs::path> headers;          // the others
  std::vector<fs::path> include_folders;  // those called "include"
  std::vector<fs::path> build_folders;    // which were skipped

  // For includes that are written from a root, or from an include folder. One above `file` comes first.
  std::vector<std::string> include_flags(const fs::path& file) const;
};

// Skips hidden folders and build folders. Throws vcc::Error for a path that is missing or is not C or C++.
SourceTree scan_tree(const std::vector<fs::path>& paths);

bool is_source(const fs::path& file);
bool is_header(const fs::path& file);

}  // namespace vcc::build
