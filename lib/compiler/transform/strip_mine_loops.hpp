// Splits an innermost counted loop whose addresses divide its counter by constants, as a tiled layout's do, into a loop
// over strips (strip.hpp) and one within a strip:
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

namespace vcc::compiler {

class Optimizer;

// The length of a whole strip, by the loop's source location.
using StripLengths = std::map<std::string, std::int64_t>;

// For a body that will run in lanes, `varying` is their index. Divisions that depend on it stay, since the lanes would
// disagree on where a strip ends. Simplifies the function if it changed.
StripLengths strip_mine_loops(llvm::Function& function, Optimizer& optimizer, const llvm::Value* varying = nullptr);

// Whether it is the outer of two loops that were one.
bool walks_strips(const llvm::Loop& loop);

}  // namespace vcc::compiler
