// A gather is much cheaper by 32-bit offsets, which reach all of a tensor of under 2 GiB. Such a tensor is *small*.
// This tells each region's body which of its pointers lead into which tensors, so that it can assume that they are
// small, and writes the test of that assumption, and the bounds of such a tensor.
#pragma once

#include <set>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/region.hpp"
#include "edf/artifact.hpp"
#include "edf/signature.hpp"

namespace vcc::compiler {

// An offset may leave a constant of up to this size for the address to add.
inline constexpr std::int64_t farthest_displacement = 1 << 20;

void mark_tensor_pointers(llvm::Function& entry, const edf::Signature& signature, std::span<const edf::Guard> guards);

// Whether `pointer` leads into a tensor, a local or a constant that is small, or that can be tested for it.
bool can_be_small(const llvm::Value* pointer);

// Notes in the module that code relies on that.
void assume_small(const llvm::Value* pointer, llvm::Module& module);

// The tensors that were assumed to be small since the last call, by their places in the signature.
std::set<std::size_t> take_small_tensors(llvm::Module& module);

// In a kernel's entry function.
llvm::Value* emit_is_small(Builder& builder, const edf::TensorUse& tensor);

// Where its bytes begin and end, as integers. In a kernel's entry function.
std::pair<llvm::Value*, llvm::Value*> emit_tensor_bounds(Builder& builder, const edf::TensorUse& tensor);

// Whether emit_bounds knows the object that `pointer` leads into. That is a constant, or a parameter of a copy of the
// body of `region`, which is top-level.
bool has_bounds(const llvm::Value* pointer, const Region& region);

// Where that object's bytes begin and end, as integers. All of them can be read. In a kernel's entry function.
std::pair<llvm::Value*, llvm::Value*> emit_bounds(Builder& builder, llvm::Value* pointer, const Region& region,
                                                  const edf::Signature* signature);

// The size of the constant or tensor that begins at `pointer`, if that is known. All those bytes can be read.
std::optional<std::uint64_t> table_bytes(const llvm::Value* pointer);

}  // namespace vcc::compiler
