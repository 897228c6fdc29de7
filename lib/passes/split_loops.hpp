// Splits an innermost counted loop whose addresses divide its counter by constants, as a tiled layout's do, into a loop
// over stretches (stretch.hpp) and one within a stretch:
//
//   for k < n: sum += a[k / 32 * s + k % 32]    ->    for k0 < n, by 32: row = a + k0 / 32 * s
//                                                       for p < min(32, n - k0): sum += row[p]
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace llvm {
class Function;
class Loop;
class Value;
}  // namespace llvm

namespace vcc::passes {

class Optimizer;

// The length of a whole stretch, by the loop's source location.
using SplitLoops = std::map<std::string, std::int64_t>;

// For a body that will run in lanes, `varying` is their index. Divisions that depend on it stay, since the lanes would
// disagree on where a stretch ends. Simplifies the function if it changed.
SplitLoops split_loops(llvm::Function& function, Optimizer& optimizer, const llvm::Value* varying = nullptr);

// Whether it is the outer of two loops that were one.
bool walks_stretches(const llvm::Loop& loop);

// What `vcc inspect` adds to the note of the loop at `location`.
std::string stretch_remark(const SplitLoops& split, const std::string& location);

}  // namespace vcc::passes
