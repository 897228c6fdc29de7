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

inline constexpr const char* cuda_level = "sm_75";
inline constexpr const char* opencl_level = "spirv-1.2";

// How the note begins for a loop that a GPU's image runs on the host, and that touches the device's memory.
inline constexpr std::string_view slow_loop_note = "on the host, which copies the cells that it touches";

// If `final_ir` is given, it receives the IR from which the code was generated.
edf::Image compile(const edf::Entry& entry, const std::string& level, std::string* final_ir = nullptr);

// Variants for the launches that meet `pins`, and no others. At the best native level that this very processor has,
// they also use all its instructions and its schedule.
edf::Image specialise(const edf::Entry& entry, const std::string& level, const std::vector<edf::Pin>& pins);

std::string disassemble(const edf::Image& image);

}  // namespace vcc::targets
