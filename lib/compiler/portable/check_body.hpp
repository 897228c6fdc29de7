// Refuses what a device cannot do. It reads the flattened kernel, so a construct counts only if the kernel can reach
// it, and the chain of calls is in its debug location.
#pragma once

#include <cstdint>

namespace llvm {
class Function;
}

namespace vcc::compiler {

class SourceMap;

inline constexpr std::uint64_t most_local_bytes = std::uint64_t{1} << 20;

// Throws Refused, with one diagnostic for each kind of offence.
void check_body(llvm::Function& entry, SourceMap& sources);

}  // namespace vcc::compiler
