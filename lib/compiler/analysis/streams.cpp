#include "compiler/analysis/streams.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/affine.hpp"
#include "compiler/analysis/alias_scopes.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

class StreamFinder {
 public:
  StreamFinder(Function& body, unsigned axis)
      : body_(body), axis_(axis), loops_(DominatorTree(body)), addresses_(loops_), always_(body) {}

  std::vector<Stream> find() {
    MapVector<Value*, Stream> all;
    for (Instruction& instruction : instructions(body_)) {
      if (instruction.mayReadOrWriteMemory() && !isa<LifetimeIntrinsic, AssumeInst>(instruction))
        accesses_.push_back(&instruction);
      if (Value* address = getLoadStorePointerOperand(&instruction))
        all.try_emplace(address, address, getLoadStoreType(&instruction))
            .first->second.accesses.push_back(&instruction);
    }
    std::vector<Stream> streams;
    for (const auto& [address, stream] : all)
      if (is_consecutive(stream) && can_move(stream)) streams.push_back(stream);
    return streams;
  }

 private:
  static bool needs_only_parameters(const Value* value) {
    return none_of(inputs_of(value), [](const Value* input) {
      const auto* instruction = dyn_cast<Instruction>(input);
      return instruction != nullptr && !is_pure(*instruction);
    });
  }

  bool is_consecutive(const Stream& stream) {
    const auto is_plain = [&](const Instruction* access) {
      return !access->isAtomic() && !access->isVolatile() && getLoadStoreType(access) == stream.type;
    };
    const bool is_number = stream.type->isFloatTy() || stream.type->isDoubleTy() ||
                           is_contained({8U, 16U, 32U, 64U}, stream.type->getScalarSizeInBits());
    return is_number && !stream.type->isVectorTy() && all_of(stream.accesses, is_plain) &&
           addresses_.is_consecutive(*stream.accesses.front(), *body_.getArg(axis_)) &&
           needs_only_parameters(stream.address);
  }

  // Whether its load can come before the iteration, and its store after. Other iterations do not touch its cell.
  bool can_move(const Stream& stream) {
    const bool is_certain = any_of(stream.accesses, [&](const Instruction* access) {
      return (isa<StoreInst>(access) || !stream.stores()) && always_.dominates(access->getParent(), &body_.front());
    });
    return is_certain && all_of(stream.accesses, [&](const Instruction* access) {
             return all_of(accesses_, [&](const Instruction* other) {
               if (is_contained(stream.accesses, other) || are_apart(*other, *access)) return true;
               if (isa<StoreInst>(access)) return !isPotentiallyReachable(access, other);
               return !other->mayWriteToMemory() || !isPotentiallyReachable(other, access);
             });
           });
  }

  Function& body_;
  unsigned axis_;
  LoopInfo loops_;
  Addresses addresses_;
  PostDominatorTree always_;
  SmallVector<Instruction*> accesses_;
};

}  // namespace

bool runs_straight_through(Function& body) { return LoopInfo(DominatorTree(body)).empty() && !can_fail(body); }

std::vector<Stream> find_streams(Function& body, unsigned axis) { return StreamFinder(body, axis).find(); }

bool are_staggered(ArrayRef<Stream> streams, unsigned cells) {
  const LoopInfo no_loops;
  Addresses addresses(no_loops);
  for (const auto& [position, first] : enumerate(streams)) {
    for (const Stream& second : streams.take_front(position)) {
      const auto distance = addresses.distance(second.address, first.address);
      if (distance && *distance % (cells * first.size()) != 0) return true;
    }
  }
  return false;
}

}  // namespace vcc::compiler
