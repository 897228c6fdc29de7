// A contraction is a loop whose operands each miss one of two parallel indices. Neighbouring iterations then compute
// the same operands, which is what a register tile saves, on a CPU and on a GPU.
//
//   for k: sum += a(i, k) * float(b(k, j))    a(i, k) is an operand of the row, and float(b(k, j)) one of the column
#pragma once

#include <vector>

#include "compiler/analysis/variance.hpp"

namespace vcc::compiler {

struct Contraction {
  // As large an expression as can be, so that a conversion too is done once for all who share it.
  struct Operand {
    llvm::Instruction* value;
    bool is_of_row;
    bool runs_along_trips;  // in memory
  };

  const llvm::Loop* loop;
  llvm::SmallVector<Operand> operands = {};
  unsigned step_size = 0;         // the instructions that each iteration needs for itself, on each trip
  bool has_own_accesses = false;  // whether some of those touch memory

  unsigned count_operands(bool of_row) const;
};

// The loops that have operands. `variances` are for a grid with lanes along the columns and several rows.
std::vector<Contraction> find_contractions(const Variances& variances);

// Whether it is a float, a double or an integer of 1, 2, 4 or 8 bytes.
bool is_plain_number(const llvm::Type* type);

}  // namespace vcc::compiler
