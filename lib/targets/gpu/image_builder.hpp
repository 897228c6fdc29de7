// The `cuda` and `opencl` sides of targets.hpp. One lowering serves both.
#pragma once

#include "edf/artifact.hpp"

namespace vcc::targets::gpu {

bool has_level(const std::string& level);

edf::Image compile(const edf::Entry& entry, const std::string& level, std::string* final_ir);
edf::Image specialise(const edf::Entry& entry, const std::string& level, const std::vector<edf::Pin>& pins);

// The kernels, as text.
std::string disassemble(const edf::Image& image);

}  // namespace vcc::targets::gpu
