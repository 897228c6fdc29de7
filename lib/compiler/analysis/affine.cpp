#include "compiler/analysis/affine.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include <set>

#include "compiler/ir/instructions.hpp"
#include "compiler/ir/lane_builtins.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

// Past these, a value counts as a variable.
constexpr unsigned deepest_sum = 64;
constexpr std::size_t largest_polynomial = 64;

std::optional<LinearSum> offset_of(const GetElementPtrInst& address) {
  constexpr unsigned bits = 64;
  SmallMapVector<Value*, APInt, 4> indices;
  APInt offset(bits, 0);
  if (address.getDataLayout().getIndexTypeSizeInBits(address.getType()) != bits ||
      !address.collectOffset(address.getDataLayout(), bits, indices, offset))
    return std::nullopt;
  LinearSum sum{{{address.getOperand(0), 1}}, offset.getSExtValue()};
  for (const auto& [index, scale] : indices) {
    // A narrower one is extended.
    if (!index->getType()->isIntegerTy(bits)) return std::nullopt;
    sum.terms.push_back({index, scale.getSExtValue()});
  }
  return sum;
}

bool changes_in(const Loop& loop, const Value* variable) {
  if (const auto* header = dyn_cast<BasicBlock>(variable)) return loop.contains(header);
  return !loop.isLoopInvariant(variable);
}

}  // namespace

std::int64_t LinearSum::step(function_ref<std::int64_t(Value*)> step_of, unsigned bits) const {
  std::uint64_t sum = 0;
  for (const auto& [value, factor] : terms)
    sum += static_cast<std::uint64_t>(step_of(value)) * static_cast<std::uint64_t>(factor);
  return SignExtend64(sum, bits);
}

std::optional<LinearSum> as_linear(const Instruction& instruction) {
  Type* type = instruction.getType();
  if (!type->isPointerTy() && (!type->isIntegerTy() || type->getIntegerBitWidth() > 64)) return std::nullopt;
  if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction)) return offset_of(*address);
  if (isa<TruncInst, PtrToIntInst>(instruction) || lane_builtin(instruction) == LaneBuiltin::NonNegative)
    return LinearSum{{{instruction.getOperand(0), 1}}};
  Value* left = nullptr;
  Value* right = nullptr;
  const APInt* constant = nullptr;
  if (match(&instruction, m_AddLike(m_Value(left), m_Value(right)))) return LinearSum{{{left, 1}, {right, 1}}};
  if (match(&instruction, m_Sub(m_Value(left), m_Value(right)))) return LinearSum{{{left, 1}, {right, -1}}};
  if (match(&instruction, m_Not(m_Value(left)))) return LinearSum{{{left, -1}}, -1};
  if (match(&instruction, m_Mul(m_Value(left), m_APInt(constant))))
    return LinearSum{{{left, constant->getSExtValue()}}};
  if (match(&instruction, m_Shl(m_Value(left), m_APInt(constant))) && constant->ult(constant->getBitWidth()))
    return LinearSum{{{left, static_cast<std::int64_t>(std::uint64_t{1} << constant->getZExtValue())}}};
  return std::nullopt;
}

Addresses::Addresses(const LoopInfo& loops) : loops_(loops) {
  for (const Loop* loop : loops.getLoopsInPreorder()) find_counters(*loop);
}

void Addresses::find_counters(const Loop& loop) {
  const BasicBlock* before = loop.getLoopPredecessor();
  const BasicBlock* latch = loop.getLoopLatch();
  if (before == nullptr || latch == nullptr) return;
  SmallVector<std::pair<const Value*, Polynomial>> found;
  for (const PHINode& phi : loop.getHeader()->phis()) {
    if (!phi.getType()->isIntOrPtrTy()) continue;
    const Polynomial growth = of(phi.getIncomingValueForBlock(latch)) - Polynomial::variable(&phi);
    if (!growth.mentions([&](const Value* variable) { return changes_in(loop, variable); }))
      found.emplace_back(&phi,
                         of(phi.getIncomingValueForBlock(before)) + growth * Polynomial::variable(loop.getHeader()));
  }
  counters_.insert_range(found);
  // Those took this loop's counters for variables.
  known_.clear();
}

Polynomial Addresses::of(const Value* value, unsigned depth) {
  if (const auto* constant = dyn_cast<ConstantInt>(value); constant != nullptr && constant->getBitWidth() <= 64)
    return Polynomial(constant->getSExtValue());
  for (const auto* map : {&counters_, &known_})
    if (const auto found = map->find(value); found != map->end()) return found->second;
  const auto* instruction = dyn_cast<Instruction>(value);
  const auto derived = instruction != nullptr && depth < deepest_sum ? derive(*instruction, depth + 1) : std::nullopt;
  return known_[value] = derived && derived->size() <= largest_polynomial ? *derived : Polynomial::variable(value);
}

std::optional<Polynomial> Addresses::derive(const Instruction& instruction, unsigned depth) {
  if (const std::optional<LinearSum> linear = as_linear(instruction)) {
    Polynomial sum(linear->constant);
    for (const auto& [value, factor] : linear->terms) sum = sum + of(value, depth) * Polynomial(factor);
    return sum;
  }
  if (instruction.getOpcode() != Instruction::Mul || !instruction.getType()->isIntegerTy(64)) return std::nullopt;
  const Polynomial left = of(instruction.getOperand(0), depth);
  return left * of(instruction.getOperand(1), depth);
}

std::optional<Polynomial> Addresses::step(const Instruction& access, const Argument& index) {
  const Polynomial address = of(getLoadStorePointerOperand(&access));
  // After a loop, its count of trips may depend on anything.
  const bool is_uneven = address.mentions([&](const Value* variable) {
    if (const auto* header = dyn_cast<BasicBlock>(variable)) return !loops_.getLoopFor(header)->contains(&access);
    return variable != &index && depends_on(variable, &index);
  });
  return is_uneven ? std::nullopt : address.step(&index);
}

std::optional<Polynomial> Addresses::step(const Instruction& access, const Loop& loop) {
  return repeats(access, loop, loop) ? of(getLoadStorePointerOperand(&access)).step(loop.getHeader()) : std::nullopt;
}

bool Addresses::repeats(const Instruction& access, const Loop& inner, const Loop& outer) {
  return !of(getLoadStorePointerOperand(&access)).mentions([&](const Value* variable) {
    return variable != inner.getHeader() && changes_in(outer, variable);
  });
}

bool Addresses::is_one_cell(const std::optional<Polynomial>& step, const Instruction& access) {
  return step && step->constant() == static_cast<std::int64_t>(access_size(access));
}

double share_of_repeated_loads(Function& body, unsigned axis, unsigned rows) {
  const LoopInfo loops{DominatorTree(body)};
  Addresses addresses(loops);
  std::set<Polynomial> distinct;
  double all = 0;
  for (const Instruction& load : instructions(body)) {
    const auto step = isa<LoadInst>(load) ? addresses.step(load, *body.getArg(axis)) : std::nullopt;
    for (unsigned row = 0; step && row < rows; ++row, ++all)
      distinct.insert(addresses.of(load.getOperand(0)) + *step * Polynomial(row));
  }
  return all == 0 ? 0 : 1 - static_cast<double>(distinct.size()) / all;
}

unsigned count_consecutive(Function& body, unsigned axis) {
  const LoopInfo loops{DominatorTree(body)};
  Addresses addresses(loops);
  return static_cast<unsigned>(count_if(instructions(body), [&](const Instruction& access) {
    return isa<LoadInst, StoreInst>(access) && addresses.is_consecutive(access, *body.getArg(axis));
  }));
}

}  // namespace vcc::compiler
