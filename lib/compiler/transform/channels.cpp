#include "compiler/transform/channels.hpp"

#include <llvm/Transforms/Utils/LoopUtils.h>

#include <llvm/IR/DebugInfoMetadata.h>
#include "compiler/analysis/affine.hpp"
#include "compiler/ir/analyses.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/ir/instructions.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr unsigned most_channels = 16;
constexpr std::uint64_t most_folded = 4;
constexpr std::size_t largest_unrolled = 1500;  // in instructions

bool walks_channels(const Loop& loop, unsigned trips, Function& body, Addresses& addresses) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) {
    return any_of(*block, [&](const Instruction& access) {
      if (!isa<LoadInst, StoreInst>(access) || accessed_local(access) != nullptr) return false;
      const Polynomial address = addresses.of(getLoadStorePointerOperand(&access));
      const auto size = static_cast<std::int64_t>(access_size(access));
      const auto step_along = [&](const Value* variable) {
        const std::optional<Polynomial> step = address.step(variable);
        return std::abs(step ? step->constant().value_or(0) : 0);
      };
      return step_along(loop.getHeader()) == size && any_of(seq(region_axes), [&](unsigned axis) {
               const std::int64_t stride = step_along(body.getArg(axis));
               return stride >= trips * size && stride <= most_channels * size;
             });
    });
  });
}

// With all the loops inside it unrolled. Nothing if one of them has no constant count.
std::optional<double> unrolled_size(const Loop& loop, Analyses& analyses) {
  double size = 0;
  for (const BasicBlock* block : loop.blocks()) {
    double runs = 1;
    for (const Loop* around = analyses.loops.getLoopFor(block); around != loop.getParentLoop();
         around = around->getParentLoop())
      runs *= analyses.evolution.getSmallConstantTripCount(around);
    if (runs == 0) return std::nullopt;
    size += runs * static_cast<double>(block->size());
  }
  return size;
}

bool ask_to_unroll(Function& body) {
  Analyses analyses(body);
  Addresses addresses(analyses.loops);
  bool asked = false;
  for (Loop* loop : analyses.loops.getLoopsInPreorder()) {
    const unsigned trips = analyses.evolution.getSmallConstantTripCount(loop);
    if (trips == 0 || !walks_channels(*loop, trips, body, addresses) ||
        unrolled_size(*loop, analyses).value_or(largest_unrolled) >= largest_unrolled)
      continue;
    for (Loop* each : loop->getLoopsInPreorder()) addStringMetadataToLoop(each, "llvm.loop.unroll.full", 1);
    asked = true;
  }
  return asked;
}

void fold_last_axis(const Region& region, Optimizer& optimizer) {
  Function& body = region.body();
  Function* channel = copy_of(body);
  RegionTraits traits = region.traits();
  --traits.rank;
  Region::describe(body, traits);
  const GlobalValue::LinkageTypes linkage = body.getLinkage();
  DISubprogram* scope = body.getSubprogram();
  body.deleteBody();
  body.setLinkage(linkage);
  body.setSubprogram(scope);

  Builder builder(BasicBlock::Create(body.getContext(), "", &body));
  if (scope != nullptr) builder.SetCurrentDebugLocation(DILocation::get(body.getContext(), 0, 0, scope));
  emit_for(builder, builder.getInt64(0), region.count(2), 1, [&](Value* last) {
    SmallVector<Value*> arguments = parameters_of(body, 1);
    arguments.insert(arguments.begin() + 2, last);
    builder.CreateCall(channel, arguments);
  });
  builder.CreateRetVoid();
  inline_calls(body);
  channel->eraseFromParent();
  for (const unsigned axis : {2U, 1U}) region.call().setArgOperand(Region::first_count + axis, region.count(axis - 1));
  region.call().setArgOperand(Region::first_count, builder.getInt64(1));
  optimizer.simplify(body);
}

}  // namespace

void merge_channels(Function& entry, Optimizer& optimizer) {
  for (const Region& region : Region::in(entry)) {
    const auto* count = dyn_cast<ConstantInt>(region.count(2));
    if (count != nullptr && count->getValue().ugt(1) && count->getValue().ule(most_folded) &&
        region.traits().rank > 1 && !region.is_reduction() && Region::in(region.body()).empty() &&
        region.body().getInstructionCount() * count->getZExtValue() < largest_unrolled)
      fold_last_axis(region, optimizer);
  }
  for (const Region& region : all_regions(entry))
    if (Region::in(region.body()).empty() && ask_to_unroll(region.body())) optimizer.simplify(region.body());
}

}  // namespace vcc::compiler
