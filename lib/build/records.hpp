// The bytes in which a build's results cross between processes, and are stored. Only the same vcc reads them.
#pragma once

#include "build/options.hpp"
#include "build/report.hpp"
#include "build/sources.hpp"
#include "frontend/unit.hpp"

namespace vcc::build {

// A kernel in its portable form, or why it has none.
struct Portable {
  edf::Entry entry;
  std::vector<Diagnostic> warnings;
  std::vector<Diagnostic> problems;
};

// A whole build, for the next to repeat if nothing has changed.
struct Manifest {
  std::string request;
  Snapshot inputs;
  Report report;
};

template <class Record>
std::string to_bytes(const Record& record);

template <class Record>
Record from_bytes(std::string_view bytes);

}  // namespace vcc::build
