// A function's control flow as nested acyclic graphs: one level for the function and one for each loop, in which an
// inner loop is a single node. Lanes part and meet again within a level, which keeps that reasoning local.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <map>
#include <vector>

namespace vcc::compiler {

using Edge = std::pair<llvm::BasicBlock*, llvm::BasicBlock*>;

inline constexpr int no_node = -1;

struct FlowNode {
  llvm::BasicBlock* block;  // a loop's header, if the node is a loop
  llvm::Loop* loop;
  llvm::SmallVector<Edge, 2> out = {};
  int dominator = no_node;
  int convergence = no_node;  // the first node that every path from this one passes

  bool splits = false;    // lanes may leave it by different edges, or at different times
  bool joins = false;     // lanes may arrive by different edges at once
  bool own_mask = false;  // it may get only some of the lanes that its dominator had
};

struct FlowLevel {
  std::vector<FlowNode> nodes;  // in topological order, from the header
  llvm::DenseMap<const llvm::BasicBlock*, int> positions;
  bool divergent = false;  // lanes may leave this loop in different iterations

  // A node and all that it dominates, if those follow it without a gap. Otherwise only the node.
  llvm::ArrayRef<FlowNode> dominated_run(std::size_t position) const;
};

// Whether the source marks the only way into this block as unlikely.
bool is_rare(const llvm::BasicBlock& block);

// For a reducible function whose loops are in LoopSimplify form.
class Flow {
 public:
  explicit Flow(llvm::Function& function);

  const llvm::LoopInfo& loops() const { return loops_; }
  const llvm::DominatorTree& dominators() const { return dominators_; }
  const FlowLevel& level(const llvm::Loop* loop) const { return levels_.at(loop); }

  // Records that lanes may disagree at this block's branch, and all that follows. False if that was known.
  bool split_at(const llvm::BasicBlock* block);

  // Whether the block may run with fewer lanes than the function began with.
  bool is_masked(const llvm::BasicBlock* block) const;

  // Whether the block's phis may take different edges, or values of different iterations, in different lanes.
  bool mixes_lanes(const llvm::BasicBlock* block) const;

 private:
  void build_level(llvm::Loop* loop, llvm::ArrayRef<llvm::BasicBlock*> order);
  bool split(const llvm::Loop* loop, int position);

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::map<const llvm::Loop*, FlowLevel> levels_;
};

}  // namespace vcc::compiler
