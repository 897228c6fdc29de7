// Moves the words of one copy of a group between memory and vectors, by the group's method. Vector f holds word f of
// every lane.
#pragma once

#include "compiler/widen/access_methods.hpp"
#include "compiler/widen/wide_values.hpp"

namespace vcc::compiler {

class WideWords {
 public:
  // A null mask means all lanes.
  WideWords(Builder& builder, WideValues& values, const Variances& variances, const AccessGroup& group,
            const edf::Machine& machine, unsigned copy, llvm::Value* mask);

  Values load();
  void store(const Values& words);

  // The vectors of a dense span, as they lie in memory.
  Values load_pieces();
  void store_pieces(const Values& pieces);

 private:
  Values load_span(llvm::Value* first, std::int64_t stride);
  void store_span(llvm::Value* first, std::int64_t stride, Values words);
  llvm::Value* load_repeated();
  llvm::Value* load_from_table();
  Values load_apart();
  Values load_windows();
  llvm::Value* load_by_lane();
  Values lane_addresses();
  Values load_shared(llvm::Value* address);
  void scatter(llvm::Value* word);
  void append(llvm::Value* word);

  // Runs `likely` with the first active lane's address, if the lanes have their likely stride.
  Values by_guess(llvm::function_ref<Values(llvm::Value* first)> likely, llvm::function_ref<Values()> otherwise);

  llvm::Value* indexed(llvm::Value* index);
  llvm::Value* indices();
  llvm::Value* first_address();
  llvm::Value* pointers();
  llvm::Value* harmless_pointers();
  llvm::Value* span_mask(llvm::ArrayRef<bool> wanted, bool is_reversed);
  llvm::Value* load_words(llvm::Value* address, std::int64_t first, unsigned count);
  llvm::Instruction* tagged(llvm::Instruction* access) const { return with_alias_scopes(access, *group_.leader); }

  Builder& builder_;
  WideValues& values_;
  const Variances& variances_;
  const AccessGroup& group_;
  const edf::Machine& machine_;
  unsigned copy_;
  llvm::Value* mask_;
  llvm::IntegerType* word_;
  llvm::FixedVectorType* vector_;
  unsigned lanes_;
  llvm::Align alignment_;
};

}  // namespace vcc::compiler
