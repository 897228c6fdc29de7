#include "compiler/schedule/gpu_body.hpp"

#include "compiler/ir/box.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/illegal.hpp"
#include "edf/gpu_image.hpp"

namespace vcc::compiler {

using namespace llvm;

GpuBody gpu_body(const Region& region, Optimizer& optimizer) {
  for (const Region& inner : Region::in(region.body()))
    if (serialise_regions(inner.body())) optimizer.simplify(inner.body());
  Function* flat = copy_of(region.body());
  if (serialise_regions(*flat)) optimizer.simplify(*flat);
  return {region, flat};
}

std::vector<Region> regions_in_order(Function& body) {
  std::vector<Region> regions;
  for (BasicBlock* block : ReversePostOrderTraversal(&body))
    for (Instruction& instruction : *block)
      if (callee_name(instruction) == region_name) regions.emplace_back(cast<CallInst>(&instruction));
  return regions;
}

SmallVector<unsigned> vector_cells(const Schedule& teams) {
  SmallVector<unsigned> cells;
  for (const Schedule& inner : teams.inner) cells.push_back(inner.vectors ? inner.cells : 0);
  return cells;
}

TiledBody tiled_body(const GpuBody& body, Optimizer& optimizer) {
  refuse_unless(body.region.traits().rank >= 2 && !body.region.is_reduction(), "it has no rows and columns");
  refuse_unless(!can_fail(*body.flat), "it can fail, and a thread that left would miss its barriers");
  Function& copy = *copy_of(*body.flat);
  optimizer.run(copy, "loop-simplify");
  std::optional<TileLoop> loop = TileLoop::find(copy);
  refuse_unless(loop.has_value(), "its body is not one loop over operands of its rows and of its columns");
  Function* ending = ending_of(copy, *loop, optimizer);
  return {std::move(*loop), ending};
}

std::uint64_t element_size(const Value* value) { return value->getType()->getScalarSizeInBits() / 8; }

std::uint64_t stage_bytes(const TileLoop::Operand& operand, const Schedule& tile) {
  return 2 * tile.depth * (tile.cells * edf::tile_side + stage_padding) * element_size(operand.value);
}

}  // namespace vcc::compiler
