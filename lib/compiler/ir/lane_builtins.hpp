// Calls that only the vectorizer writes. The first four stand in a scalar body and say something of its lanes, and the
// widener removes them. The others stand in wide code, and codegen/lane_instructions.hpp lowers them.
#pragma once

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

enum class LaneBuiltin {
  None,
  NonNegative,  // (x): x, which is not negative in any active lane
  AnyLane,      // (x): the x of some lane, which may be idle
  FirstLane,    // (x): the x of one active lane, the same for all of them
  Greatest,     // (x): the greatest x of the active lanes. These two may have a guess as a second operand.
  Gather,       // (ptr base, <n x i32> indices, i32 scale, <n x i1> mask): zero in idle lanes
  Permute,      // (<m x i32> table, <n x i32> indices): an index past the table gives any of its cells
  Compress,     // (<n x i32> values, <n x i1> mask): the active lanes' values first, for at most one register
  Dot           // (<n x i32> sums, left, right, i32 DotKind): adds the products of the fields of each lane, exactly
};

// What the lanes of a Dot's left and right operands hold.
enum class DotKind { SignedPairs, SignedBytes, UnsignedBytes, UnsignedBySignedBytes, SignedByUnsignedBytes };

LaneBuiltin lane_builtin(const llvm::Value& value);

llvm::CallInst* emit_lane_builtin(Builder& builder, LaneBuiltin which, llvm::Type* result,
                                  llvm::ArrayRef<llvm::Value*> operands);

}  // namespace vcc::compiler
