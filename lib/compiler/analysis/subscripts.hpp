// Whether two accesses can touch the same bytes in different trips of a loop.
//
// A flat index is taken apart first, since a product of two variables is beyond linear reasoning:
//
//   i * n + j = i' * n + j'    ->    i = i' and j = j',    given that |j - j'| < n
#pragma once

#include "compiler/analysis/prover.hpp"

namespace vcc::compiler {

struct Footprint {
  Formula address;
  std::int64_t bytes;
  llvm::BasicBlock* block;
};

// With `may_assume`, the prover may gain assumptions, on which a "no" then rests. With a `pivot`, the two trips are
// both before that one or both after it.
bool may_collide(Prover& prover, const llvm::Loop& loop, const Footprint& first, const Footprint& second,
                 bool may_assume, const std::optional<Formula>& pivot);

// A guess at the one trip in which the write meets what the other access touches in every trip.
std::optional<Formula> guess_pivot(Prover& prover, const llvm::Loop& loop, const Footprint& write,
                                   const Footprint& other);

}  // namespace vcc::compiler
