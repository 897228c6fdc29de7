#include "compiler/analysis/flow.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ProfDataUtils.h>

namespace vcc::compiler {

using namespace llvm;

namespace {

// Follows all paths from `source` until they meet, and returns where. Each edge of the source starts a label, so a
// node that two labels reach is one where lanes that parted at the source meet.
int follow(const FlowLevel& level, int source, function_ref<void(int position, bool joins, bool last)> visit) {
  struct Arrival {
    int label;
    bool mixed = false;
  };
  std::map<int, Arrival> pending;
  bool escaped = false;
  int labels = 0;
  const auto leave = [&](int position, std::optional<int> label) {
    escaped |= level.nodes[position].out.empty();
    for (const Edge& edge : level.nodes[position].out) {
      const int target = level.positions.lookup_or(edge.second, no_node);
      if (target <= position) {
        escaped = true;
        continue;
      }
      const int carried = label ? *label : labels++;
      Arrival& arrival = pending.try_emplace(target, Arrival{carried}).first->second;
      arrival.mixed |= arrival.label != carried;
    }
  };

  leave(source, std::nullopt);
  while (!pending.empty()) {
    const auto [position, arrival] = *pending.begin();
    pending.erase(pending.begin());
    const bool last = pending.empty() && !escaped;
    visit(position, arrival.mixed, last);
    if (last) return position;
    leave(position, arrival.mixed ? labels++ : arrival.label);
  }
  return no_node;
}

}  // namespace

bool is_rare(const BasicBlock& block) {
  const BasicBlock* from = block.getSinglePredecessor();
  std::uint64_t first = 0;
  std::uint64_t second = 0;
  if (from == nullptr || !extractBranchWeights(*from->getTerminator(), first, second)) return false;
  return from->getTerminator()->getSuccessor(0) == &block ? 100 * first < second : 100 * second < first;
}

ArrayRef<FlowNode> FlowLevel::dominated_run(std::size_t position) const {
  const auto is_within = [&](std::size_t node, std::size_t end) {
    return nodes[node].dominator >= static_cast<int>(position) && nodes[node].dominator < static_cast<int>(end);
  };
  std::size_t end = position + 1;
  while (end < nodes.size() && is_within(end, end)) ++end;
  const bool has_gap = any_of(seq(end, nodes.size()), [&](std::size_t later) { return is_within(later, end); });
  return ArrayRef(nodes).slice(position, has_gap ? 1 : end - position);
}

Flow::Flow(Function& function) : dominators_(function), loops_(dominators_) {
  const ReversePostOrderTraversal<Function*> traversal(&function);
  const SmallVector<BasicBlock*> order(traversal.begin(), traversal.end());
  build_level(nullptr, order);
  for (Loop* loop : loops_.getLoopsInPreorder()) build_level(loop, order);
}

void Flow::build_level(Loop* loop, ArrayRef<BasicBlock*> order) {
  FlowLevel& level = levels_[loop];
  for (BasicBlock* block : order) {
    Loop* inner = loops_.getLoopFor(block);
    if (inner != loop && !(loops_.isLoopHeader(block) && inner->getParentLoop() == loop)) continue;
    FlowNode node{block, inner != loop ? inner : nullptr};
    for (BasicBlock* from : node.loop != nullptr ? node.loop->getBlocks() : ArrayRef(block))
      for (BasicBlock* to : successors(from))
        if ((node.loop == nullptr || !node.loop->contains(to)) && !is_contained(node.out, Edge{from, to}))
          node.out.emplace_back(from, to);
    if (!level.nodes.empty()) {
      const DomTreeNode* above = dominators_.getNode(block)->getIDom();
      while (!level.positions.contains(above->getBlock())) above = above->getIDom();
      node.dominator = level.positions[above->getBlock()];
    }
    level.positions[block] = static_cast<int>(level.nodes.size());
    level.nodes.push_back(node);
  }
  for (const auto& [position, node] : enumerate(level.nodes))
    node.convergence = follow(level, static_cast<int>(position), [](int, bool, bool) {});
}

bool Flow::split_at(const BasicBlock* block) {
  const Loop* loop = loops_.getLoopFor(block);
  return split(loop, level(loop).positions.at(block));
}

bool Flow::split(const Loop* loop, int position) {
  FlowLevel& level = levels_[loop];
  if (std::exchange(level.nodes[position].splits, true)) return false;
  std::vector<bool> parted(level.nodes.size());
  const int meeting = follow(level, position, [&](int reached, bool joins, bool last) {
    FlowNode& node = level.nodes[reached];
    node.joins |= joins;
    parted[reached] = !last;
    node.own_mask |= !last && !parted[node.dominator];
  });
  if (meeting == no_node && loop != nullptr) {
    level.divergent = true;
    split(loop->getParentLoop(), levels_[loop->getParentLoop()].positions.at(loop->getHeader()));
  }
  return true;
}

bool Flow::is_masked(const BasicBlock* block) const {
  for (const Loop* loop = loops_.getLoopFor(block);; loop = loop->getParentLoop()) {
    const FlowLevel& here = level(loop);
    if (here.divergent) return true;
    for (int position = here.positions.at(block); position != no_node; position = here.nodes[position].dominator)
      if (here.nodes[position].own_mask) return true;
    if (loop == nullptr) return false;
    block = loop->getHeader();
  }
}

bool Flow::mixes_lanes(const BasicBlock* block) const {
  // A header has one edge from outside and one from its latch, and they never run together.
  if (loops_.isLoopHeader(block)) return false;
  const FlowLevel& here = level(loops_.getLoopFor(block));
  if (here.nodes[here.positions.at(block)].joins) return true;
  for (const BasicBlock* from : predecessors(block))
    for (const Loop* left = loops_.getLoopFor(from); left != nullptr && !left->contains(block);
         left = left->getParentLoop())
      if (level(left).divergent) return true;
  return false;
}

}  // namespace vcc::compiler
