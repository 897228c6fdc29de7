// What the emitters of products, sweeps and pipelines share. They write loops of their own in place of a region's.
#pragma once

#include <set>
#include "compiler/ir/box.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/closure.hpp"
#include "compiler/schedule/candidate.hpp"
#include "edf/signature.hpp"

namespace vcc::compiler {

struct Emission {
  const Planning& planning;
  const edf::Signature* signature;
  std::string name;  // of the region's tasks
  llvm::SmallVector<llvm::Function*>& tasks;

  // Runs `body` for each of `count` units, in tasks as the schedule has them. `work` is a unit's scalar operations.
  void for_each_unit(Builder& builder, const Schedule& schedule, llvm::StringRef role, llvm::Value* count,
                     llvm::Value* work, llvm::function_ref<void(llvm::Value* unit)> body) const;
};

// A region whose rows another region's tasks run. Its box is not inlined.
struct CalledRegion {
  Region region;
  Box box;
  std::set<std::size_t> small_tensors;

  // For the rows from `begin` to `end` of its first index, of which there is at least one. Unless `may_stream`, what it
  // stores stays in the cache.
  void call(Builder& builder, llvm::Value* begin, llvm::Value* end, llvm::ArrayRef<llvm::Value*> captures,
            bool may_stream) const;

  // What its box assumes: that no count is 0, and that those tensors are small.
  llvm::Value* can_run(Builder& builder, const edf::Signature* signature) const;
};

llvm::Value* emit_whole_lines(Builder& builder, llvm::Value* bytes);

}  // namespace vcc::compiler
