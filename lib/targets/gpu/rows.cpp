#include "targets/gpu/rows.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "passes/alias_scopes.hpp"
#include "passes/lanes/hoist.hpp"
#include "passes/sizes.hpp"
#include "targets/gpu/addresses.hpp"
#include "targets/gpu/failures.hpp"

namespace vcc::targets::gpu {

using namespace llvm;
using namespace passes;

namespace {

constexpr unsigned last_axis = region_axes - 1;
constexpr std::int64_t vector_bytes = 16;
constexpr unsigned most_instructions = 1200;  // of all the copies of the body
constexpr unsigned column_cells = 4;
constexpr std::size_t most_streams = 12;

// The accesses to one address, which moves one cell from each iteration to the next.
struct Stream {
  Value* address;
  Type* type;
  SmallVector<Instruction*> accesses;

  bool loads() const { return any_of(accesses, IsaPred<LoadInst>); }
  bool stores() const { return any_of(accesses, IsaPred<StoreInst>); }
  std::int64_t size() const { return static_cast<std::int64_t>(passes::access_size(*accesses.front())); }
};

class StreamFinder {
 public:
  StreamFinder(Function& body, unsigned axis) : body_(body), axis_(axis), analyses_(body), always_(body) {}

  // Threads would wait for the longest of several loops in turn.
  bool can_group() const { return analyses_.loops.empty() && !can_fail(body_); }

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
    if (streams.size() > most_streams) return {};
    return streams;
  }

  // Whether two of them can never be aligned at once, as the neighbours in a stencil cannot.
  bool are_staggered(ArrayRef<Stream> streams, unsigned cells) {
    ScalarEvolution& evolution = analyses_.evolution;
    for (const auto& [position, first] : enumerate(streams)) {
      for (const Stream& second : streams.take_front(position)) {
        const auto distance =
            evolution.computeConstantDifference(evolution.getSCEV(first.address), evolution.getSCEV(second.address));
        if (distance && distance->srem(cells * first.size()) != 0) return true;
      }
    }
    return false;
  }

 private:
  static bool is_pure(const Value* value) {
    const auto* instruction = dyn_cast<Instruction>(value);
    return instruction == nullptr ||
           (!isa<PHINode, AllocaInst>(instruction) && !instruction->mayReadOrWriteMemory() &&
            isSafeToSpeculativelyExecute(instruction) && all_of(instruction->operand_values(), is_pure));
  }

  bool is_consecutive(const Stream& stream) {
    const auto is_plain = [&](const Instruction* access) {
      return !access->isAtomic() && !access->isVolatile() && getLoadStoreType(access) == stream.type;
    };
    const bool is_number = stream.type->isFloatTy() || stream.type->isDoubleTy() ||
                           is_contained({8U, 16U, 32U, 64U}, stream.type->getScalarSizeInBits());
    return is_number && !stream.type->isVectorTy() && all_of(stream.accesses, is_plain) &&
           stride_along(analyses_, stream.address, *body_.getArg(axis_)) == stream.size() && is_pure(stream.address);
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
  Analyses analyses_;
  PostDominatorTree always_;
  SmallVector<Instruction*> accesses_;
};

class VectorGroup {
 public:
  VectorGroup(Function& body, unsigned axis) : body_(body), axis_(axis) {
    StreamFinder finder(body, axis);
    if (!finder.can_group()) return;
    streams_ = finder.find();
    if (!streams_.empty())
      cells_ = static_cast<unsigned>(vector_bytes / std::ranges::max(streams_, {}, &Stream::size).size());
    if (finder.are_staggered(streams_, cells_)) streams_.clear();
    if (streams_.empty()) cells_ = axis == last_axis ? 1 : column_cells;
    while (cells_ > 1 && cells_ * body.getInstructionCount() > most_instructions) cells_ /= 2;
  }

  unsigned axis() const { return axis_; }
  unsigned cells() const { return cells_; }

  Value* is_aligned(Builder& builder, ArrayRef<Value*> arguments) const {
    lanes::Hoister hoister(builder, arguments);
    Value* excess = builder.getInt64(0);
    for (const Stream& stream : streams_) {
      Value* address = builder.CreatePtrToInt(hoister.hoist(stream.address), builder.getInt64Ty());
      excess = builder.CreateOr(builder.CreateAnd(address, alignment(stream).value() - 1), excess);
    }
    return builder.CreateIsNull(excess);
  }

  // Runs `cells()` iterations, from the one that `arguments` name.
  void emit(Builder& builder, ArrayRef<Value*> arguments) const {
    lanes::Hoister hoister(builder, arguments);
    std::vector<SmallVector<Value*>> cells(streams_.size());
    for (const auto& [stream, locals] : zip(streams_, cells)) {
      Instruction* vector = nullptr;
      if (stream.loads()) {
        vector = builder.CreateAlignedLoad(vector_type(stream), hoister.hoist(stream.address), alignment(stream));
        vector->copyMetadata(*stream.accesses.front(), LLVMContext::MD_invariant_load);
      }
      for (unsigned cell = 0; cell < cells_; ++cell) {
        locals.push_back(emit_local(builder, stream.type));
        if (vector != nullptr) builder.CreateStore(builder.CreateExtractElement(vector, cell), locals.back());
      }
    }

    Function* on_cells = body_on_cells();
    for (unsigned cell = 0; cell < cells_; ++cell) {
      SmallVector<Value*> own(arguments);
      own[axis_] = builder.CreateNSWAdd(own[axis_], builder.getInt64(cell));
      for (const auto& locals : cells) own.push_back(locals[cell]);
      builder.CreateCall(on_cells, own);
    }

    for (const auto& [stream, locals] : zip(streams_, cells)) {
      if (!stream.stores()) continue;
      Value* vector = PoisonValue::get(vector_type(stream));
      for (const auto& [cell, local] : enumerate(locals))
        vector = builder.CreateInsertElement(vector, builder.CreateLoad(stream.type, local), cell);
      builder.CreateAlignedStore(vector, hoister.hoist(stream.address), alignment(stream));
    }
  }

 private:
  Type* vector_type(const Stream& stream) const { return FixedVectorType::get(stream.type, cells_); }
  Align alignment(const Stream& stream) const { return Align(cells_ * static_cast<std::uint64_t>(stream.size())); }

  // The body, with one more parameter for each stream, which takes the place of its address.
  Function* body_on_cells() const {
    SmallVector<Type*> parameters(body_.getFunctionType()->params());
    parameters.append(streams_.size(), PointerType::getUnqual(body_.getContext()));
    ValueToValueMapTy map;
    Function* copy = copy_with_parameters(body_, parameters, map);
    for (const auto& [position, stream] : enumerate(streams_)) {
      for (const Instruction* original : stream.accesses) {
        auto* access = cast<Instruction>(map[original]);
        access->setOperand(isa<StoreInst>(access) ? 1 : 0, copy->getArg(body_.arg_size() + position));
        access->dropUnknownNonDebugMetadata();
        setLoadStoreAlignment(access, Align(static_cast<std::uint64_t>(stream.size())));
      }
    }
    return copy;
  }

  Function& body_;
  unsigned axis_;
  std::vector<Stream> streams_;
  unsigned cells_ = 1;
};

}  // namespace

RowWalker walk_rows(Function& body, Grouping grouping, bool is_spread) {
  std::optional<VectorGroup> group;
  if (grouping != Grouping::None && group.emplace(body, last_axis).cells() == 1 &&
      grouping == Grouping::VectorsOrColumns)
    group.emplace(body, last_axis - 1);
  if (group && group->cells() == 1) group.reset();

  Builder builder(body.getContext());
  SmallVector<Type*> parameters(2, builder.getInt64Ty());
  append_range(parameters, body.getFunctionType()->params());
  const RowWalker walker{start_function(builder, *body.getParent(), "row", builder.getInt1Ty(), parameters),
                         group ? group->axis() : last_axis, group ? group->cells() : 1};
  Value* lane = walker.function->getArg(0);
  Value* lanes = walker.function->getArg(1);
  SmallVector<Value*> arguments = parameters_of(*walker.function, 2);
  Value* length = arguments[walker.axis];
  const auto at = [&](Value* index) -> ArrayRef<Value*> {
    arguments[walker.axis] = index;
    return arguments;
  };

  const auto for_share = [&](Value* first, Value* end, Value* step, function_ref<void(Value*)> visit) {
    if (is_spread) return emit_if(builder, builder.CreateICmpSLT(first, end), [&] { visit(first); });
    emit_for(builder, first, end, step, visit);
  };
  const auto run_one = [&](Value* index) { builder.CreateCall(&body, at(index)); };

  if (group) {
    Value* cells = builder.getInt64(walker.cells);
    Value* is_aligned = group->is_aligned(builder, at(builder.getInt64(0)));
    Value* whole =
        builder.CreateSelect(is_aligned, builder.CreateAnd(length, builder.CreateNeg(cells)), builder.getInt64(0));
    Value* first = builder.CreateNSWMul(lane, cells);
    for_share(first, whole, builder.CreateNSWMul(lanes, cells), [&](Value* index) { group->emit(builder, at(index)); });
    Value* end = length;
    if (is_spread) {
      lanes = builder.CreateUDiv(builder.CreateNSWAdd(length, builder.getInt64(walker.cells - 1)), cells);
      end = builder.CreateSelect(builder.CreateICmpSLT(lane, lanes), length, builder.getInt64(0));
    }
    emit_for(builder, builder.CreateNSWAdd(whole, lane), end, lanes, run_one);
  } else {
    for_share(lane, length, lanes, run_one);
  }
  builder.CreateRet(builder.getFalse());
  keep_loops_rolled(*walker.function);
  inline_calls(*walker.function);
  return_on_failure(*walker.function);
  return walker;
}

}  // namespace vcc::targets::gpu
