#include "compiler/gpu/rows.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/gpu/failures.hpp"
#include "compiler/ir/hoist.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

class RowWalker {
 public:
  RowWalker(Function& body, const Schedule& schedule, ArrayRef<std::size_t> kept)
      : body_(body),
        schedule_(schedule),
        kept_(kept),
        streams_(schedule.vectors ? find_streams(body, schedule.axis) : std::vector<Stream>()),
        on_cells_(with_cells_given(body, streams_)),
        builder_(body.getContext()) {}

  Function* write() && {
    SmallVector<Type*> parameters(2, builder_.getInt64Ty());
    append_range(parameters, body_.getFunctionType()->params());
    parameters.append(2 * kept_.size(), builder_.getPtrTy());
    Function* walker = start_function(builder_, *body_.getParent(), "row", builder_.getInt1Ty(), parameters);
    const Values all = parameters_of(*walker, 2);
    arguments_.assign(all.begin(), all.begin() + body_.arg_size());
    kept_places_.assign(all.begin() + body_.arg_size(), all.end());
    walk(walker->getArg(0), walker->getArg(1));
    builder_.CreateRet(builder_.getFalse());
    keep_loops_rolled(*walker);
    inline_calls(*walker);
    return_on_failure(*walker);
    return walker;
  }

 private:
  // The iterations from `index` on, and where each stream's cells lie meanwhile.
  struct Group {
    Value* index;
    Values cells;
  };

  Value* number(std::uint64_t value) { return builder_.getInt64(value); }

  Values at(Value* index) const {
    Values own = arguments_;
    own[schedule_.axis] = index;
    return own;
  }

  Value* address_of(const Stream& stream, Value* index) { return Hoister(builder_, at(index)).hoist(stream.address()); }
  unsigned numbers_in_group(const Stream& stream) const { return schedule_.cells * stream.fields.size(); }

  Value* is_aligned() {
    Value* excess = number(0);
    for (const Stream& stream : streams_) {
      Value* address = builder_.CreatePtrToInt(address_of(stream, number(0)), builder_.getInt64Ty());
      excess = builder_.CreateOr(builder_.CreateAnd(address, stream.vector_bytes(schedule_.cells) - 1), excess);
    }
    return builder_.CreateIsNull(excess);
  }

  // Gives each vector's type, its address in memory, and the places of its numbers among the group's cells.
  void for_each_vector(const Group& group, std::size_t position,
                       function_ref<void(FixedVectorType*, Value* address, ArrayRef<Value*> places)> visit) {
    const Stream& stream = streams_[position];
    const unsigned length = stream.vector_bytes(schedule_.cells) / stream.field_size();
    Value* start = address_of(stream, group.index);
    for (unsigned first = 0; first < numbers_in_group(stream); first += length) {
      Values places;
      for (unsigned each = first; each < first + length; ++each)
        places.push_back(builder_.CreateConstGEP1_32(stream.type(), group.cells[position], each));
      visit(FixedVectorType::get(stream.type(), length), builder_.CreateConstGEP1_32(stream.type(), start, first),
            places);
    }
  }

  void load(const Group& group, std::size_t position) {
    const Stream& stream = streams_[position];
    if (!stream.loads()) return;
    for_each_vector(group, position, [&](FixedVectorType* type, Value* address, ArrayRef<Value*> places) {
      LoadInst* vector = builder_.CreateAlignedLoad(type, address, Align(stream.vector_bytes(schedule_.cells)));
      if (!stream.stores()) vector->copyMetadata(*stream.accesses().front(), LLVMContext::MD_invariant_load);
      for (const auto& [lane, place] : enumerate(places))
        builder_.CreateStore(builder_.CreateExtractElement(vector, lane), place);
    });
  }

  void run_and_store(const Group& group) {
    for (unsigned cell = 0; cell < schedule_.cells; ++cell) {
      Values own = at(builder_.CreateNSWAdd(group.index, number(cell)));
      for (const auto& [stream, cells] : zip(streams_, group.cells))
        own.push_back(builder_.CreatePtrAdd(cells, number(std::uint64_t{cell} * stream.size())));
      builder_.CreateCall(on_cells_, own);
    }
    for (const auto& [position, stream] : enumerate(streams_)) {
      if (!stream.stores()) continue;
      for_each_vector(group, position, [&](FixedVectorType* type, Value* address, ArrayRef<Value*> places) {
        Value* vector = PoisonValue::get(type);
        for (const auto& [lane, place] : enumerate(places))
          vector = builder_.CreateInsertElement(vector, builder_.CreateLoad(stream.type(), place), lane);
        builder_.CreateAlignedStore(vector, address, Align(stream.vector_bytes(schedule_.cells)));
      });
    }
  }

  SmallVector<Group> groups_from(Value* index, Value* step, unsigned count) {
    SmallVector<Group> groups;
    for (unsigned turn = 0; turn < count; ++turn) {
      Group& group =
          groups.emplace_back(Group{builder_.CreateNSWAdd(index, builder_.CreateNSWMul(step, number(turn))), {}});
      for (const Stream& stream : streams_)
        group.cells.push_back(emit_local(builder_, ArrayType::get(stream.type(), numbers_in_group(stream))));
    }
    return groups;
  }

  // All their loads are under way before the first is needed.
  void run_groups(Value* index, Value* step, unsigned count) {
    const SmallVector<Group> groups = groups_from(index, step, count);
    for (const Group& group : groups)
      for (std::size_t position = 0; position < streams_.size(); ++position) load(group, position);
    for (const Group& group : groups) run_and_store(group);
  }

  void run_kept_groups(Value* index, Value* step, Value* end) {
    SmallVector<Group> groups = groups_from(index, step, kept_groups);
    Values is_missing(streams_.size(), builder_.getTrue());
    for (const auto& [row, position] : enumerate(kept_)) {
      const Stream& stream = streams_[position];
      for (const auto& [turn, group] : enumerate(groups))
        group.cells[position] =
            builder_.CreateConstGEP1_64(stream.type(), kept_places_[2 * row], turn * numbers_in_group(stream));
      is_missing[position] = builder_.CreateNot(builder_.CreateLoad(builder_.getInt1Ty(), kept_places_[2 * row + 1]));
    }
    const auto where_inside = [&](function_ref<void(const Group&)> visit) {
      for (const Group& group : groups)
        emit_if(builder_, builder_.CreateICmpSLT(group.index, end), [&] { visit(group); });
    };
    for (std::size_t position = 0; position < streams_.size(); ++position)
      emit_if(builder_, is_missing[position],
              [&] { where_inside([&](const Group& group) { load(group, position); }); });
    where_inside([&](const Group& group) { run_and_store(group); });
  }

  void walk(Value* lane, Value* lanes) {
    Value* length = arguments_[schedule_.axis];
    Value* cells = number(schedule_.cells);
    Value* has_vectors = is_aligned();
    Value* whole = builder_.CreateSelect(has_vectors, builder_.CreateAnd(length, builder_.CreateNeg(cells)), number(0));
    Value* first = builder_.CreateNSWMul(lane, cells);
    Value* step = builder_.CreateNSWMul(lanes, cells);
    const auto steps = [&](unsigned count) { return builder_.CreateNSWMul(step, number(count)); };

    if (!kept_.empty()) {
      run_kept_groups(first, step, whole);
      for (std::size_t row = 0; row < kept_.size(); ++row) builder_.CreateStore(has_vectors, kept_places_[2 * row + 1]);
      first = builder_.CreateNSWAdd(first, steps(kept_groups));
    }
    if (const unsigned unroll = schedule_.unroll; unroll > 1)
      first = emit_for(builder_, first, builder_.CreateNSWSub(whole, steps(unroll - 1)), steps(unroll),
                       [&](Value* index) { run_groups(index, step, unroll); });
    if (schedule_.spread) {
      emit_if(builder_, builder_.CreateICmpSLT(first, whole), [&] { run_groups(first, step, 1); });
    } else {
      emit_for(builder_, first, whole, step, [&](Value* index) { run_groups(index, step, 1); });
    }
    if (schedule_.cells == 1 && streams_.empty()) return;

    Value* end = length;
    if (schedule_.spread) {
      lanes = builder_.CreateUDiv(builder_.CreateNSWAdd(length, number(schedule_.cells - 1)), cells);
      end = builder_.CreateSelect(builder_.CreateICmpSLT(lane, lanes), length, number(0));
    }
    emit_for(builder_, builder_.CreateNSWAdd(whole, lane), end, lanes,
             [&](Value* index) { builder_.CreateCall(&body_, at(index)); });
  }

  Function& body_;
  const Schedule& schedule_;
  ArrayRef<std::size_t> kept_;
  std::vector<Stream> streams_;
  Function* on_cells_;
  Builder builder_;
  Values arguments_;
  Values kept_places_;
};

}  // namespace

Function* with_cells_given(Function& body, ArrayRef<Stream> streams) {
  if (streams.empty()) return &body;
  SmallVector<Type*> parameters(body.getFunctionType()->params());
  parameters.append(streams.size(), PointerType::getUnqual(body.getContext()));
  ValueToValueMapTy map;
  Function* copy = copy_with_parameters(body, parameters, map);
  for (const auto& [position, stream] : enumerate(streams)) {
    for (const auto& [number, field] : enumerate(stream.fields)) {
      for (const Instruction* original : field.accesses) {
        auto* access = cast<Instruction>(map[original]);
        access->setOperand(
            isa<StoreInst>(access) ? 1 : 0,
            Builder(access).CreateConstGEP1_64(field.type, copy->getArg(body.arg_size() + position), number));
        access->dropUnknownNonDebugMetadata();
        setLoadStoreAlignment(access, Align(stream.field_size()));
      }
    }
  }
  return copy;
}

Function* walk_rows(Function& body, const Schedule& schedule, ArrayRef<std::size_t> kept) {
  return RowWalker(body, schedule, kept).write();
}

}  // namespace vcc::compiler::gpu
