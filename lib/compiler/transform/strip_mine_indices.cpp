#include "compiler/transform/strip_mine_indices.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/ir/hoist.hpp"
#include "compiler/transform/strip.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// No vector has fewer lanes for the usual elements.
constexpr std::int64_t least_strip = 4;

Strip strip_of(Function& body, unsigned axis) {
  return {to_vector(ReversePostOrderTraversal<Function*>(&body)), {{body.getArg(axis), 1}}, is_capture, least_strip};
}

bool has_loop(const Function& function) {
  SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
  FindFunctionBackedges(function, back_edges);
  return !back_edges.empty();
}

Function* with_origins(Function& body) {
  SmallVector<Type*> parameters(body.getFunctionType()->params());
  parameters.append(region_axes, Type::getInt64Ty(body.getContext()));
  ValueToValueMapTy map;
  return copy_with_parameters(body, parameters, map);
}

void walk(Builder& builder, const StripMinedBody& body, BoxOperands& box, unsigned axis, function_ref<void()> emit) {
  if (axis == region_axes) return emit();
  if (body.lengths[axis] == 0) return walk(builder, body, box, axis + 1, emit);
  Value* begin = box.begin[axis];
  Value* end = box.end[axis];
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* loop = BasicBlock::Create(builder.getContext(), "", before->getParent());
  builder.CreateBr(loop);

  builder.SetInsertPoint(loop);
  PHINode* origin = builder.CreatePHI(builder.getInt64Ty(), 2);
  box.begin[axis] = box.captures[box.captures.size() - region_axes + axis] = origin;
  SmallVector<Value*> arguments(Region::first_body_capture, nullptr);
  arguments.append(box.captures);
  Value* one = builder.getInt64(1);
  Value* last = builder.CreateBinaryIntrinsic(Intrinsic::umin, Hoister(builder, arguments).hoist(body.lasts[axis]),
                                              builder.CreateSub(builder.CreateSub(end, origin), one));
  Value* next = box.end[axis] = builder.CreateNSWAdd(origin, builder.CreateNSWAdd(last, one));
  walk(builder, body, box, axis + 1, emit);
  origin->addIncoming(begin, before);
  origin->addIncoming(next, builder.GetInsertBlock());
  BasicBlock* after = BasicBlock::Create(builder.getContext(), "", before->getParent());
  builder.CreateCondBr(builder.CreateICmpSLT(next, end), loop, after);

  builder.SetInsertPoint(after);
  box.begin[axis] = begin;
  box.end[axis] = end;
}

}  // namespace

StripMinedBody strip_mine_indices(Function& body, unsigned axis, Optimizer& optimizer) {
  StripMinedBody split;
  split.whole = copy_of(body);
  split.loops = strip_mine_loops(*split.whole, optimizer, split.whole->getArg(axis));
  if (split.loops.empty()) std::exchange(split.whole, &body)->eraseFromParent();
  split.function = split.whole;
  if (strip_of(*split.whole, axis).length() == 0) return split;

  // Splitting the other indices too visits the cells in the order of a tiled buffer. A body with a loop of its own
  // gains more from long columns, down which a register tile reuses what it loads.
  Function* source = with_origins(*split.whole);
  const bool only_lanes = has_loop(*source);
  for (unsigned index = 0; index < region_axes; ++index) {
    Strip strip = strip_of(*source, index);
    if (strip.length() == 0 || (only_lanes && index != axis)) continue;
    Builder builder(&source->getEntryBlock(), source->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value* origin = source->getArg(static_cast<unsigned>(source->arg_size()) - region_axes + index);
    split.lengths[index] = strip.length();
    split.lasts[index] = strip.rewrite(builder, origin, builder.CreateNSWSub(source->getArg(index), origin));
  }
  // The source stays as it is, for the sake of `lasts`.
  split.function = copy_of(*source);
  optimizer.simplify(*split.function);
  return split;
}

void for_each_strip(Builder& builder, const StripMinedBody& body, BoxOperands& box, function_ref<void()> emit) {
  if (!body.has_strips()) return emit();
  box.captures.append(region_axes, builder.getInt64(0));
  walk(builder, body, box, 0, emit);
  box.captures.pop_back_n(region_axes);
}

}  // namespace vcc::compiler
