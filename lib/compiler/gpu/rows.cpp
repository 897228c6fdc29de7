#include "compiler/gpu/rows.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/analysis/streams.hpp"
#include "compiler/gpu/failures.hpp"
#include "compiler/ir/hoist.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

class VectorGroup {
 public:
  VectorGroup(Function& body, const Schedule& schedule) : body_(body), axis_(schedule.axis), cells_(schedule.cells) {
    if (schedule.vectors) streams_ = find_streams(body, axis_);
  }

  Value* is_aligned(Builder& builder, ArrayRef<Value*> arguments) const {
    Hoister hoister(builder, arguments);
    Value* excess = builder.getInt64(0);
    for (const Stream& stream : streams_) {
      Value* address = builder.CreatePtrToInt(hoister.hoist(stream.address), builder.getInt64Ty());
      excess = builder.CreateOr(builder.CreateAnd(address, alignment(stream).value() - 1), excess);
    }
    return builder.CreateIsNull(excess);
  }

  // Runs the group's iterations, from the one that `arguments` name.
  void emit(Builder& builder, ArrayRef<Value*> arguments) const {
    Hoister hoister(builder, arguments);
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
  unsigned cells_;
  std::vector<Stream> streams_;
};

}  // namespace

Function* walk_rows(Function& body, const Schedule& schedule) {
  const bool is_spread = schedule.spread;
  Builder builder(body.getContext());
  SmallVector<Type*> parameters(2, builder.getInt64Ty());
  append_range(parameters, body.getFunctionType()->params());
  Function* walker = start_function(builder, *body.getParent(), "row", builder.getInt1Ty(), parameters);
  Value* lane = walker->getArg(0);
  Value* lanes = walker->getArg(1);
  SmallVector<Value*> arguments = parameters_of(*walker, 2);
  Value* length = arguments[schedule.axis];
  const auto at = [&](Value* index) -> ArrayRef<Value*> {
    arguments[schedule.axis] = index;
    return arguments;
  };

  const auto for_share = [&](Value* first, Value* end, Value* step, function_ref<void(Value*)> visit) {
    if (is_spread) return emit_if(builder, builder.CreateICmpSLT(first, end), [&] { visit(first); });
    emit_for(builder, first, end, step, visit);
  };
  const auto run_one = [&](Value* index) { builder.CreateCall(&body, at(index)); };

  if (schedule.cells > 1) {
    const VectorGroup group(body, schedule);
    Value* cells = builder.getInt64(schedule.cells);
    Value* is_aligned = group.is_aligned(builder, at(builder.getInt64(0)));
    Value* whole =
        builder.CreateSelect(is_aligned, builder.CreateAnd(length, builder.CreateNeg(cells)), builder.getInt64(0));
    Value* first = builder.CreateNSWMul(lane, cells);
    for_share(first, whole, builder.CreateNSWMul(lanes, cells), [&](Value* index) { group.emit(builder, at(index)); });
    Value* end = length;
    if (is_spread) {
      lanes = builder.CreateUDiv(builder.CreateNSWAdd(length, builder.getInt64(schedule.cells - 1)), cells);
      end = builder.CreateSelect(builder.CreateICmpSLT(lane, lanes), length, builder.getInt64(0));
    }
    emit_for(builder, builder.CreateNSWAdd(whole, lane), end, lanes, run_one);
  } else {
    for_share(lane, length, lanes, run_one);
  }
  builder.CreateRet(builder.getFalse());
  keep_loops_rolled(*walker);
  inline_calls(*walker);
  return_on_failure(*walker);
  return walker;
}

}  // namespace vcc::compiler::gpu
