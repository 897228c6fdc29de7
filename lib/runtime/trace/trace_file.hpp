// A file in the Trace Event format, which Perfetto opens. It is whole JSON after every flush.
#pragma once

#include <optional>
#include <string>

#include "support/descriptor.hpp"
#include "support/files.hpp"

namespace vcc::detail {

class TraceFile {
 public:
  // Replaces an earlier trace. While another process writes to `path`, this one's is NAME.PID.json.
  // Throws vcc::Error if it cannot be written, or holds something else.
  explicit TraceFile(const fs::path& path);

  const fs::path& path() const { return path_; }

  // `event` is one JSON object.
  void add(const std::string& event);
  void flush();

 private:
  bool claim(const fs::path& path);

  fs::path path_;
  std::optional<Descriptor> file_;
  std::string pending_;
  off_t written_ = 0;  // not counting the closing brackets
  bool has_events_ = false;
};

}  // namespace vcc::detail
