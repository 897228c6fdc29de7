// How lanes reach cells that are not consecutive. Neighbouring fields go together as a *group*, whose bytes in each
// lane are moved as one or more *words*.
#pragma once

#include "compiler/analysis/neighbours.hpp"
#include "compiler/analysis/periods.hpp"
#include "compiler/widen/short_offsets.hpp"
#include "edf/machine.hpp"

namespace vcc::compiler {

enum class Method {
  Span,     // the lanes lie a short way apart: whole vectors, and shuffles
  Repeat,   // the lanes repeat their cells, as in x[i / 2]: a short load for each lane of a period, and a shuffle
  Table,    // all the cells fit in a few registers, which are permuted
  Windows,  // each lane loads its words as one short vector, and those are transposed
  Gather,   // one word for each lane: a gather or a scatter
  Append    // each lane's cell follows that of the active lane before it: a compressing store
};

struct AccessGroup {
  Method method = Method::Gather;
  Neighbours members = {};              // by their offsets, from 0
  llvm::Instruction* leader = nullptr;  // where it is carried out: at the first load, or the last store
  unsigned bytes = 0;                   // to the end of the last member
  unsigned word = 0;                    // in bytes
  bool masked = false;

  // Of the lowest member, or else that of the leader serves.
  std::optional<ShortAddress> address = {};
  std::int64_t stride = 0;                         // of a span
  std::optional<std::int64_t> likely_stride = {};  // if a test finds this, a span or a scalar load will do
  Period period = {};
  bool in_memory_order = false;  // see memory_order.hpp

  double cost = 0;       // for one copy
  bool by_lane = false;  // whether it takes instructions for each lane

  bool loads() const { return llvm::isa<llvm::LoadInst>(leader); }
  unsigned words() const { return bytes / word; }
  bool has_gaps() const;
  bool is_dense() const { return !has_gaps() && stride == bytes; }
  bool is_slow() const { return method == Method::Gather || method == Method::Windows; }
  std::int64_t offset_of(const llvm::Instruction& member) const;
};

// The most vectors that a table may fill.
inline constexpr unsigned largest_table = 4;

// Cuts a set of neighbours into groups, and chooses the cheapest method for each.
std::vector<AccessGroup> choose_methods(Neighbours neighbours, const Variances& variances, unsigned lanes,
                                        const edf::Machine& machine, bool masked);

// Whether it is an atomic that hands each lane the next numbers of one counter.
bool is_ticket(const llvm::Value* value, const Variances& variances);

// The ticket that says where a store goes, if the store is thereby an append.
const llvm::Value* ticket_of(const llvm::Instruction& store, const Variances& variances);

}  // namespace vcc::compiler
