// The functions that a GPU's schedule calls for, which planning, the check of legality and the emitters all start from.
#pragma once

#include "compiler/analysis/streams.hpp"
#include "compiler/ir/region.hpp"
#include "compiler/schedule/candidate.hpp"
#include "compiler/transform/tile_loop.hpp"

namespace vcc::compiler {

struct GpuBody {
  Region region;         // the regions inside it have none of their own
  llvm::Function* flat;  // a copy of its body, with those regions as plain loops
};

// Makes plain loops of the regions that lie two or more deep in `region`.
GpuBody gpu_body(const Region& region, Optimizer& optimizer);

// Each comes after those that can lead to it.
std::vector<Region> regions_in_order(llvm::Function& body);

// For find_kept_rows.
llvm::SmallVector<unsigned> vector_cells(const Schedule& teams);

// A transposing block takes a square of this side. Each line of a stage has a cell of padding.
inline constexpr unsigned staged_square_side = 32;
inline std::uint64_t transposing_stage_bytes(const Stream& stream) {
  return std::uint64_t{staged_square_side} * (staged_square_side + 1) * stream.size();
}

struct TiledBody {
  TileLoop loop;
  llvm::Function* ending;
};

// Throws Illegal unless the body is one contraction.
TiledBody tiled_body(const GpuBody& body, Optimizer& optimizer);

// In cells, after each line of a tile's stage, so that a transposing store meets different banks.
inline constexpr unsigned stage_padding = 4;

std::uint64_t element_size(const llvm::Value* value);

// Of shared memory: two chunks of the operand, for a block's whole square.
std::uint64_t stage_bytes(const TileLoop::Operand& operand, const Schedule& tile);

}  // namespace vcc::compiler
