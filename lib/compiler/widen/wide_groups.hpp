// Writes the wide form of scattered loads and stores, as their plan says.
#pragma once

#include <map>

#include "compiler/widen/access_plan.hpp"
#include "compiler/widen/memory_order.hpp"
#include "compiler/widen/wide_values.hpp"

namespace vcc::compiler {

class WideGroups {
 public:
  WideGroups(Builder& builder, WideValues& values, const Variances& variances, const AccessPlan& plan, unsigned lanes,
             const edf::Machine& machine)
      : builder_(builder), values_(values), variances_(variances), plan_(plan), lanes_(lanes), machine_(machine) {}

  // Carries out all its members. No `mask` means all lanes.
  void emit(const AccessGroup& group, const Copies& mask);

 private:
  Values words_of_stores(const AccessGroup& group, unsigned copy);
  llvm::Value* member_of_words(const AccessGroup& group, const Neighbour& member, const Values& words);
  llvm::Value* emit_like(const Bundle& bundle, llvm::Type* type, llvm::ArrayRef<llvm::Value*> operands);
  Values in_memory_order(const Bundle& bundle, const llvm::BasicBlock& block, unsigned copy,
                         std::map<Bundle, Values>& done);

  Builder& builder_;
  WideValues& values_;
  const Variances& variances_;
  const AccessPlan& plan_;
  unsigned lanes_;
  const edf::Machine& machine_;
  std::map<std::pair<const AccessGroup*, unsigned>, Values> pieces_;  // of each copy's loads in memory order
};

}  // namespace vcc::compiler
