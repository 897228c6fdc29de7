#include "targets/gpu/regions.hpp"

#include <llvm/IR/InstIterator.h>

#include "passes/alias_scopes.hpp"
#include "support/text.hpp"
#include "targets/callbacks.hpp"
#include "targets/gpu/addresses.hpp"
#include "targets/gpu/control.hpp"
#include "targets/gpu/failures.hpp"
#include "targets/gpu/frame.hpp"
#include "targets/gpu/mappings.hpp"

namespace vcc::targets::gpu {

using namespace llvm;
using namespace passes;

namespace {

// For loops whose length differs from one iteration to the next.
constexpr std::int64_t guessed_count = 128;

// What no iteration writes can be loaded through the read-only cache, and ahead of any store.
void mark_invariant_loads(const Region& region) {
  SmallVector<Function*> bodies{&region.body()};
  for (const Region& inner : all_regions(region.body())) bodies.push_back(&inner.body());
  SmallVector<Instruction*> writes;
  for (Function* body : bodies)
    for (Instruction& instruction : instructions(*body))
      if (Value* address = written_address(instruction); address != nullptr && address != body->getArg(region_axes))
        writes.push_back(&instruction);

  const std::function<bool(Value*)> is_outside = [&](Value* object) {
    if (!is_capture(object)) return false;
    auto* parameter = cast<Argument>(object);
    Function* body = parameter->getParent();
    return body == &region.body() || all_of(objects_of(region_of(*body)->operand_for(*parameter)), is_outside);
  };
  for (Function* body : bodies) {
    for (Instruction& load : instructions(*body)) {
      const auto leaves_alone = [&](Instruction* write) {
        return are_apart(*write, load) || all_of(objects_of(written_address(*write)), IsaPred<AllocaInst>);
      };
      if (isa<LoadInst>(load) && cast<LoadInst>(load).isSimple() &&
          all_of(objects_of(load.getOperand(0)), is_outside) && all_of(writes, leaves_alone))
        load.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(load.getContext(), {}));
    }
  }
}

// Best first.
std::vector<Mapped> map_region(const MappingContext& context, const std::string& name) {
  std::vector<Mapped> all;
  for (const unsigned cells : context.hardware.tile_cells)
    if (auto tiles = map_to_tiles(context, cat(name, "_tiles", cells), cells)) all.push_back(std::move(*tiles));
  const auto first_on_threads = static_cast<std::ptrdiff_t>(all.size());
  append_range(all, map_to_threads(context, name + "_threads"));
  if (auto teams = map_to_teams(context, name + "_teams")) {
    unsigned along_inner = 0;
    for (const Region& inner : Region::in(context.region.body())) along_inner += count_consecutive(inner.body());
    // A body that sums down a column has its neighbours in the next iterations, not in its own loop.
    const bool is_better =
        along_inner != 0 || count_consecutive(context.flat_body) == count_consecutive(context.region.body());
    all.insert(is_better ? all.begin() + first_on_threads : all.end(), std::move(*teams));
  }
  return all;
}

void describe_inner_loops(const Region& region, const WordRow& row, edf::GpuRegion& description) {
  for (const Region& inner : Region::in(region.body())) {
    const Value* count = inner.count(region_axes - 1);
    if (const auto capture = capture_number(count)) {
      if (description.inner_word < 0) description.inner_word = static_cast<std::int32_t>(*row.word_of(*capture));
    } else {
      const auto* constant = dyn_cast<ConstantInt>(count);
      description.inner_count =
          std::max(description.inner_count, constant != nullptr ? constant->getSExtValue() : guessed_count);
    }
  }
}

void replace_with_launch(const Region& region, const WordRow& row, std::size_t number) {
  const RegionTraits traits = region.traits();
  replace_region(region, region.call().getFunction()->getArg(0), [&](Builder& builder, const RegionOperands& operands) {
    Type* type = StructType::get(builder.getPtrTy(), builder.getInt64Ty());
    Value* partials = emit_local(builder, type);
    Value* status = call_back(builder, edf::Callback::Launch, builder.getInt32Ty(),
                              {operands.extra, builder.getInt64(number), row.pack(builder, operands), partials});
    abandon_if(builder, builder.CreateIsNotNull(status));
    if (region.merge() == nullptr) return;
    LoadInst* first = builder.CreateLoad(builder.getPtrTy(), partials);
    mark_as_host_address(*first);
    Value* count = builder.CreateLoad(builder.getInt64Ty(), builder.CreateStructGEP(type, partials, 1));
    Value* other = emit_local_bytes(builder, traits.total_size, traits.total_alignment);
    emit_for(builder, builder.getInt64(0), count, 1, [&](Value* position) {
      Value* place = builder.CreateGEP(ArrayType::get(builder.getInt64Ty(), row.total_words()), first, position);
      builder.CreateMemCpy(other, traits.total_alignment, place, Align(8), traits.total_size);
      call_merge(builder, region, operands.total, other, operands.captures);
    });
  });
}

void add_notes(const Region& region, const Mapped& mapped, const std::vector<std::vector<std::string>>& deeper,
               std::vector<edf::LoopNote>& notes) {
  notes.push_back({region.traits().location, mapped.note});
  for (const auto& [inner, note, locations] : zip(Region::in(region.body()), mapped.inner_notes, deeper)) {
    notes.push_back({inner.traits().location, note});
    for (const std::string& location : locations) notes.push_back({location, "in sequence, in the thread"});
  }
}

}  // namespace

void lower_regions(Function& entry, const Hardware& hardware, bool is_fast, Optimizer& optimizer, edf::GpuImage& image,
                   std::vector<edf::LoopNote>& notes) {
  for (const Region& region : Region::in(entry)) {
    mark_invariant_loads(region);
    std::vector<std::vector<std::string>> deeper;
    for (const Region& inner : Region::in(region.body())) {
      deeper.emplace_back();
      for (const Region& deep : all_regions(inner.body())) deeper.back().push_back(deep.traits().location);
      if (serialise_regions(inner.body())) optimizer.simplify(inner.body());
    }
    Function& flat_body = *copy_of(region.body());
    if (serialise_regions(flat_body)) optimizer.simplify(flat_body);

    const std::size_t number = image.regions.size();
    const std::vector<Mapped> all = map_region({region, flat_body, hardware, optimizer, is_fast}, cat("loop", number));
    add_notes(region, all.front(), deeper, notes);

    const WordRow row(region);
    edf::GpuRegion& description = image.regions.emplace_back();
    for (const Mapped& mapped : all) description.kernels.push_back(mapped.kernel);
    description.words = row.words();
    description.total_words = row.total_words();
    description.can_fail = can_fail(region.body());
    describe_inner_loops(region, row, description);
    replace_with_launch(region, row, number);
  }
}

}  // namespace vcc::targets::gpu
