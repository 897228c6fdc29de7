// The `native` target: machine code for the host's own processor, x86-64 or AArch64.
#pragma once

#include <string>
#include <vector>

#include "edf/artifact.hpp"

namespace vcc::targets::native {

// The instruction sets that an artifact gets an image for.
std::vector<std::string> levels(const std::string& architecture);

// From the entry's portable bitcode. If `final_ir` is given, it receives the IR from which the code was generated.
edf::Image compile(const edf::Entry& entry, const std::string& level, std::string* final_ir = nullptr);

// Variants for the launches that meet `pins`, and no others. At the best level that this very processor has, they
// also use all its instructions and its schedule.
edf::Image specialise(const edf::Entry& entry, const std::string& level, const std::vector<edf::Pin>& pins);

std::string disassemble(const edf::Image& image);

}  // namespace vcc::targets::native
