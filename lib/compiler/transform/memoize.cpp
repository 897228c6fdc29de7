#include "compiler/transform/memoize.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/analysis/affine.hpp"
#include "compiler/analysis/alias_scopes.hpp"
#include "compiler/ir/analyses.hpp"
#include "compiler/ir/builder.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr std::size_t most_kept_loads = 4;

bool is_strided(const LoadInst& load, const Argument& index, Addresses& addresses) {
  const std::optional<Polynomial> step = addresses.step(load, index);
  const std::optional<std::int64_t> bytes = step ? step->constant() : std::nullopt;
  return !bytes || AbsoluteValue(*bytes) > access_size(load);
}

// The address must depend on the inner loop's trip alone, and nothing may change the cells meanwhile.
bool is_repeated(const LoadInst& load, const Loop* inner, Addresses& addresses) {
  if (inner == nullptr || inner->isOutermost() || inner->getLoopPredecessor() == nullptr || !load.isSimple())
    return false;
  const Loop* outermost = inner->getOutermostLoop();
  if (!addresses.repeats(load, *inner, *outermost)) return false;
  for (const BasicBlock* block : outermost->blocks())
    for (const Instruction& other : *block)
      if (other.mayWriteToMemory() && !are_apart(other, load)) return false;
  return true;
}

void memoize(LoadInst& load, Value* trip, std::uint64_t bytes) {
  Type* type = load.getType();
  const std::uint64_t capacity = bytes / load.getDataLayout().getTypeAllocSize(type);
  BasicBlock& start = load.getFunction()->getEntryBlock();
  Builder builder(&start, start.getFirstNonPHIOrDbgOrAlloca());
  Value* kept = emit_local(builder, ArrayType::get(type, capacity));
  Value* filled = emit_local(builder, builder.getInt64Ty());
  builder.CreateStore(builder.getInt64(0), filled);

  builder.SetInsertPoint(&load);
  Value* cell = builder.CreateGEP(type, kept, trip);
  Value* count = builder.CreateLoad(builder.getInt64Ty(), filled);
  Instruction* hit = nullptr;
  Instruction* miss = nullptr;
  SplitBlockAndInsertIfThenElse(builder.CreateICmpULT(trip, count), load.getIterator(), &hit, &miss,
                                MDBuilder(load.getContext()).createLikelyBranchWeights());
  PHINode* value = PHINode::Create(type, 2, "", load.getIterator());
  load.replaceAllUsesWith(value);
  value->addIncoming(Builder(hit).CreateLoad(type, cell), hit->getParent());
  value->addIncoming(&load, miss->getParent());
  load.moveBefore(miss->getIterator());

  builder.SetInsertPoint(miss);
  Value* is_next =
      builder.CreateAnd(builder.CreateICmpEQ(trip, count), builder.CreateICmpULT(trip, builder.getInt64(capacity)));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(is_next, miss->getIterator(), false));
  builder.CreateStore(&load, cell);
  builder.CreateStore(builder.CreateAdd(count, builder.getInt64(1)), filled);
}

}  // namespace

bool memoize_strided_loads(Function& body, unsigned axis, std::uint64_t kept_bytes) {
  SmallVector<std::pair<LoadInst*, Value*>> loads;
  const LoopInfo loops{DominatorTree(body)};
  // Each outermost loop must run at most once.
  if (has_other_cycles(body, loops)) return false;
  Addresses addresses(loops);
  for (Instruction& instruction : instructions(body)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    const Loop* loop = loops.getLoopFor(instruction.getParent());
    if (load != nullptr && loads.size() < most_kept_loads && is_repeated(*load, loop, addresses) &&
        is_strided(*load, *body.getArg(axis), addresses))
      loads.emplace_back(load, count_trips(*loop->getHeader(), *loop->getLoopPredecessor()));
  }
  for (const auto& [load, trip] : loads) memoize(*load, trip, kept_bytes / loads.size());
  return !loads.empty();
}

}  // namespace vcc::compiler
