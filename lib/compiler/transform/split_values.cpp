#include "compiler/transform/split_values.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include <numeric>

#include "compiler/ir/builder.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

constexpr std::uint64_t most_members = 16;
constexpr unsigned word_bits = 32;

// Loads come before stores, so the two sides may overlap.
Value* copy_by_members(Builder& builder, Instruction& instruction) {
  auto* operation = dyn_cast<MemIntrinsic>(&instruction);
  const auto* length = operation != nullptr ? dyn_cast<ConstantInt>(operation->getLength()) : nullptr;
  if (length == nullptr || length->isZero() || operation->isVolatile()) return nullptr;
  const std::uint64_t bytes = length->getZExtValue();
  const std::uint64_t size = std::gcd(
      bytes, std::max<std::uint64_t>(std::min<std::uint64_t>(operation->getDestAlign().valueOrOne().value(), 8), 4));
  if (bytes / size > most_members) return nullptr;
  auto* type =
      FixedVectorType::get(builder.getIntNTy(static_cast<unsigned>(8 * size)), static_cast<unsigned>(bytes / size));
  const auto* copy = dyn_cast<MemTransferInst>(operation);
  Value* value = copy != nullptr
                     ? builder.CreateAlignedLoad(type, copy->getRawSource(), copy->getSourceAlign().valueOrOne())
                     : builder.CreateBitCast(
                           builder.CreateVectorSplat(static_cast<unsigned>(bytes), operation->getArgOperand(1)), type);
  return builder.CreateAlignedStore(value, operation->getRawDest(), operation->getDestAlign().valueOrOne());
}

// LLVM's scalarizer leaves a cast between a vector and a number as it is.
Value* cast_by_members(Builder& builder, Instruction& cast) {
  if (!isa<BitCastInst>(cast)) return nullptr;
  Value* source = cast.getOperand(0);
  auto* from = dyn_cast<FixedVectorType>(source->getType());
  auto* to = dyn_cast<FixedVectorType>(cast.getType());
  if ((from == nullptr) == (to == nullptr)) return nullptr;
  const FixedVectorType* vector = from != nullptr ? from : to;
  const unsigned bits = vector->getScalarSizeInBits();
  Type* member = builder.getIntNTy(bits);
  Type* whole = builder.getIntNTy(bits * vector->getNumElements());
  Value* result = Constant::getNullValue(from != nullptr ? whole : to);
  for (unsigned position = 0; position < vector->getNumElements(); ++position) {
    const std::uint64_t shift = std::uint64_t{position} * bits;
    if (from != nullptr) {
      Value* part = builder.CreateBitCast(builder.CreateExtractElement(source, position), member);
      result = builder.CreateOr(result, builder.CreateShl(builder.CreateZExt(part, whole), shift));
    } else {
      Value* part = builder.CreateTrunc(builder.CreateLShr(builder.CreateBitCast(source, whole), shift), member);
      result = builder.CreateInsertElement(result, builder.CreateBitCast(part, to->getElementType()), position);
    }
  }
  return builder.CreateBitCast(result, cast.getType());
}

bool is_word_boundary(const APInt& shift) { return shift.urem(word_bits) == 0; }

bool joins_words(const Value* value) {
  const APInt* constant = nullptr;
  return (match(value, m_c_Or(m_Shl(m_Value(), m_APInt(constant)), m_Value())) && is_word_boundary(*constant)) ||
         (match(value, m_c_Or(m_And(m_Value(), m_APInt(constant)), m_Value())) && constant->countr_zero() == word_bits);
}

// The integers that pass through the same phis and selects are packed if they are only ever used a word at a time.
bool is_packed(const Instruction& start) {
  SmallSetVector<const Value*, 8> web;
  web.insert(&start);
  bool uses_high_word = false;
  for (std::size_t next = 0; next < web.size(); ++next) {
    for (const User* user : web[next]->users()) {
      const APInt* constant = nullptr;
      if (isa<PHINode, SelectInst, FreezeInst>(user)) {
        web.insert(user);
      } else if ((match(user, m_Shr(m_Value(), m_APInt(constant))) && constant->uge(word_bits)) ||
                 (match(user, m_And(m_Value(), m_APInt(constant))) && constant->countr_zero() >= word_bits)) {
        uses_high_word = true;
      } else if (!isa<TruncInst, StoreInst>(user) && !joins_words(user) &&
                 !match(user, m_Shl(m_Value(), m_SpecificInt(word_bits))) &&
                 !(match(user, m_And(m_Value(), m_APInt(constant))) && constant->isIntN(word_bits))) {
        return false;
      }
    }
  }
  return uses_high_word ||
         any_of(web, [](const Value* member) { return any_of(cast<User>(member)->operands(), joins_words); });
}

// The vector of words that the value is to become, or null.
FixedVectorType* words_of(const Instruction& instruction) {
  if (!isa<PHINode, SelectInst, LoadInst, StoreInst>(instruction) || instruction.isAtomic() || instruction.isVolatile())
    return nullptr;
  const Value* value = isa<StoreInst>(instruction) ? instruction.getOperand(0) : &instruction;
  const unsigned bits = value->getType()->isIntegerTy() ? value->getType()->getIntegerBitWidth() : 0;
  if (bits == 0 || bits % 8 != 0 || bits > most_members * word_bits) return nullptr;
  const auto* source = dyn_cast<Instruction>(value);
  const bool has_words =
      bits > word_bits &&
      (joins_words(value) || (isa_and_present<PHINode, SelectInst, LoadInst>(source) && is_packed(*source)));
  if (has_single_bit(bits) && !has_words) return nullptr;
  const unsigned member = std::gcd(bits, word_bits);
  return FixedVectorType::get(IntegerType::get(value->getContext(), member), bits / member);
}

void retype(Instruction& instruction, Type* type) {
  auto* phi = dyn_cast<PHINode>(&instruction);
  Type* integer = isa<StoreInst>(instruction) ? instruction.getOperand(0)->getType() : instruction.getType();
  if (!isa<StoreInst>(instruction)) {
    auto* whole = new BitCastInst(PoisonValue::get(type), integer, "", *instruction.getInsertionPointAfterDef());
    instruction.replaceAllUsesWith(whole);
    instruction.mutateType(type);
    instruction.dropPoisonGeneratingAnnotations();
    whole->setOperand(0, &instruction);
  }
  for (Use& operand : instruction.operands()) {
    if (operand->getType() != integer) continue;
    Builder builder(phi != nullptr ? phi->getIncomingBlock(operand)->getTerminator() : &instruction);
    Value* words = builder.CreateBitCast(operand, type);
    phi != nullptr ? phi->setIncomingValueForBlock(phi->getIncomingBlock(operand), words) : operand.set(words);
  }
}

bool unpack_integers(Function& function) {
  SmallVector<std::pair<Instruction*, Type*>> packed;
  for (Instruction& instruction : instructions(function))
    if (Type* words = words_of(instruction)) packed.emplace_back(&instruction, words);
  for (const auto& [instruction, words] : packed) retype(*instruction, words);
  return !packed.empty();
}

bool split_vectors(Function& function, Optimizer& optimizer) {
  if (none_of(instructions(function), [](const Instruction& instruction) {
        return instruction.getType()->isVectorTy() ||
               (isa<StoreInst>(instruction) && instruction.getOperand(0)->getType()->isVectorTy());
      }))
    return false;
  optimizer.run(function, "instsimplify");
  replace_instructions(function, cast_by_members);
  optimizer.run(function, "scalarizer<load-store>,sroa,early-cse<memssa>,combine,adce");
  return true;
}

}  // namespace

bool split_aggregates(Function& function, Optimizer& optimizer) {
  bool changed = false;
  for (Instruction* instruction : snapshot(function)) {
    if (!instruction->getType()->isAggregateType() || !isa<PHINode, SelectInst>(instruction)) continue;
    changed = true;
    if (auto* phi = dyn_cast<PHINode>(instruction)) {
      DemotePHIToStack(phi);
      continue;
    }
    Builder builder(instruction);
    std::array<Value*, 2> locals{};
    for (const auto& [position, local] : enumerate(locals))
      builder.CreateStore(instruction->getOperand(position + 1), local = emit_local(builder, instruction->getType()));
    Value* chosen = builder.CreateSelect(instruction->getOperand(0), locals[0], locals[1]);
    instruction->replaceAllUsesWith(builder.CreateLoad(instruction->getType(), chosen));
    instruction->eraseFromParent();
  }
  if (changed) optimizer.run(function, "sroa,instsimplify,adce");
  return changed;
}

void split_small_values(Function& function, Optimizer& optimizer) {
  replace_instructions(function, copy_by_members);
  split_aggregates(function, optimizer);
  bool changed = split_vectors(function, optimizer);
  if (unpack_integers(function)) changed |= split_vectors(function, optimizer);
  if (!changed) return;
  optimizer.simplify(function);
  // InstCombine merges the members' phis into one of the whole, if each only picks from a call's result.
  if (split_aggregates(function, optimizer)) split_vectors(function, optimizer);
}

}  // namespace vcc::compiler
