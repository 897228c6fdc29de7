// VCC_RECORD: a line of a workload file for each kernel and shape that is launched.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "runtime/program/program.hpp"
#include "support/fork_safe_mutex.hpp"

namespace vcc::detail {

class Recorder {
 public:
  // One for each file, for the life of the process. Throws vcc::Error if the file cannot be written.
  static Recorder& of(const fs::path& file);

  // Adds to the file, unless it has this launch already. Scalars do not count, since no key holds them.
  void record(const Program& program, std::span<const Slot> arguments);

 private:
  explicit Recorder(fs::path file);

  fs::path file_;
  ForkSafeMutex mutex_;
  std::set<std::pair<std::size_t, std::vector<Index>>> seen_;
  std::set<std::string> in_file_;
};

}  // namespace vcc::detail
