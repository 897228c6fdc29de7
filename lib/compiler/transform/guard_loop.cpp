#include "compiler/transform/guard_loop.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/ir/builtins.hpp"
#include "compiler/transform/small_tensors.hpp"
#include "support/text.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr const char* in_order_mark = "vcc.in_order";

}  // namespace

BasicBlock* keep_copy_in_order(Loop& loop, Analyses& analyses, bool wholly) {
  BasicBlock* chooser = loop.getLoopPreheader();
  BasicBlock* before = SplitBlock(chooser, chooser->getTerminator(), &analyses.dominators, &analyses.loops);
  SmallVector<BasicBlock*> exits;
  loop.getUniqueExitBlocks(exits);

  ValueToValueMapTy map;
  SmallVector<BasicBlock*> copies;
  Loop* copy = cloneLoopWithPreheader(before, chooser, &loop, map, "", &analyses.loops, &analyses.dominators, copies);
  remapInstructionsInBlocks(copies, map);
  for (BasicBlock* exit : exits) {
    for (PHINode& phi : exit->phis()) {
      for (unsigned way = 0, ways = phi.getNumIncomingValues(); way < ways; ++way) {
        Value* value = phi.getIncomingValue(way);
        phi.addIncoming(map.count(value) != 0 ? static_cast<Value*>(map[value]) : value,
                        cast<BasicBlock>(map[phi.getIncomingBlock(way)]));
      }
    }
  }
  // With no location, `vcc inspect` does not list it.
  for (Loop* each : copy->getLoopsInPreorder()) {
    if (wholly || each == copy) addStringMetadataToLoop(each, in_order_mark, 1);
    each->getLoopLatch()->getTerminator()->setDebugLoc({});
  }
  ReplaceInstWithInst(chooser->getTerminator(), BranchInst::Create(before, copy->getLoopPreheader(),
                                                                   ConstantInt::getTrue(chooser->getContext())));
  return chooser;
}

bool is_copy_in_order(const Loop& loop) { return findOptionMDForLoop(&loop, in_order_mark) != nullptr; }

void emit_guard(BasicBlock& chooser, const Facts& assumptions, const MemoryGuards& guards, const ExactValues& values,
                TripEmitter trip, const edf::Signature& signature) {
  Builder builder(chooser.getTerminator());
  const auto bounds_of = [&](std::size_t slot) {
    return emit_tensor_bounds(builder,
                              *std::ranges::find(signature.parameters.tensors, slot, &edf::TensorUse::first_slot));
  };
  Values tests{cast<BranchInst>(chooser.getTerminator())->getCondition()};
  for (const Formula& assumption : assumptions) tests.push_back(emit_test(builder, assumption, values, trip));
  for (const auto& [slots, allows_same] : guards.apart) {
    const auto [begin, end] = bounds_of(slots.first);
    const auto [other_begin, other_end] = bounds_of(slots.second);
    Value* is_before = builder.CreateICmpULE(end, other_begin);
    Value* is_apart = builder.CreateOr(builder.CreateICmpULE(other_end, begin), is_before);
    if (allows_same) {
      Value* address = emit_slot(builder, slots.first);
      is_apart = builder.CreateOr(builder.CreateICmpEQ(emit_slot(builder, slots.second), address), is_apart);
    }
    tests.push_back(is_apart);
  }
  for (const auto& [first, second] : guards.distinct)
    tests.push_back(builder.CreateFreeze(builder.CreateICmpNE(first, second)));
  for (const auto& [slot, bytes] : guards.small) {
    const auto [begin, end] = bounds_of(slot);
    tests.push_back(builder.CreateICmpULE(builder.CreateSub(end, begin), builder.getInt64(bytes)));
  }
  cast<BranchInst>(chooser.getTerminator())->setCondition(builder.CreateAnd(tests));
}

std::string describe_guard(const Facts& assumptions, const MemoryGuards& guards) {
  std::vector<std::string> failures;
  if (!assumptions.empty()) failures.emplace_back("its rows overlap or an index wraps");
  if (!guards.apart.empty() || !guards.distinct.empty()) failures.emplace_back("its arrays overlap");
  if (!guards.small.empty()) failures.emplace_back("its table of counts is large");
  return join(failures, ", or ");
}

}  // namespace vcc::compiler
