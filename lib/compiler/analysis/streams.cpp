#include "compiler/analysis/streams.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <numeric>

#include "compiler/analysis/affine.hpp"
#include "compiler/analysis/alias_scopes.hpp"
#include "compiler/analysis/contraction.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// In bytes.
constexpr std::int64_t largest_cell = 64;
constexpr std::int64_t sector_bytes = 32;

class StreamFinder {
 public:
  StreamFinder(Function& body, unsigned axis)
      : body_(body), axis_(axis), loops_(DominatorTree(body)), addresses_(loops_), always_(body) {}

  std::vector<Stream> find() {
    MapVector<Value*, Stream::Field> all;
    for (Instruction& instruction : instructions(body_)) {
      if (instruction.mayReadOrWriteMemory() && !isa<LifetimeIntrinsic, AssumeInst>(instruction))
        accesses_.push_back(&instruction);
      if (Value* address = getLoadStorePointerOperand(&instruction))
        all.try_emplace(address, address, getLoadStoreType(&instruction))
            .first->second.accesses.push_back(&instruction);
    }
    for (const auto& [address, field] : all)
      if (is_plain(field)) fields_.push_back(field);
    std::vector<Stream> streams;
    for (const Stream::Field& first : fields_) {
      const std::optional<Stream> stream = stream_from(first);
      if (!stream || !can_move(*stream)) continue;
      for (const Stream::Field& field : stream->fields) taken_.insert(field.address);
      streams.push_back(*stream);
    }
    return streams;
  }

 private:
  static bool needs_only_parameters(const Value* value) {
    return none_of(inputs_of(value), [](const Value* input) {
      const auto* instruction = dyn_cast<Instruction>(input);
      return instruction != nullptr && !is_pure(*instruction);
    });
  }

  static bool is_plain(const Stream::Field& field) {
    return is_plain_number(field.type) && needs_only_parameters(field.address) &&
           all_of(field.accesses, [&](const Instruction* access) {
             return !access->isAtomic() && !access->isVolatile() && getLoadStoreType(access) == field.type;
           });
  }

  // The fields that follow this one, up to where the next iteration's begins.
  std::optional<Stream> stream_from(const Stream::Field& first) {
    const std::optional<Polynomial> step = addresses_.step(*first.accesses.front(), *body_.getArg(axis_));
    const std::int64_t size = step ? step->constant().value_or(0) : 0;
    if (size <= 0 || size > largest_cell || taken_.contains(first.address)) return std::nullopt;
    Stream stream{{first}};
    while (stream.size() < size) {
      const auto next = find_if(fields_, [&](const Stream::Field& field) {
        return field.type->getScalarSizeInBits() == first.type->getScalarSizeInBits() &&
               !taken_.contains(field.address) && addresses_.distance(first.address, field.address) == stream.size();
      });
      if (next == fields_.end()) return std::nullopt;
      stream.fields.push_back(*next);
    }
    return stream.size() == size ? std::optional(stream) : std::nullopt;
  }

  // Whether its load can come before the iteration, and its store after. Other iterations do not touch its cell.
  bool can_move(const Stream& stream) {
    const auto is_certain = [&](const Stream::Field& field) {
      return any_of(field.accesses, [&](const Instruction* access) {
        return (isa<StoreInst>(access) || !stream.stores()) && always_.dominates(access->getParent(), &body_.front());
      });
    };
    const SmallVector<Instruction*> own = stream.accesses();
    return all_of(stream.fields, is_certain) && all_of(own, [&](const Instruction* access) {
             return all_of(accesses_, [&](const Instruction* other) {
               if (is_contained(own, other) || are_apart(*other, *access)) return true;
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
  std::vector<Stream::Field> fields_;
  SmallPtrSet<Value*, 16> taken_;
};

}  // namespace

SmallVector<Instruction*> Stream::accesses() const {
  SmallVector<Instruction*> all;
  for (const Field& field : fields) all.append(field.accesses);
  return all;
}

unsigned Stream::vector_bytes(unsigned cells) const { return std::gcd(cells * size(), gpu_vector_bytes); }

bool runs_straight_through(Function& body) { return LoopInfo(DominatorTree(body)).empty() && !can_fail(body); }

std::vector<Stream> find_streams(Function& body, unsigned axis) { return StreamFinder(body, axis).find(); }

std::vector<Stream> find_transposed_streams(Function& body) {
  const LoopInfo no_loops;
  Addresses addresses(no_loops);
  std::vector<Stream> streams = find_streams(body, 1);
  erase_if(streams, [&](const Stream& stream) {
    const std::optional<Polynomial> step = addresses.step(*stream.accesses().front(), *body.getArg(2));
    return !step || std::abs(step->constant().value_or(sector_bytes)) < sector_bytes;
  });
  return streams;
}

bool are_staggered(ArrayRef<Stream> streams, unsigned cells) {
  const LoopInfo no_loops;
  Addresses addresses(no_loops);
  for (const auto& [position, first] : enumerate(streams)) {
    for (const Stream& second : streams.take_front(position)) {
      const auto distance = addresses.distance(second.address(), first.address());
      if (distance && *distance % first.vector_bytes(cells) != 0) return true;
    }
  }
  return false;
}

}  // namespace vcc::compiler
