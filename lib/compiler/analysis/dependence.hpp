// Whether the trips of a plain loop touch memory independently, and what must be tested before the loop for that.
#pragma once

#include <llvm/ADT/SetVector.h>

#include "compiler/analysis/prover.hpp"

namespace vcc::compiler {

// What only the running code can tell. Tensors go by the slots of their addresses.
struct MemoryGuards {
  // Two tensors do not overlap, or if the flag is set, begin at the same address.
  std::map<std::pair<std::size_t, std::size_t>, bool> apart;

  // Two pointers that each begin one of several tensors are not the same.
  llvm::SmallSetVector<std::pair<llvm::Value*, llvm::Value*>, 2> distinct;

  // A tensor has at most so many bytes.
  std::map<std::size_t, std::uint64_t> small;

  bool empty() const { return apart.empty() && distinct.empty() && small.empty(); }
  void add(const MemoryGuards& other);
};

// An array to whose cells the loop only adds, as in `y[j] += x` or `counts[x[i]] += 1`.
struct SummedArray {
  llvm::Value* base;
  llvm::Type* cell;
  std::vector<std::pair<Formula, Formula>> ranges =
      {};                                   // of bytes from the base. If there are none, it is a whole tensor.
  Formula additions_per_trip = Formula(1);  // at a guess
};

// What may be done about a dependence.
struct Remedies {
  bool atomics = false;
  bool copies = false;
  bool segments = false;
};

struct Independence {
  // With `disjoint_tensors`, no tensor that is written overlaps another. Guards are added only if the prover can
  // assume. Throws Illegal, which names two accesses, if the trips may depend on one another.
  Independence(const llvm::Loop& loop, Prover& prover, bool disjoint_tensors, const Remedies& remedies);

  MemoryGuards guards;

  // Those that live within one trip.
  llvm::SmallSetVector<llvm::AllocaInst*, 4> locals;

  // The remedies that it needs: stores that must be atomic, arrays that must be copied, and a trip that must run alone.
  llvm::SmallVector<llvm::StoreInst*> counts;
  std::vector<SummedArray> summed;
  std::optional<Formula> pivot;

  bool touches_tensors = false;
  bool strides_far = false;  // an access moves by more than a cache line from one trip to the next
};

}  // namespace vcc::compiler
