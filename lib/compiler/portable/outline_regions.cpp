#include "compiler/portable/outline_regions.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/ir/box.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/region.hpp"
#include "compiler/ir/source_map.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral ordered_mark = "vcc.ordered";

std::uint64_t constant_operand(const CallInst& call, unsigned position) {
  return cast<ConstantInt>(call.getArgOperand(position))->getZExtValue();
}

SmallVector<CallInst*> markers(CallInst& open, StringRef name) {
  SmallVector<CallInst*> calls;
  for (User* user : open.users())
    if (callee_name(*user) == name) calls.push_back(cast<CallInst>(user));
  return calls;
}

void replace(Instruction* old, Value* value) {
  old->replaceAllUsesWith(value);
  old->eraseFromParent();
}

bool is_constant_offset(const Value* value) {
  return isa<GetElementPtrInst>(value) && cast<GetElementPtrInst>(value)->hasAllConstantIndices();
}

// A `while (marker(region))` loop. It is empty if the code before it never returns.
class MarkedLoop {
 public:
  MarkedLoop(CallInst& open, StringRef condition_name) {
    const auto conditions = markers(open, condition_name);
    if (conditions.empty()) return;
    condition_ = conditions.front();
    blocks_.insert(cast<BranchInst>(header()->getTerminator())->getSuccessor(0));
    for (std::size_t i = 0; i < blocks_.size(); ++i)
      for (BasicBlock* next : successors(blocks_[i]))
        if (next != header()) blocks_.insert(next);
  }

  CallInst* condition() const { return condition_; }
  BasicBlock* header() const { return condition_->getParent(); }
  const SmallSetVector<BasicBlock*, 16>& blocks() const { return blocks_; }

  bool contains(const Value* value) const {
    const auto* instruction = dyn_cast<Instruction>(value);
    return instruction != nullptr && blocks_.contains(const_cast<BasicBlock*>(instruction->getParent()));
  }

  bool carries_values() const {
    return condition_ != nullptr &&
           any_of(predecessors(header()), [&](BasicBlock* from) { return blocks_.contains(from); }) &&
           !header()->phis().empty();
  }

  // As by a `break` under an OpenMP directive. Its blocks are then all that follow.
  bool ends_early() const {
    return any_of(blocks_, [&](BasicBlock* block) {
      return isa<ReturnInst>(block->getTerminator()) || block == header()->getTerminator()->getSuccessor(1);
    });
  }

  // Leaves the loop without entering it.
  void skip() const {
    if (condition_ == nullptr) return;
    BasicBlock* block = header();
    replace(condition_, ConstantInt::getFalse(block->getContext()));
    ConstantFoldTerminator(block);
  }

  // Whether each iteration has its own. Lifetime markers alone do not say, because the inliner puts those of a call's
  // temporaries around the whole loop. But iterations that shared a variable which nothing else touches would gain
  // nothing by it, unless the region runs again within its lifetime.
  bool owns(const AllocaInst& local) const {
    SmallPtrSet<BasicBlock*, 2> births;
    for (const User* user : local.users())
      if (const auto* marker = dyn_cast<LifetimeIntrinsic>(user);
          marker != nullptr && marker->getIntrinsicID() == Intrinsic::lifetime_start) {
        if (contains(marker)) return true;
        births.insert(const_cast<BasicBlock*>(marker->getParent()));
      }
    return only_used_inside(local) && (births.empty() || !runs_again_without(births));
  }

 private:
  // LLVM's isPotentiallyReachable will not do, since it says yes once it has seen 32 blocks.
  bool runs_again_without(const SmallPtrSetImpl<BasicBlock*>& avoided) const {
    SmallSetVector<BasicBlock*, 32> reached;
    reached.insert(header()->getTerminator()->getSuccessor(1));
    for (std::size_t i = 0; i < reached.size(); ++i)
      if (!avoided.contains(reached[i])) reached.insert_range(successors(reached[i]));
    return reached.contains(header());
  }

  bool only_used_inside(const Value& address) const {
    return all_of(address.users(), [&](const User* user) {
      return contains(user) || isa<LifetimeIntrinsic>(user) || (is_constant_offset(user) && only_used_inside(*user));
    });
  }

  CallInst* condition_ = nullptr;
  SmallSetVector<BasicBlock*, 16> blocks_;
};

class Outliner {
 public:
  explicit Outliner(CallInst& open)
      : open_(open),
        module_(*open.getModule()),
        rank_(static_cast<unsigned>(constant_operand(open, Rank))),
        iteration_(open, "vcc_region_more"),
        merging_(open, "vcc_region_merging") {}

  void run() {
    Function& parent = *open_.getFunction();
    if (runs_in_order(open_)) {
      keep_in_order();
    } else {
      outline();
    }
    removeUnreachableBlocks(parent);
    open_.eraseFromParent();
  }

 private:
  Value* count(unsigned axis) const {
    if (axis + rank_ < region_axes) return ConstantInt::get(Type::getInt64Ty(open_.getContext()), 1);
    return open_.getArgOperand(Count + axis + rank_ - region_axes);
  }

  unsigned axis_of(const CallInst& index) const {
    return static_cast<unsigned>(constant_operand(index, 1)) + region_axes - rank_;
  }

  // Whether `value` is a local of the loop, or a constant offset into one, which each iteration makes for itself.
  static bool is_private(const MarkedLoop& loop, const Value* value) {
    if (is_constant_offset(value)) return is_private(loop, cast<GetElementPtrInst>(value)->getPointerOperand());
    return isa<AllocaInst>(value) && loop.owns(*cast<AllocaInst>(value));
  }

  void collect_captures(const MarkedLoop& loop) {
    for (BasicBlock* block : loop.blocks())
      for (Instruction& instruction : *block)
        for (Value* operand : instruction.operands())
          if (isa<Instruction, Argument>(operand) && operand != &open_ && !loop.contains(operand) &&
              !is_private(loop, operand))
            captures_.insert(operand);
  }

  // What the loop uses, does not define and does not capture is private.
  static void copy_private(Value* value, const MarkedLoop& loop, IRBuilder<>& builder, ValueToValueMapTy& map) {
    if (map.count(value) != 0 || loop.contains(value) || !isa<AllocaInst, GetElementPtrInst>(value)) return;
    auto* original = cast<Instruction>(value);
    for (Value* operand : original->operands()) copy_private(operand, loop, builder, map);
    map[value] = builder.Insert(original->clone());
    RemapInstruction(cast<Instruction>(map[value]), map, RF_NoModuleLevelChanges);
  }

  // `marker_value` gives the parameter that replaces a marker call.
  template <class MarkerValue>
  Function* extract(const MarkedLoop& loop, const Twine& name, SmallVector<Type*> parameters,
                    MarkerValue marker_value) {
    LLVMContext& context = module_.getContext();
    const std::size_t leading = parameters.size();
    for (const Value* capture : captures_) parameters.push_back(capture->getType());
    Function* function = Function::Create(FunctionType::get(Type::getVoidTy(context), parameters, false),
                                          GlobalValue::InternalLinkage, name, module_);
    IRBuilder<> builder(BasicBlock::Create(context, "start", function));
    if (loop.condition() == nullptr) {
      builder.CreateRetVoid();
      return function;
    }

    ValueToValueMapTy map;
    for (std::size_t i = 0; i < captures_.size(); ++i) map[captures_[i]] = function->getArg(leading + i);
    SmallVector<BasicBlock*> copies;
    for (BasicBlock* block : loop.blocks()) {
      for (Instruction& instruction : *block)
        for (Value* operand : instruction.operands()) copy_private(operand, loop, builder, map);
      map[block] = copies.emplace_back(CloneBasicBlock(block, map, "", function));
    }
    builder.CreateBr(copies.front());
    for (PHINode& phi : copies.front()->phis()) phi.replaceIncomingBlockWith(loop.header(), builder.GetInsertBlock());
    BasicBlock* done = BasicBlock::Create(context, "done", function);
    ReturnInst::Create(context, done);
    map[loop.header()] = done;
    remapInstructionsInBlocks(copies, map);

    for (User* user : make_early_inc_range(open_.users()))
      if (auto* marker = cast<CallInst>(user); marker->getFunction() == function)
        replace(marker, marker_value(*marker, *function));
    return function;
  }

  void outline() {
    collect_captures(iteration_);
    collect_captures(merging_);
    IRBuilder<> builder(iteration_.condition() != nullptr ? iteration_.condition() : &open_);
    builder.SetCurrentDebugLocation(open_.getDebugLoc());
    Type* index = builder.getInt64Ty();
    PointerType* pointer = builder.getPtrTy();

    Function* body = extract(iteration_, "body", {index, index, index, pointer}, [&](CallInst& marker, Function& f) {
      return f.getArg(callee_name(marker) == "vcc_region_index" ? axis_of(marker) : region_axes);
    });
    const auto kind = static_cast<RegionKind>(constant_operand(open_, Kind));
    Region::describe(*body, {kind, rank_, constant_operand(open_, Size), Align(constant_operand(open_, Alignment)),
                             location_text(open_)});
    Constant* merge = ConstantPointerNull::get(pointer);
    if (kind != RegionKind::Loop) {
      merge = extract(merging_, "merge", {pointer, pointer}, [](CallInst& marker, Function& f) {
        return f.getArg(callee_name(marker) == "vcc_region_partial" ? 0 : 1);
      });
      serialise_regions(*cast<Function>(merge));
    }

    // The call goes where the captures of both loops are defined: nothing with an effect lies between the two.
    if (merging_.condition() != nullptr) builder.SetInsertPoint(merging_.condition()->getIterator());
    builder.SetCurrentDebugLocation(open_.getDebugLoc());
    SmallVector<Value*> operands{body, merge, open_.getArgOperand(Total), count(0), count(1), count(2)};
    append_range(operands, captures_);
    builder.CreateCall(Region::declare(module_), operands);
    iteration_.skip();
    merging_.skip();
  }

  void keep_in_order() {
    const MDNode* mark = open_.getMetadata(ordered_mark);
    note_ordered_loop(
        module_, location_text(open_),
        mark != nullptr ? cast<MDString>(mark->getOperand(0))->getString() : "its body assigns to a captured variable");
    BasicBlock& start = open_.getFunction()->getEntryBlock();
    IRBuilder<> builder(&start, start.begin());
    Type* index = builder.getInt64Ty();
    Value* counter = builder.CreateAlloca(index);

    builder.SetInsertPoint(&open_);
    builder.CreateStore(builder.getInt64(0), counter);
    Value* iterations = builder.getInt64(1);
    for (unsigned axis = 0; axis < region_axes; ++axis)
      iterations = builder.CreateMul(iterations,
                                     builder.CreateBinaryIntrinsic(Intrinsic::smax, count(axis), builder.getInt64(0)));

    builder.SetInsertPoint(iteration_.condition());
    Value* step = builder.CreateLoad(index, counter);
    builder.CreateStore(builder.CreateNSWAdd(step, builder.getInt64(1)), counter);
    replace(iteration_.condition(), builder.CreateICmpSLT(step, iterations));

    for (CallInst* marker : markers(open_, "vcc_region_index")) {
      builder.SetInsertPoint(marker);
      const unsigned axis = axis_of(*marker);
      Value* value = step;
      for (unsigned inner = axis + 1; inner < region_axes; ++inner) value = builder.CreateUDiv(value, count(inner));
      replace(marker, axis + rank_ == region_axes ? value : builder.CreateURem(value, count(axis)));
    }
    for (CallInst* marker : markers(open_, "vcc_region_partial")) replace(marker, open_.getArgOperand(Total));
    merging_.skip();
  }

  CallInst& open_;
  Module& module_;
  unsigned rank_;
  MarkedLoop iteration_;
  MarkedLoop merging_;
  SmallSetVector<Value*, 16> captures_;
};

template <class Predicate>
Instruction* find_inside(CallInst& open, Predicate predicate) {
  for (const StringRef condition : {"vcc_region_more", "vcc_region_merging"}) {
    const MarkedLoop loop(open, condition);
    for (BasicBlock* block : loop.blocks())
      if (const auto found = find_if(*block, predicate); found != block->end()) return &*found;
  }
  return nullptr;
}

}  // namespace

bool runs_in_order(CallInst& open) {
  return is_kept_in_order(open) || MarkedLoop(open, "vcc_region_more").carries_values() ||
         MarkedLoop(open, "vcc_region_merging").carries_values();
}

void keep_in_order(CallInst& open, StringRef reason) {
  open.setMetadata(ordered_mark, MDNode::get(open.getContext(), MDString::get(open.getContext(), reason)));
}

bool is_kept_in_order(const CallInst& open) { return open.hasMetadata(ordered_mark); }

SmallVector<CallInst*> regions_around(Instruction& instruction) {
  SmallVector<CallInst*> opens = calls_to(*instruction.getFunction(), region_open_name);
  erase_if(opens, [&](CallInst* open) {
    const MarkedLoop loop(*open, "vcc_region_more");
    return !loop.contains(&instruction) || loop.ends_early();
  });
  return opens;
}

std::vector<Diagnostic> check_regions(Function& entry, SourceMap& sources) {
  std::vector<Diagnostic> warnings;
  for (CallInst* open : calls_to(entry, region_open_name)) {
    if (MarkedLoop(*open, "vcc_region_more").ends_early()) {
      keep_in_order(*open, "it may end early");
      warnings.push_back(sources.diagnose(*open, "this loop may end early, so it runs in order on one thread"));
      warnings.back().severity = "warning";
      continue;
    }
    if (!is_kept_in_order(*open) && MarkedLoop(*open, "vcc_region_more").carries_values()) {
      warnings.push_back(sources.diagnose(
          *open,
          "this loop assigns to a captured variable, so it runs in order on one thread; use a reduction or an atomic"));
      warnings.back().severity = "warning";
    }
    const Instruction* allocation = find_inside(*open, [](const Instruction& instruction) {
      return callee_name(instruction) == allocate_name || callee_name(instruction) == release_name;
    });
    if (allocation != nullptr)
      throw Refused(sources.diagnose(*allocation,
                                     "a kernel cannot call ctx.alloc inside a parallel loop; allocate before the loop, "
                                     "or use a local array"));
  }
  return warnings;
}

void outline_regions(Function& entry) {
  const auto is_innermost = [](CallInst* open) {
    return MarkedLoop(*open, "vcc_region_more").ends_early() || find_inside(*open, [](const Instruction& instruction) {
                                                                  return callee_name(instruction) == region_open_name;
                                                                }) == nullptr;
  };
  for (auto opens = calls_to(entry, region_open_name); !opens.empty(); opens = calls_to(entry, region_open_name))
    Outliner(**find_if(opens, is_innermost)).run();
}

}  // namespace vcc::compiler
