// How the runner calls a generated kernel. The host compiler builds a module with the record of each, and no more,
// since the templates behind vcc::launch would take it longer than the kernels do.
#pragma once

#include <vcc/vcc.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace random_kernels {

struct Window {
  void* data = nullptr;
  std::span<std::uint8_t> pages;  // that hold it
  bool is_written = false;
  std::vector<vcc::Index> extents;
  std::vector<vcc::Index> strides;
};

struct Arguments {
  int p = 0;
  vcc::Index q = 0;
  float x = 0;
  std::vector<Window> tensors;
};

using Entry = vcc::detail::KernelRecord;

// The source of a module that holds the kernels of this file, and exports a pointer to the Entry of each as
// seed_<seed>.
std::string module_source(const std::string& file, const std::vector<std::uint64_t>& seeds);

// The runner keeps its tensors between guard pages. A device that can address those gets them, and another a copy.
std::uint64_t launch(Entry& entry, vcc::Context& context, const Arguments& arguments);

}  // namespace random_kernels
