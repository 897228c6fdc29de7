#include "compiler/transform/pack.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/analysis/alias_scopes.hpp"
#include "compiler/analysis/contraction.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/region.hpp"
#include "compiler/transform/strip_mine_loops.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

bool is_write(const Instruction& instruction) {
  return instruction.mayWriteToMemory() && callee_name(instruction) != fail_if_name &&
         callee_name(instruction) != fail_name;
}

// Or was so before it was split.
bool is_outermost(const Loop& loop) {
  const Loop* parent = loop.getParentLoop();
  return parent == nullptr ||
         (parent->isOutermost() && walks_strips(*parent) && loop.getExitBlock() == parent->getLoopLatch());
}

class Packer {
 public:
  Packer(Function& body, const Grid& tile, Optimizer& optimizer)
      : body_(body), tile_(tile), optimizer_(optimizer), variances_(body, tile) {}

  std::optional<Packing> run() {
    if (local_bytes(body_) != 0) return std::nullopt;
    for (const Contraction& contraction : find_contractions(variances_)) {
      if (loop_ != nullptr || !is_outermost(*contraction.loop)) continue;
      for (const Contraction::Operand& operand : contraction.operands) {
        if (operand.is_of_row) continue;
        loop_ = contraction.loop;
        packed_.push_back(operand.value);
        part_bytes_ += bytes_of(*operand.value);
      }
    }
    if (packed_.empty()) return std::nullopt;

    const Packing packing{slice(&Packer::write_count), slice(&Packer::write_packing), rewritten(&Packer::read_packed),
                          part_bytes_};
    const auto uses_index = [&](const Function* function, std::int64_t Step::* step) {
      return any_of(seq(region_axes),
                    [&](unsigned axis) { return tile_.step(axis).*step != 0 && !function->getArg(axis)->use_empty(); });
    };
    if (uses_index(packing.count, &Step::lane) || uses_index(packing.count, &Step::row) ||
        uses_index(packing.pack, &Step::row) ||
        any_of(instructions(*packing.count),
               [](const Instruction& step) { return !isa<StoreInst>(step) && needs_mask(step); }) ||
        reads_own_writes(*packing.pack))
      return std::nullopt;
    return packing;
  }

 private:
  struct Site {
    Instruction* value;
    Value* trip;
    std::uint64_t offset;
  };
  using Rewrite = void (Packer::*)(Builder&, const Site&);

  std::uint64_t bytes_of(const Instruction& value) const {
    return value.getDataLayout().getTypeStoreSize(value.getType()) * tile_.lanes;
  }

  Value* cell(Builder& builder, const Site& site) const {
    Value* offset = builder.CreateAdd(builder.CreateMul(site.trip, builder.getInt64(tile_.interleave * part_bytes_)),
                                      builder.getInt64(site.offset));
    return builder.CreateGEP(site.value->getType(),
                             builder.CreatePtrAdd(site.value->getFunction()->getArg(region_axes), offset),
                             emit_lane(builder));
  }

  void write_count(Builder& builder, const Site& site) {
    builder.SetInsertPoint(cast<Instruction>(site.trip)->getParent()->getFirstNonPHIIt());
    builder.CreateStore(builder.CreateAdd(site.trip, builder.getInt64(1)),
                        site.value->getFunction()->getArg(region_axes));
  }
  void write_packing(Builder& builder, const Site& site) {
    builder.CreateAlignedStore(site.value, cell(builder, site), Align(1));
  }
  void read_packed(Builder& builder, const Site& site) {
    site.value->replaceAllUsesWith(builder.CreateAlignedLoad(site.value->getType(), cell(builder, site), Align(1)));
  }

  Function* rewritten(Rewrite rewrite, bool keep_writes = true) {
    ValueToValueMapTy map;
    Function* copy = CloneFunction(&body_, map);
    for (Instruction& instruction : make_early_inc_range(instructions(*copy)))
      if (!keep_writes && is_write(instruction) && instruction.use_empty()) instruction.eraseFromParent();

    PHINode* trip =
        count_trips(*cast<BasicBlock>(map[loop_->getHeader()]), *cast<BasicBlock>(map[loop_->getLoopPreheader()]));
    Builder builder(copy->getContext());
    if (const Loop* strips = loop_->getParentLoop()) {
      const auto in_copy = [&](BasicBlock* block) { return cast<BasicBlock>(map[block]); };
      builder.SetInsertPoint(in_copy(strips->getHeader())->begin());
      PHINode* earlier = builder.CreatePHI(trip->getType(), 2);
      earlier->addIncoming(builder.getInt64(0), in_copy(strips->getLoopPreheader()));
      earlier->addIncoming(trip->getIncomingValueForBlock(in_copy(loop_->getLoopLatch())),
                           in_copy(strips->getLoopLatch()));
      trip->setIncomingValueForBlock(in_copy(loop_->getLoopPreheader()), earlier);
    }
    std::uint64_t offset = 0;
    for (Instruction* original : packed_) {
      auto* value = cast<Instruction>(map[original]);
      builder.SetInsertPoint(value->getNextNode());
      (this->*rewrite)(builder, {value, trip, offset});
      offset += bytes_of(*value);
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
    for (const Instruction& write : instructions(body_)) {
      if (!is_write(write)) continue;
      if (!write.use_empty()) return true;
      if (!isPotentiallyReachable(write.getParent(), loop_->getHeader())) continue;
      for (const Instruction& load : instructions(slice))
        if (load.mayReadFromMemory() && !are_apart(write, load)) return true;
    }
    return false;
  }

  Function& body_;
  const Grid& tile_;
  Optimizer& optimizer_;
  Variances variances_;
  const Loop* loop_ = nullptr;
  SmallVector<Instruction*> packed_;
  std::uint64_t part_bytes_ = 0;
};

}  // namespace

std::optional<Packing> pack_shared_loads(Function& body, const Grid& tile, Optimizer& optimizer) {
  return Packer(body, tile, optimizer).run();
}

}  // namespace vcc::compiler
