#include "compiler/portable/recursion.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/device_constants.hpp"
#include "compiler/ir/source_map.hpp"
#include "compiler/portable/outline_regions.hpp"
#include "support/text.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// The name of a stack's type. Its size is read from the module's one global that is initialised from outside, which
// LLVM does not fold.
constexpr StringLiteral stack_type_name = "vcc.stack";
constexpr std::uint64_t portable_stack_bytes = 16 << 10;

// The standard library recurses on halves, or up to twice the logarithm of a size.
constexpr std::uint64_t deepest_library_recursion = 130;

Type* stack_type(LLVMContext& context, std::uint64_t bytes) {
  return StructType::create({ArrayType::get(Type::getInt8Ty(context), bytes)}, stack_type_name);
}

constexpr DeviceConstant stack_size{"stack-size", portable_stack_bytes};

// Whether some way from the start of `from` reads the variable before it writes it.
bool is_live(const AllocaInst& variable, BasicBlock* from) {
  SmallSetVector<BasicBlock*, 16> blocks;
  blocks.insert(from);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const auto first =
        find_if(*blocks[i], [&](const Instruction& each) { return getLoadStorePointerOperand(&each) == &variable; });
    if (first == blocks[i]->end()) blocks.insert_range(successors(blocks[i]));
    if (first != blocks[i]->end() && isa<LoadInst>(*first)) return true;
  }
  return false;
}

class Lowering {
 public:
  // `calls` are those of the original, of which `function` is a copy.
  Lowering(Function& function, const Function& original)
      : function_(function),
        builder_(function.getContext()),
        name_(source_name(original.getName())),
        is_library_(original.getName().starts_with("_ZSt") || original.getName().starts_with("_ZNSt") ||
                    original.getName().starts_with("_ZNKSt")) {
    for (Instruction* instruction : snapshot(function)) {
      if (isa<LifetimeIntrinsic, NoAliasScopeDeclInst>(instruction))
        instruction->eraseFromParent();
      else if (auto* call = dyn_cast<CallInst>(instruction); call != nullptr && call->getCalledFunction() == &original)
        sites_.push_back({call});
    }
  }

  void run(Optimizer& optimizer) {
    for (Site& site : sites_) copy_arguments_by_value(*site.call);
    for (Instruction& instruction : function_.getEntryBlock())
      if (auto* local = dyn_cast<AllocaInst>(&instruction)) locals_.push_back(local);
    start_ = SplitBlock(&function_.getEntryBlock(), function_.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    make_variables_of_parameters();
    for (Site& site : sites_) make_room_for_jump(site);
    optimizer.run(function_, "reg2mem");
    lay_out_frame();
    write_stack();
    write_returns();
    for (const auto& [number, site] : enumerate(sites_)) write_call(site, static_cast<unsigned>(number));
    move_locals_to_frame();
    optimizer.run(function_, "sroa,simplifycfg,lower-switch,fix-irreducible,simplifycfg");
  }

 private:
  struct Site {
    CallInst* call;
    BasicBlock* resume = nullptr;
    SmallVector<std::pair<AllocaInst*, std::uint64_t>> saved = {};  // each with its offset in the frame
  };

  AllocaInst* new_variable(Type* type) {
    builder_.SetInsertPoint(function_.getEntryBlock().getTerminator());
    return emit_local(builder_, type);
  }

  void copy_arguments_by_value(CallInst& call) {
    for (unsigned position = 0; position < call.arg_size(); ++position) {
      if (!call.isByValArgument(position)) continue;
      builder_.SetInsertPoint(&call);
      AllocaInst* copy = emit_local(builder_, call.getParamByValType(position), call.getParamAlign(position));
      builder_.CreateMemCpy(copy, copy->getAlign(), call.getArgOperand(position), Align(1),
                            *copy->getAllocationSize(function_.getDataLayout()));
      call.setArgOperand(position, copy);
    }
  }

  // One that every call passes on stays a value, so that it is still known what it points into.
  void make_variables_of_parameters() {
    for (Argument& parameter : function_.args()) {
      for (const auto attribute : {Attribute::NoAlias, Attribute::ReadOnly, Attribute::Captures})
        parameter.removeAttr(attribute);
      if (all_of(sites_,
                 [&](const Site& site) { return site.call->getArgOperand(parameter.getArgNo()) == &parameter; }))
        continue;
      AllocaInst* variable = new_variable(parameter.getType());
      parameter.replaceAllUsesWith(Builder(&*start_->begin()).CreateLoad(parameter.getType(), variable));
      builder_.CreateStore(&parameter, variable);
      parameters_.emplace_back(parameter.getArgNo(), variable);
    }
    if (!function_.getReturnType()->isVoidTy()) result_ = new_variable(function_.getReturnType());
  }

  void make_room_for_jump(Site& site) {
    site.resume = SplitBlock(site.call->getParent(), site.call->getNextNode());
    if (result_ != nullptr)
      site.call->replaceAllUsesWith(Builder(&*site.resume->begin()).CreateLoad(site.call->getType(), result_));
  }

  std::uint64_t place(const AllocaInst& variable, std::uint64_t& end) {
    alignment_ = std::max(alignment_, variable.getAlign());
    const std::uint64_t offset = alignTo(end, variable.getAlign());
    end = offset + *variable.getAllocationSize(function_.getDataLayout());
    return offset;
  }

  // The number of the call that it waits in, its locals, and then what that call has saved.
  void lay_out_frame() {
    std::uint64_t locals_end = sizeof(std::uint32_t);
    for (const AllocaInst* local : locals_) local_offsets_.push_back(place(*local, locals_end));
    for (Site& site : sites_) {
      std::uint64_t end = locals_end;
      for (Instruction& instruction : function_.getEntryBlock())
        if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable != nullptr && variable != result_ &&
                                                                 !is_contained(locals_, variable) &&
                                                                 is_live(*variable, site.resume))
          site.saved.emplace_back(variable, place(*variable, end));
      frame_bytes_ = std::max(frame_bytes_, end);
    }
    frame_bytes_ = alignTo(frame_bytes_, alignment_);
  }

  void write_stack() {
    Module& module = *function_.getParent();
    top_ = new_variable(builder_.getInt64Ty());
    builder_.CreateStore(builder_.getInt64(0), top_);
    if (is_library_ || frame_bytes_ > portable_stack_bytes / 2) {
      // A frame too large for the usual stack gets a few of its own.
      const std::uint64_t bytes = frame_bytes_ * (is_library_ ? deepest_library_recursion : 16);
      stack_ = emit_local_bytes(builder_, bytes, alignment_);
      limit_ = builder_.getInt64(bytes);
    } else {
      stack_ = emit_local(builder_, stack_type(module.getContext(), portable_stack_bytes), alignment_);
      limit_ = stack_size.emit(builder_);
    }
  }

  Value* top() { return builder_.CreateLoad(builder_.getInt64Ty(), top_); }
  Value* in_frame(std::uint64_t offset) {
    return builder_.CreateInBoundsPtrAdd(stack_, builder_.CreateAdd(top(), builder_.getInt64(offset)));
  }
  BasicBlock* new_block() { return BasicBlock::Create(function_.getContext(), "", &function_); }

  void write_returns() {
    BasicBlock* leaving = new_block();
    for (Instruction* instruction : snapshot(function_)) {
      if (!isa<ReturnInst>(instruction)) continue;
      builder_.SetInsertPoint(instruction);
      if (result_ != nullptr) builder_.CreateStore(instruction->getOperand(0), result_);
      ReplaceInstWithInst(instruction, BranchInst::Create(leaving));
    }
    BasicBlock* done = new_block();
    BasicBlock* popping = new_block();
    builder_.SetInsertPoint(leaving);
    builder_.CreateCondBr(builder_.CreateIsNull(top()), done, popping);
    builder_.SetInsertPoint(done);
    result_ != nullptr ? builder_.CreateRet(builder_.CreateLoad(result_->getAllocatedType(), result_))
                       : builder_.CreateRetVoid();

    builder_.SetInsertPoint(popping);
    builder_.CreateStore(builder_.CreateSub(top(), builder_.getInt64(frame_bytes_)), top_);
    SwitchInst* choice =
        builder_.CreateSwitch(sites_.size() == 1 ? static_cast<Value*>(builder_.getInt32(0))
                                                 : builder_.CreateLoad(builder_.getInt32Ty(), in_frame(0)),
                              done);
    for (const auto& [number, site] : enumerate(sites_)) {
      builder_.SetInsertPoint(new_block());
      number == 0 ? choice->setDefaultDest(builder_.GetInsertBlock())
                  : choice->addCase(builder_.getInt32(static_cast<unsigned>(number)), builder_.GetInsertBlock());
      for (const auto& [variable, offset] : site.saved)
        builder_.CreateStore(
            builder_.CreateAlignedLoad(variable->getAllocatedType(), in_frame(offset), variable->getAlign()), variable);
      builder_.CreateBr(site.resume);
    }
  }

  void write_call(const Site& site, unsigned number) {
    BasicBlock* block = site.call->getParent();
    block->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(block);
    builder_.SetCurrentDebugLocation(site.call->getDebugLoc());
    if (sites_.size() > 1) builder_.CreateStore(builder_.getInt32(number), in_frame(0));
    for (const auto& [variable, offset] : site.saved)
      builder_.CreateAlignedStore(builder_.CreateLoad(variable->getAllocatedType(), variable), in_frame(offset),
                                  variable->getAlign());
    for (const auto& [position, variable] : parameters_)
      builder_.CreateStore(site.call->getArgOperand(position), variable);
    pushes_.push_back({site.call, block});
  }

  // A call's arguments may point into the frame that is about to be covered, so those addresses come first.
  void move_locals_to_frame() {
    for (const auto& [local, offset] : zip(locals_, local_offsets_)) {
      for (Use& use : make_early_inc_range(local->uses())) {
        builder_.SetInsertPoint(cast<Instruction>(use.getUser()));
        use.set(in_frame(offset));
      }
      local->eraseFromParent();
    }
    for (const auto& [call, block] : pushes_) {
      BasicBlock* overflow = new_block();
      builder_.SetInsertPoint(block);
      builder_.SetCurrentDebugLocation(call->getDebugLoc());
      call->eraseFromParent();
      Value* next = builder_.CreateAdd(top(), builder_.getInt64(frame_bytes_));
      builder_.CreateStore(next, top_);
      builder_.CreateCondBr(builder_.CreateICmpULE(builder_.CreateAdd(next, builder_.getInt64(frame_bytes_)), limit_),
                            start_, overflow);
      builder_.SetInsertPoint(overflow);
      emit_failure(builder_, cat("the recursion of '", name_, "' is too deep for the stack; use a loop"));
      builder_.CreateUnreachable();
    }
  }

  Function& function_;
  Builder builder_;
  std::string name_;
  bool is_library_;
  std::vector<Site> sites_;
  SmallVector<std::pair<CallInst*, BasicBlock*>> pushes_;
  SmallVector<AllocaInst*> locals_;  // the source's own, whose addresses are taken
  SmallVector<std::uint64_t> local_offsets_;
  SmallVector<std::pair<unsigned, AllocaInst*>> parameters_;
  BasicBlock* start_ = nullptr;
  AllocaInst* result_ = nullptr;
  AllocaInst* top_ = nullptr;  // the offset of the current frame
  AllocaInst* stack_ = nullptr;
  Value* limit_ = nullptr;
  std::uint64_t frame_bytes_ = 0;
  Align alignment_{sizeof(std::uint32_t)};
};

}  // namespace

bool lower_recursion(Function& function, Optimizer& optimizer) {
  if (!calls_to(function, region_open_name).empty()) return false;
  Function& loop = *copy_of(function);
  Lowering(loop, function).run(optimizer);

  // The outermost call stays as it was, so that constant arguments can show that it never recurses. With several calls
  // that would repeat the loop for each.
  SmallVector<CallInst*> calls = calls_to(function, function.getName());
  if (calls.size() > 1) {
    const DebugLoc location = calls.front()->getDebugLoc();
    BasicBlock& old_start = function.getEntryBlock();
    Builder builder(BasicBlock::Create(function.getContext(), "", &function, &old_start));
    builder.SetCurrentDebugLocation(location);
    calls = {builder.CreateCall(&loop, parameters_of(function))};
    function.getReturnType()->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(calls.front());
    EliminateUnreachableBlocks(function);
  }
  calls.front()->setCalledFunction(&loop);
  InlineFunctionInfo info;
  InlineFunction(*calls.front(), info);
  loop.eraseFromParent();
  return true;
}

void size_stacks(Module& module, std::uint64_t total_bytes) {
  SmallVector<AllocaInst*> stacks;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (auto* local = dyn_cast<AllocaInst>(&instruction))
        if (const auto* type = dyn_cast<StructType>(local->getAllocatedType());
            type != nullptr && type->hasName() && type->getName().starts_with(stack_type_name))
          stacks.push_back(local);
  const std::uint64_t bytes = std::max(total_bytes / std::max<std::size_t>(stacks.size(), 1), portable_stack_bytes);
  for (AllocaInst* stack : stacks) stack->setAllocatedType(ArrayType::get(Type::getInt8Ty(module.getContext()), bytes));
  stack_size.settle(module, bytes);
}

}  // namespace vcc::compiler
