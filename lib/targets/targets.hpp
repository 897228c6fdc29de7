// From a kernel's portable bitcode to machine code.
#pragma once

#include <string>
#include <vector>

#include "edf/artifact.hpp"

namespace vcc::targets {

// The instruction sets of the `native` target on "x86_64" or "aarch64", lowest first.
std::vector<std::string> native_levels(const std::string& architecture);

// "v67", the default, first. The level of each is "hexagon-v67" and so on.
const std::vector<std::string>& hexagon_versions();

// If `final_ir` is given, it receives the IR from which the code was generated.
edf::Image compile(const edf::Entry& entry, const std::string& level, std::string* final_ir = nullptr);

// Variants for the launches that meet `pins`, and no others. At the best native level that this very processor has,
// they also use all its instructions and its schedule.
edf::Image specialise(const edf::Entry& entry, const std::string& level, const std::vector<edf::Pin>& pins);

std::string disassemble(const edf::Image& image);

}  // namespace vcc::targets
