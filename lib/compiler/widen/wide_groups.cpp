#include "compiler/widen/wide_groups.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include "compiler/widen/shuffles.hpp"
#include "compiler/widen/wide_words.hpp"

namespace vcc::compiler {

using namespace llvm;

void WideGroups::emit(const AccessGroup& group, const Copies& mask) {
  Variance variance = variances_.of(group.leader);
  for (const Neighbour& member : group.members) {
    variance.by_part |= variances_.of(member.access).by_part;
    variance.by_row |= variances_.of(member.access).by_row;
  }
  // Copies that share their cells share all that is made here.
  const Copies first_of = values_.for_copies(variance, [&](unsigned copy) { return builder_.getInt32(copy); });
  SmallVector<Copies> members(group.members.size());
  for (unsigned copy = 0; copy < first_of.size(); ++copy) {
    if (const auto first = static_cast<unsigned>(cast<ConstantInt>(first_of[copy])->getZExtValue()); first != copy) {
      if (!group.loads()) continue;
      for (Copies& copies : members) copies.push_back(copies[first]);
      pieces_[{&group, copy}] = pieces_[{&group, first}];
      continue;
    }
    WideWords cells(builder_, values_, variances_, group, machine_, copy, mask.empty() ? nullptr : mask[copy]);
    if (group.loads()) {
      const Values words = cells.load();
      for (const auto& [member, copies] : zip(group.members, members))
        copies.push_back(member_of_words(group, member, words));
      if (group.in_memory_order) pieces_[{&group, copy}] = cells.load_pieces();
    } else if (group.in_memory_order) {
      std::map<Bundle, Values> done;
      cells.store_pieces(in_memory_order(stored_values(group), *group.leader->getParent(), copy, done));
    } else {
      cells.store(words_of_stores(group, copy));
    }
  }
  if (group.loads())
    for (const auto& [member, copies] : zip(group.members, members)) values_.define(member.access, copies);
}

Value* WideGroups::member_of_words(const AccessGroup& group, const Neighbour& member, const Values& words) {
  Value* word = words[static_cast<std::size_t>(member.offset / group.word)];
  const auto size = static_cast<unsigned>(access_size(*member.access));
  const auto within = static_cast<unsigned>(member.offset % group.word);
  if (size == 4 && group.word == 8 && within % 4 == 0) {
    word = deinterleave(builder_, builder_.CreateBitCast(word, FixedVectorType::get(builder_.getInt32Ty(), 2 * lanes_)),
                        2)[within / 4];
  } else if (size != group.word) {
    word = builder_.CreateTrunc(builder_.CreateLShr(word, std::uint64_t{8} * within),
                                word->getType()->getWithNewBitWidth(8 * size));
  }
  return builder_.CreateBitOrPointerCast(word, values_.vector_type(member.access->getType()));
}

// A word that no member touches is null.
Values WideGroups::words_of_stores(const AccessGroup& group, unsigned copy) {
  Values fields;
  for (const Neighbour& member : group.members) {
    const auto bits = static_cast<unsigned>(8 * access_size(*member.access));
    Value* field = builder_.CreateBitOrPointerCast(values_.vector(member.access->getOperand(0), copy),
                                                   values_.vector_type(builder_.getIntNTy(bits)));
    // A field that is poison must not spoil the others in its word.
    fields.push_back(bits < 8 * group.word ? builder_.CreateFreeze(field) : field);
  }
  Type* type = values_.vector_type(builder_.getIntNTy(8 * group.word));
  if (group.bytes == 8 && group.word == 8 && fields.size() == 2)
    return {builder_.CreateBitCast(interleave(builder_, fields), type)};
  Values words(group.words());
  for (const auto& [member, field] : zip(group.members, fields)) {
    Value*& word = words[static_cast<std::size_t>(member.offset / group.word)];
    Value* placed = builder_.CreateZExt(field, type);
    word = word == nullptr
               ? placed
               : builder_.CreateOr(
                     word, builder_.CreateShl(placed, static_cast<std::uint64_t>(member.offset % group.word * 8)));
  }
  return words;
}

// The bundle's values, interleaved and cut into vectors.
Values WideGroups::in_memory_order(const Bundle& bundle, const BasicBlock& block, unsigned copy,
                                   std::map<Bundle, Values>& done) {
  if (const auto known = done.find(bundle); known != done.end()) return known->second;
  Type* type = values_.vector_type(bundle.front()->getType());
  Values pieces;
  if (const AccessGroup* loads = plan_.group_of(bundle.front());
      is_loaded_by(bundle, loads) && loads->in_memory_order && loads->leader->getParent() == &block) {
    for (Value* piece : pieces_.at({loads, copy})) pieces.push_back(builder_.CreateBitOrPointerCast(piece, type));
  } else if (is_one_operation(bundle, block, variances_)) {
    SmallVector<Values, 3> operands;
    for (const Bundle& each : operands_of(bundle)) operands.push_back(in_memory_order(each, block, copy, done));
    for (std::size_t piece = 0; piece < bundle.size(); ++piece)
      pieces.push_back(emit_like(
          bundle, type, to_vector(map_range(operands, [&](const Values& operand) { return operand[piece]; }))));
  } else {
    Value* all = concatenateVectors(
        builder_, to_vector(map_range(bundle, [&](Value* value) { return values_.vector(value, copy); })));
    const SmallVector<int, 16> order = createInterleaveMask(lanes_, static_cast<unsigned>(bundle.size()));
    for (std::size_t piece = 0; piece < bundle.size(); ++piece)
      pieces.push_back(builder_.CreateShuffleVector(all, ArrayRef(order).slice(piece * lanes_, lanes_)));
  }
  return done[bundle] = pieces;
}

// It makes only those promises that all the bundle's instructions make.
Value* WideGroups::emit_like(const Bundle& bundle, Type* type, ArrayRef<Value*> operands) {
  auto* first = cast<Instruction>(bundle.front());
  Value* wide = nullptr;
  if (auto* call = dyn_cast<CallInst>(first)) {
    wide = builder_.CreateIntrinsic(type, call->getIntrinsicID(), operands, isa<FPMathOperator>(call) ? call : nullptr);
  } else {
    Instruction* copy = first->clone();
    copy->dropUnknownNonDebugMetadata();
    for (const auto& [use, operand] : zip(copy->operands(), operands)) use.set(operand);
    copy->mutateType(type);
    wide = builder_.Insert(copy);
  }
  for (const Value* other : bundle)
    if (auto* instruction = dyn_cast<Instruction>(wide)) instruction->andIRFlags(other);
  return wide;
}

}  // namespace vcc::compiler
