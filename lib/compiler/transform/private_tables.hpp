// Atomics whose results are unused go to a table that each task has to itself, and reach the tensor once, at the end.
//
//   atomic_add(bins[p], 1)    ->    if (p < 4096) table[p] += 1; else atomic_add(bins[p], 1);
//
// The table mirrors the start of the tensor, and the test goes where the index is known to be small. Cells that still
// hold the identity are not merged, so nothing is touched that the kernel did not touch.
#pragma once

#include "compiler/ir/box.hpp"

namespace vcc::compiler {

struct PrivateTable {
  unsigned capture;  // the tensor's address, among the top-level region's captures
  llvm::AtomicRMWInst::BinOp operation;
  llvm::Type* element;
  std::uint64_t cells;
};

struct TableLimits {
  unsigned tables;
  unsigned cells;
};

// Rewrites the atomics of a top-level region and of those inside it. Each that goes to a table has the scope
// SingleThread, and gets the table's address from a call, ptr (i32 number), of this name.
inline constexpr llvm::StringLiteral table_name = "vcc.table";
std::vector<PrivateTable> privatise_atomics(const Region& region, const TableLimits& limits);

// The same for `body`, a copy of the region's that has no regions inside.
std::vector<PrivateTable> privatise_atomics(const Region& region, llvm::Function& body, const TableLimits& limits);

// What a table's cells hold at first.
llvm::Constant* identity_of(llvm::AtomicRMWInst::BinOp operation, llvm::Type* type);

// Applies one cell's value to the tensor, unless that is still the identity.
void merge_cell(Builder& builder, const PrivateTable& table, llvm::Value* tensor, llvm::Value* position,
                llvm::Value* value);

// A box that has the tables, runs `inner`, and merges them.
Box with_private_tables(const Region& region, const Box& inner, llvm::ArrayRef<PrivateTable> tables);

}  // namespace vcc::compiler
