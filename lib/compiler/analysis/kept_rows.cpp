#include "compiler/analysis/kept_rows.hpp"

#include <llvm/IR/InstIterator.h>

#include "compiler/analysis/affine.hpp"
#include "compiler/analysis/alias_scopes.hpp"
#include "compiler/ir/analyses.hpp"
#include "compiler/ir/hoist.hpp"
#include "compiler/ir/region.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

constexpr std::size_t most_kept_rows = 2;
constexpr unsigned most_kept_bytes = gpu_vector_bytes;  // of one group

struct RowWalk {
  KeptRow::Walk place;
  Stream stream;
  Value* start;  // in the team's body
  Value* count;
  unsigned cells;
};

std::vector<RowWalk> find_walks(ArrayRef<Region> regions, ArrayRef<unsigned> cells, const LoopInfo& loops) {
  std::vector<RowWalk> walks;
  for (const auto& [number, region, own] : enumerate(regions, cells)) {
    if (own == 0 || region.traits().rank != 1 || loops.getLoopFor(region.call().getParent()) != nullptr) continue;
    Builder builder(&region.call());
    Values arguments(region_axes, builder.getInt64(0));
    arguments.push_back(nullptr);
    arguments.append(region.captures());
    Hoister hoister(builder, arguments);
    for (const auto& [position, stream] : enumerate(find_streams(region.body(), region_axes - 1)))
      if (Value* start = hoister.hoist(stream.address()); start != nullptr && own * stream.size() <= most_kept_bytes)
        walks.push_back({{number, position}, stream, start, region.count(region_axes - 1), own});
  }
  return walks;
}

// Only a walk's own stores keep the registers up to date.
bool is_left_alone(ArrayRef<const RowWalk*> row, Function& body, ArrayRef<Region> regions) {
  SmallVector<Instruction*> own;
  for (const RowWalk* walk : row) own.append(walk->stream.accesses());
  SmallVector<Function*> functions{&body};
  for (const Region& region : regions) functions.push_back(&region.body());
  const bool is_in_tensor = none_of(objects_of(row.front()->start), IsaPred<AllocaInst>);
  for (Function* function : functions) {
    const auto is_local = [&](const Value* object) {
      return isa<AllocaInst>(object) || object == function->getArg(region_axes);
    };
    for (Instruction& write : instructions(*function)) {
      Value* address = written_address(write);
      if (address == nullptr || is_contained(own, &write) || (is_in_tensor && all_of(objects_of(address), is_local)))
        continue;
      if (!all_of(own, [&](const Instruction* access) { return are_apart(write, *access); })) return false;
    }
  }
  return true;
}

}  // namespace

std::vector<KeptRow> find_kept_rows(Function& body, ArrayRef<unsigned> cells) {
  const Analyses analyses(body);
  if (has_other_cycles(body, analyses.loops)) return {};
  const std::vector<Region> regions = Region::in(body);
  const std::vector<RowWalk> walks = find_walks(regions, cells, analyses.loops);
  Addresses addresses(analyses.loops);
  const auto are_alike = [&](const RowWalk& first, const RowWalk& other) {
    return first.count == other.count && first.cells == other.cells && first.stream.type() == other.stream.type() &&
           first.stream.size() == other.stream.size() && addresses.distance(first.start, other.start) == 0;
  };

  std::vector<KeptRow> rows;
  for (const RowWalk& first : walks) {
    SmallVector<const RowWalk*> row;
    for (const RowWalk& other : walks)
      if (are_alike(first, other)) row.push_back(&other);
    const auto share_region = [](const RowWalk* one, const RowWalk* next) {
      return one->place.region == next->place.region;
    };
    if (row.front() != &first || rows.size() == most_kept_rows ||
        std::ranges::adjacent_find(row, share_region) != row.end() ||
        none_of(drop_begin(row), [](const RowWalk* walk) { return walk->stream.loads(); }) ||
        !is_left_alone(row, body, regions))
      continue;
    rows.push_back({{}, first.stream.type(), first.cells * static_cast<unsigned>(first.stream.fields.size())});
    for (const RowWalk* walk : row) rows.back().walks.push_back(walk->place);
  }
  return rows;
}

}  // namespace vcc::compiler
