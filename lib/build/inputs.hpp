// All that a build has learnt from the file system. While none of it changes, neither can the build's result.
#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "support/files.hpp"

namespace vcc::build {

using States = std::vector<std::pair<std::string, std::string>>;  // paths, each with its state_of()

struct Snapshot {
  States files;
  std::set<std::string> names;                            // those that were sought in the folders
  std::map<std::string, std::set<std::string>> listings;  // for each folder, which of the names it held

  bool still_holds() const;
};

class Inputs {
 public:
  // As it was when first asked for.
  const std::string& state(const std::string& path);

  // Empty if it is absent or cannot be read.
  std::optional<std::string> read(const fs::path& path);

  // For a file that another process read. False if it is not as this one saw it, or sees it now.
  bool confirm(const States& states);

  // For a file that this build wrote or removed.
  void note_output(const fs::path& path);

  // Listing folders once keeps the search for n headers in m folders from taking n * m system calls.
  void add_search_folder(const fs::path& folder);
  const std::vector<fs::path>& folders_holding(const std::string& name);

  // Whether a file was seen with two contents.
  bool changed_meanwhile() const { return changed_meanwhile_; }
  void note_change() { changed_meanwhile_ = true; }

  // Those that exist, sorted, without the outputs.
  std::vector<std::string> files_read() const;
  Snapshot snapshot() const;

 private:
  std::unordered_map<std::string, std::string> states_;
  std::map<std::string, std::string> outputs_;
  std::set<std::string> folders_;
  std::unordered_map<std::string, std::vector<fs::path>> holders_;
  std::set<std::string> sought_;
  bool changed_meanwhile_ = false;
};

}  // namespace vcc::build
