// A user's folder, and a shell in it that finds this build's `vcc` and `vcc.pc`.
#pragma once

#include <string>
#include <string_view>

#include "support/files.hpp"

namespace vcc::test {

struct Outcome {
  int status = 0;  // 128 plus the signal, if one ended the command
  std::string out;
  std::string err;

  std::string all() const { return out + err; }
};

class Project {
 public:
  // `name` is the folder's own name.
  explicit Project(std::string_view name = "project");

  const fs::path& path() const { return path_; }

  void write(const fs::path& file, std::string_view content) const;
  std::string read(const fs::path& file) const;
  bool has(const fs::path& file) const;
  // Replaces the first `from`, which must be there.
  void edit(const fs::path& file, std::string_view from, std::string_view to) const;

  // Runs with none of the caller's VCC_ settings.
  Outcome run(const std::string& command) const;
  // Ends the test unless the command succeeds.
  Outcome must(const std::string& command) const;

 private:
  TemporaryFolder root_;
  fs::path path_;
};

bool is_installed(std::string_view program);

}  // namespace vcc::test
