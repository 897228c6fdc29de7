#include "passes/lanes/packing.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "passes/alias_scopes.hpp"
#include "passes/builtins.hpp"
#include "passes/lanes/prepare.hpp"

namespace vcc::lanes {

using namespace llvm;
using passes::Builder;
using passes::region_axes;

namespace {

bool is_write(const Instruction& instruction) {
  return instruction.mayWriteToMemory() && passes::callee_name(instruction) != fail_if_name &&
         passes::callee_name(instruction) != passes::fail_name;
}

// Or was so before it was split.
bool is_outermost(const Loop& loop) {
  const Loop* parent = loop.getParentLoop();
  return parent == nullptr ||
         (parent->isOutermost() && passes::walks_stretches(*parent) && loop.getExitBlock() == parent->getLoopLatch());
}

class Packer {
 public:
  Packer(const LaneBody& body, unsigned parts, passes::Optimizer& optimizer)
      : body_(body), parts_(parts), optimizer_(optimizer), shapes_(*body.interior, body.grid(2, 2)) {}

  std::optional<Packing> run() {
    for (Instruction& instruction : instructions(*body_.interior)) {
      if (isa<AllocaInst>(instruction)) return std::nullopt;
      const Loop* loop = shapes_.flow().loops().getLoopFor(instruction.getParent());
      if (!is_shared_by_rows(instruction, shapes_) || !is_outermost(*loop) || (loop_ != nullptr && loop != loop_))
        continue;
      loop_ = loop;
      loads_.push_back(cast<LoadInst>(&instruction));
      part_bytes_ += bytes_of(instruction);
    }
    if (loads_.empty()) return std::nullopt;

    const Packing packing{slice(&Packer::write_count), slice(&Packer::write_packing), rewritten(&Packer::read_packed),
                          part_bytes_};
    const auto ignores = [](const Function* function, unsigned axis) { return function->getArg(axis)->use_empty(); };
    if (!ignores(packing.count, body_.axis) || !ignores(packing.count, *body_.row_axis) ||
        !ignores(packing.pack, *body_.row_axis) ||
        any_of(instructions(*packing.count),
               [](const Instruction& step) { return !isa<StoreInst>(step) && needs_mask(step); }) ||
        reads_own_writes(*packing.pack))
      return std::nullopt;
    for (Function* function : {packing.pack, packing.tile})
      if (!prepare_for_lanes(*function, body_.lanes, optimizer_).empty()) return std::nullopt;
    return packing;
  }

 private:
  struct Site {
    LoadInst* load;
    Value* trip;
    std::uint64_t offset;
  };
  using Rewrite = void (Packer::*)(Builder&, const Site&);

  std::uint64_t bytes_of(const Instruction& load) const {
    return load.getDataLayout().getTypeStoreSize(load.getType()) * body_.lanes;
  }

  Value* cell(Builder& builder, const Site& site) const {
    Value* offset = builder.CreateAdd(builder.CreateMul(site.trip, builder.getInt64(parts_ * part_bytes_)),
                                      builder.getInt64(site.offset));
    return builder.CreateGEP(site.load->getType(),
                             builder.CreatePtrAdd(site.load->getFunction()->getArg(region_axes), offset),
                             emit_lane(builder));
  }

  void write_count(Builder& builder, const Site& site) {
    builder.SetInsertPoint(cast<Instruction>(site.trip)->getParent()->getFirstNonPHIIt());
    builder.CreateStore(builder.CreateAdd(site.trip, builder.getInt64(1)),
                        site.load->getFunction()->getArg(region_axes));
  }
  void write_packing(Builder& builder, const Site& site) {
    builder.CreateAlignedStore(site.load, cell(builder, site), Align(1));
  }
  void read_packed(Builder& builder, const Site& site) {
    site.load->replaceAllUsesWith(builder.CreateAlignedLoad(site.load->getType(), cell(builder, site), Align(1)));
  }

  Function* rewritten(Rewrite rewrite, bool keep_writes = true) {
    ValueToValueMapTy map;
    Function* copy = CloneFunction(body_.interior, map);
    for (Instruction& instruction : make_early_inc_range(instructions(*copy)))
      if (!keep_writes && is_write(instruction) && instruction.use_empty()) instruction.eraseFromParent();

    PHINode* trip = passes::count_trips(*cast<BasicBlock>(map[loop_->getHeader()]),
                                        *cast<BasicBlock>(map[loop_->getLoopPreheader()]));
    Builder builder(copy->getContext());
    if (const Loop* stretches = loop_->getParentLoop()) {
      const auto in_copy = [&](BasicBlock* block) { return cast<BasicBlock>(map[block]); };
      builder.SetInsertPoint(in_copy(stretches->getHeader())->begin());
      PHINode* earlier = builder.CreatePHI(trip->getType(), 2);
      earlier->addIncoming(builder.getInt64(0), in_copy(stretches->getLoopPreheader()));
      earlier->addIncoming(trip->getIncomingValueForBlock(in_copy(loop_->getLoopLatch())),
                           in_copy(stretches->getLoopLatch()));
      trip->setIncomingValueForBlock(in_copy(loop_->getLoopPreheader()), earlier);
    }
    std::uint64_t offset = 0;
    for (LoadInst* original : loads_) {
      auto* load = cast<LoadInst>(map[original]);
      builder.SetInsertPoint(load->getNextNode());
      (this->*rewrite)(builder, {load, trip, offset});
      offset += bytes_of(*load);
    }
    optimizer_.run(*copy, "adce");
    return copy;
  }

  Function* slice(Rewrite rewrite) {
    Function* copy = rewritten(rewrite, false);
    optimizer_.run(*copy, "simplifycfg,loop(loop-deletion),adce,simplifycfg");
    return copy;
  }

  // No other iteration may write what this one reads. Its own earlier writes are the only danger.
  bool reads_own_writes(Function& slice) const {
    for (const Instruction& write : instructions(*body_.interior)) {
      if (!is_write(write)) continue;
      if (!write.use_empty()) return true;
      if (!isPotentiallyReachable(write.getParent(), loop_->getHeader())) continue;
      for (const Instruction& load : instructions(slice))
        if (load.mayReadFromMemory() && !passes::are_apart(write, load)) return true;
    }
    return false;
  }

  const LaneBody& body_;
  unsigned parts_;
  passes::Optimizer& optimizer_;
  Shapes shapes_;
  const Loop* loop_ = nullptr;
  SmallVector<LoadInst*> loads_;
  std::uint64_t part_bytes_ = 0;
};

}  // namespace

std::optional<Packing> pack_shared_loads(const LaneBody& body, unsigned parts, passes::Optimizer& optimizer) {
  return Packer(body, parts, optimizer).run();
}

}  // namespace vcc::lanes
