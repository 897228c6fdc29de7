// Structured control flow for passes that write code. The builder stands at the end of an unfinished block before and
// after each of these.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace vcc::compiler {

using Builder = llvm::IRBuilder<>;

// A part of a row: begin <= k < end.
struct Span {
  llvm::Value* begin;
  llvm::Value* end;
};

// An internal function, with `builder` placed in its first block.
llvm::Function* start_function(Builder& builder, llvm::Module& module, const llvm::Twine& name, llvm::Type* result,
                               llvm::ArrayRef<llvm::Type*> parameters);

// for (i = begin; i < end; i += step) body(i). Returns the first i that did not run.
llvm::Value* emit_for(Builder& builder, llvm::Value* begin, llvm::Value* end, std::int64_t step,
                      llvm::function_ref<void(llvm::Value*)> body);
llvm::Value* emit_for(Builder& builder, llvm::Value* begin, llvm::Value* end, llvm::Value* step,
                      llvm::function_ref<void(llvm::Value*)> body);

void emit_if(Builder& builder, llvm::Value* condition, llvm::function_ref<void()> then,
             llvm::function_ref<void()> otherwise = {});

// Writes code, with any control flow, that runs just before `place`.
void emit_before(llvm::Instruction& place, llvm::function_ref<void(Builder&)> code);

// condition ? then() : otherwise(), for several values at once.
using Values = llvm::SmallVector<llvm::Value*>;
Values emit_choice(Builder& builder, llvm::Value* condition, llvm::function_ref<Values()> then,
                   llvm::function_ref<Values()> otherwise);

// An i64 that is 0 on the first trip of a loop, which `before` alone enters.
llvm::PHINode* count_trips(llvm::BasicBlock& header, const llvm::BasicBlock& before);

// In the function's first block, where LLVM can promote it.
llvm::AllocaInst* emit_local(Builder& builder, llvm::Type* type, llvm::MaybeAlign alignment = {});
llvm::AllocaInst* emit_local_bytes(Builder& builder, std::uint64_t bytes, llvm::Align alignment);

// Of signed 64-bit values.
llvm::Value* emit_min(Builder& builder, llvm::Value* left, llvm::Value* right);
llvm::Value* emit_max(Builder& builder, llvm::Value* left, llvm::Value* right);

// Of an amount that is not negative.
llvm::Value* emit_divide_up(Builder& builder, llvm::Value* amount, llvm::Value* divisor);

llvm::SmallVector<llvm::Type*> types_of(llvm::ArrayRef<llvm::Value*> values);
llvm::SmallVector<llvm::Value*> parameters_of(llvm::Function& function, unsigned first = 0);

// Its instructions as they are now, so that they can be changed while this is walked.
llvm::SmallVector<llvm::Instruction*> snapshot(llvm::Function& function);

// Replaces each instruction for which `replacement` writes another. True if there was one.
bool replace_instructions(llvm::Function& function,
                          llvm::function_ref<llvm::Value*(Builder&, llvm::Instruction&)> replacement);

llvm::Function* copy_of(llvm::Function& function);

// `parameters` begin with the function's own. `map` receives the copy of each value.
llvm::Function* copy_with_parameters(llvm::Function& function, llvm::ArrayRef<llvm::Type*> parameters,
                                     llvm::ValueToValueMapTy& map);

// Says of a declaration that its result depends on its operands alone, and that it may be called anywhere.
void make_pure(llvm::Function& function);

// Keeps LLVM's loop vectorizer and unroller off its loops.
void forbid_loop_vectorizer(llvm::Function& function);

// Inlines every direct call to a function that has a body, and those that this uncovers.
void inline_calls(llvm::Function& function);

// The same for the bodies of regions. LLVM would rename their alias scopes, which hold for the whole kernel.
void inline_bodies(llvm::Function& function);

}  // namespace vcc::compiler
