// Packs a strided operand that an outer loop of the body reads again and again. The first pass gathers it and keeps it
// in a local array, which private_memory.hpp interleaves, so later passes are plain vector loads.
//
//   for j: for k: use(p[i][k])    ->    for j: for k: use(k < filled ? kept[k] : (kept[filled++] = p[i][k]))
#pragma once

#include <cstdint>

namespace llvm {
class Function;
}

namespace vcc::compiler {

// For a scalar body whose parameter `axis` will run across lanes. Each lane keeps `kept_bytes` for all such loads, and
// gathers later trips each time. True if it changed anything.
bool memoize_strided_loads(llvm::Function& body, unsigned axis, std::uint64_t kept_bytes);

}  // namespace vcc::compiler
