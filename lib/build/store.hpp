// What one build leaves for the next. It is only ever a saving: a record that is missing or damaged is made again.
#pragma once

#include <optional>
#include <set>

#include "support/descriptor.hpp"
#include "support/files.hpp"

namespace vcc::build {

// Where an output folder keeps all that is not an artifact.
inline fs::path state_folder(const fs::path& output) { return output / ".vcc-build"; }

// Makes a folder, and waits until no other process holds it. The system releases it however this one ends.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder, bool say_if_waiting = false);

 private:
  Descriptor file_;
};

class Store {
 public:
  // With no folder it keeps nothing. A folder that is not there is made by open().
  Store(fs::path folder, bool say_if_waiting);

  void open();

  std::optional<std::string> load(const std::string& name);
  void save(const std::string& name, std::string_view record);

  // Removes the records that were neither loaded nor saved, and what a killed build left behind.
  void sweep() const;

 private:
  fs::path folder_;
  bool say_if_waiting_;
  std::optional<FolderLock> lock_;
  std::set<std::string> used_;
};

}  // namespace vcc::build
