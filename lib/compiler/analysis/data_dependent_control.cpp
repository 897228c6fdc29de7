#include "compiler/analysis/data_dependent_control.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SparseBitVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <unordered_map>

#include "compiler/ir/builtins.hpp"
#include "compiler/ir/optimizer.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// The first slots of the tensors that a value was computed from.
using Origins = SparseBitVector<>;

// A branch, and the blocks that run, or whose phis differ, by which way it goes.
struct Decision {
  const Value* condition;
  SmallVector<const BasicBlock*> guarded;
  const BasicBlock* join;
  bool leaves_loop;
};

// A failed launch is only an error, and its exits would make all that follows a check depend on that check.
void forget_failures(Function& function, Optimizer& optimizer) {
  for (auto calls = calls_to(function, fail_name); !calls.empty(); calls = calls_to(function, fail_name))
    changeToUnreachable(calls.front());
  optimizer.run(function, "simplifycfg");
}

std::vector<Decision> decisions_of(Function& function) {
  const DominatorTree dominators(function);
  const PostDominatorTree post_dominators(function);
  const LoopInfo loops(dominators);
  std::vector<Decision> decisions;
  for (const BasicBlock& block : function) {
    if (block.getTerminator()->getNumSuccessors() < 2) continue;
    const BasicBlock* join = post_dominators.getNode(&block)->getIDom()->getBlock();
    SetVector<const BasicBlock*> guarded;
    const auto add_successors = [&](const BasicBlock* from) {
      for (const BasicBlock* next : successors(from))
        if (next != join) guarded.insert(next);
    };
    add_successors(&block);
    for (std::size_t i = 0; i < guarded.size(); ++i) add_successors(guarded[i]);
    const Loop* loop = loops.getLoopFor(&block);
    const bool repeats = guarded.contains(&block) || (loop != nullptr && loop->isLoopExiting(&block));
    decisions.push_back({block.getTerminator()->getOperand(0), guarded.takeVector(), join, repeats});
  }
  return decisions;
}

class ControlTracer {
 public:
  explicit ControlTracer(Function& entry) : regions_(all_regions(entry)) {
    functions_.push_back(&entry);
    for (const Region& region : regions_) {
      append_range(functions_, region.functions());
      bind_parameters(region);
    }
    for (Function* function : functions_) append_range(decisions_, decisions_of(*function));
    for (const Instruction& instruction : instructions(entry))
      if (const auto slot = argument_slot(instruction); slot && instruction.getType()->isPointerTy())
        all_tensors_.set(static_cast<unsigned>(*slot));
  }

  Origins controlling() {
    do {
      changed_ = false;
      for (const Decision& decision : decisions_) follow(decision);
      for (const Region& region : regions_) add(of(&region.body().getEntryBlock()), of(region.call().getParent()));
      for (Function* function : functions_)
        for (const Instruction& instruction : instructions(*function)) follow(instruction);
    } while (changed_);
    return controlling_;
  }

 private:
  void bind_parameters(const Region& region) {
    for (const Argument& parameter : region.body().args()) operands_[&parameter] = region.operand_for(parameter);
    if (!region.is_reduction()) return;
    const SmallVector<Value*> captures = region.captures();
    for (const Argument& parameter : region.merge().args()) {
      const unsigned position = parameter.getArgNo();
      operands_[&parameter] =
          position < Region::first_merge_capture ? region.total() : captures[position - Region::first_merge_capture];
    }
  }

  // Of a value; of a block, those of the branches that guard it.
  Origins& of(const Value* value) {
    while (const Value* operand = operands_.lookup(value)) value = operand;
    return origins_[value];
  }

  void add(Origins& to, const Origins& from) { changed_ |= to |= from; }

  void follow(const Decision& decision) {
    const Origins& condition = of(decision.condition);
    if (condition.empty()) return;
    if (decision.leaves_loop) add(controlling_, condition);
    for (const BasicBlock* block : decision.guarded) add(of(block), condition);
    if (decision.join != nullptr)
      for (const PHINode& phi : decision.join->phis()) add(of(&phi), condition);
  }

  // Null stands for an unknown object.
  void find_objects(const Value* pointer, SmallVectorImpl<const Value*>& objects) const {
    SmallVector<const Value*> bases;
    getUnderlyingObjects(pointer, bases, nullptr, 0);
    for (const Value* base : bases) {
      if (const Value* operand = operands_.lookup(base)) {
        find_objects(operand, objects);
      } else {
        const bool known =
            isa<AllocaInst, Constant, Argument>(base) || argument_slot(*base) || callee_name(*base) == allocate_name;
        objects.push_back(known ? base : nullptr);
      }
    }
  }

  Origins& content_of(const Value* object) {
    const auto slot = object != nullptr ? argument_slot(*object) : std::nullopt;
    return contents_[slot ? tensors_.try_emplace(*slot, object).first->second : object];
  }

  Origins guards_of(const Instruction& instruction) {
    return of(instruction.getParent()) | of(&instruction.getFunction()->getEntryBlock());
  }

  // A branch may be all that keeps an access in range, unless that is to a local variable or a result.
  void access(const Instruction& instruction, const Value* pointer) {
    add(controlling_, of(pointer));
    const Value* base = pointer->stripInBoundsConstantOffsets();
    while (const Value* operand = operands_.lookup(base)) base = operand->stripInBoundsConstantOffsets();
    if (!isa<AllocaInst, Argument>(base)) add(controlling_, guards_of(instruction));
  }

  Origins load(const Instruction& instruction, const Value* pointer) {
    access(instruction, pointer);
    SmallVector<const Value*> objects;
    find_objects(pointer, objects);
    Origins loaded;
    for (const Value* object : objects) {
      if (isa_and_present<Constant, Argument>(object)) continue;
      loaded |= content_of(object);
      loaded |= content_of(nullptr);
      if (object == nullptr) {
        loaded |= all_tensors_;
      } else if (const auto slot = argument_slot(*object)) {
        loaded.set(static_cast<unsigned>(*slot));
      }
    }
    if (is_contained(objects, nullptr))
      for (const auto& [object, content] : contents_) loaded |= content;
    return loaded;
  }

  void store(const Instruction& instruction, const Value* pointer, Origins value) {
    access(instruction, pointer);
    value |= guards_of(instruction);
    SmallVector<const Value*> objects;
    find_objects(pointer, objects);
    for (const Value* object : objects) add(content_of(object), value);
  }

  void follow(const Instruction& instruction) {
    if (instruction.isTerminator() || isAssumeLikeIntrinsic(&instruction)) return;
    if (callee_name(instruction) == region_name) {
      for (unsigned axis = 0; axis < region_axes; ++axis)
        add(controlling_, of(instruction.getOperand(Region::first_count + axis)));
      return;
    }
    Origins value;
    for (const Value* operand : instruction.operands()) value |= of(operand);
    if (const auto* write = dyn_cast<StoreInst>(&instruction))
      return store(instruction, write->getPointerOperand(), value);
    if (isa<PHINode>(instruction)) value |= of(instruction.getParent());
    if (instruction.isIntDivRem() && !isSafeToSpeculativelyExecute(&instruction))
      add(controlling_, of(instruction.getOperand(1)) | guards_of(instruction));
    if (isa<AllocaInst, MemIntrinsic>(instruction) || callee_name(instruction) == allocate_name)
      add(controlling_, value);

    if (instruction.mayReadOrWriteMemory() && callee_name(instruction) != allocate_name &&
        callee_name(instruction) != release_name) {
      const auto pointers = make_filter_range(instruction.operand_values(),
                                              [](const Value* operand) { return operand->getType()->isPointerTy(); });
      for (const Value* pointer : pointers) value |= load(instruction, pointer);
      if (instruction.mayWriteToMemory())
        for (const Value* pointer : pointers) store(instruction, pointer, value);
    }
    add(of(&instruction), value);
  }

  std::vector<Region> regions_;
  std::vector<Function*> functions_;
  std::vector<Decision> decisions_;
  DenseMap<const Value*, const Value*> operands_;  // what a region passes for each parameter
  // Not DenseMaps, since references into them are held across insertions.
  std::unordered_map<const Value*, Origins> origins_;
  std::unordered_map<const Value*, Origins> contents_;
  DenseMap<std::size_t, const Value*> tensors_;  // one load of each slot
  Origins all_tensors_;
  Origins controlling_;
  bool changed_ = false;
};

}  // namespace

std::vector<std::size_t> control_tensors(const Module& module) {
  const std::unique_ptr<Module> copy = CloneModule(module);
  Optimizer optimizer;
  for (Function& function : *copy)
    if (!function.isDeclaration()) forget_failures(function, optimizer);
  const Origins slots = ControlTracer(entry_of(*copy)).controlling();
  std::vector<std::size_t> found;
  for (const unsigned slot : slots) found.push_back(slot);
  return found;
}

bool depends_on_order(const Module& module) {
  return any_of(module, [](const Function& function) {
    return any_of(instructions(function), [](const Instruction& instruction) {
      const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
      return (instruction.isAtomic() && !instruction.use_empty()) ||
             (update != nullptr &&
              is_contained({AtomicRMWInst::FAdd, AtomicRMWInst::FSub, AtomicRMWInst::Xchg}, update->getOperation()));
    });
  });
}

}  // namespace vcc::compiler
