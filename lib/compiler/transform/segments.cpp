#include "compiler/transform/segments.hpp"

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

using namespace llvm;

void run_in_segments(const Region& region, Value* pivot) {
  constexpr unsigned axis = region_axes - 1;
  CallInst& call = region.call();
  Function& old_body = region.body();
  Builder builder(&call);
  SmallVector<Type*> parameters(old_body.getFunctionType()->params());
  parameters.push_back(builder.getInt64Ty());
  ValueToValueMapTy map;
  Function& body = *copy_with_parameters(old_body, parameters, map);
  Value* index = Builder(&*body.front().getFirstNonPHIOrDbgOrAlloca())
                     .CreateNSWAdd(body.getArg(axis), body.getArg(body.arg_size() - 1));
  body.getArg(axis)->replaceUsesWithIf(index, [&](const Use& use) { return use.getUser() != index; });

  Value* count = region.count(axis);
  Value* middle = emit_max(builder, emit_min(builder, pivot, count), builder.getInt64(0));
  Value* after = emit_min(builder, builder.CreateNSWAdd(middle, builder.getInt64(1)), count);
  BasicBlock* block = call.getParent();
  BasicBlock* rest = block->splitBasicBlock(&call);
  block->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(block);
  builder.SetCurrentDebugLocation({});
  emit_for(builder, builder.getInt64(0), builder.getInt64(3), 1, [&](Value* segment) {
    const auto one_of = [&](Value* first, Value* second, Value* third) {
      Value* later = builder.CreateSelect(builder.CreateICmpEQ(segment, builder.getInt64(1)), second, third);
      return builder.CreateSelect(builder.CreateIsNull(segment), first, later);
    };
    Value* begin = one_of(builder.getInt64(0), middle, after);
    Values operands(call.args());
    operands.front() = &body;
    operands[Region::first_count + axis] = builder.CreateSub(one_of(middle, after, count), begin);
    operands.push_back(begin);
    builder.CreateCall(Region::declare(*call.getModule()), operands)->setDebugLoc(call.getDebugLoc());
  });
  builder.CreateBr(rest);
  call.eraseFromParent();
  old_body.eraseFromParent();
}

}  // namespace vcc::compiler
