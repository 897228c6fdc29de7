// Rewrites the flags that a host compiler gets, GCC's or Clang's, for vcc's parse. This is the one place that does.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace vcc::frontend {

// What decides the meaning of one source file. Its paths are absolute.
struct Command {
  fs::path file;
  bool plain_c = false;
  bool has_default_standard = false;  // the host compiler's, unless a flag names one; otherwise C++20
  bool line_tables = false;           // -g
  std::vector<std::string> flags;
  std::string problem;  // why vcc cannot give the file that meaning

  // These are among the flags as well.
  std::vector<std::string> include_folders;
  std::vector<std::string> forced_includes;
};

// Gives the header that a precompiled file was made from, or nothing.
using PrecompiledLookup = std::function<fs::path(const fs::path& precompiled)>;

// Adds those of `words` that change what a source means, and drops the rest: the compiler and its launchers, inputs,
// outputs, warnings, optimisation, instrumentation, and flags that Clang does not know. `folder` is where they were
// run.
void add_host_flags(Command& command, const std::vector<std::string>& words, const fs::path& folder,
                    const PrecompiledLookup& header_of = {});

// Whether a flag of a Command is meaningless for this kind of processor, as -mavx2 is for "aarch64".
bool is_for_another_processor(const std::string& flag, const std::string& architecture);

}  // namespace vcc::frontend
