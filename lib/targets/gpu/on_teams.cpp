// Each thread of a team runs the whole body, on its own copy of the locals, so they agree on every value and branch.
// They part only in the regions inside it. A write that all can see is done by one, between barriers.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "passes/builtins.hpp"
#include "passes/sizes.hpp"
#include "support/text.hpp"
#include "targets/gpu/addresses.hpp"
#include "targets/gpu/failures.hpp"
#include "targets/gpu/frame.hpp"
#include "targets/gpu/mappings.hpp"
#include "targets/gpu/rows.hpp"
#include "targets/gpu/team.hpp"

namespace vcc::targets::gpu {

using namespace llvm;
using namespace passes;

namespace {

constexpr std::uint64_t most_local_bytes = 8 << 10;  // of one team's locals
constexpr std::uint64_t most_private_bytes = 2 << 10;

// Sorts the writes of a body and of its regions by who has to see them.
class Sharing {
 public:
  explicit Sharing(Function& body) {
    for (const Region& region : Region::in(body)) examine_inner(region);
    for (Instruction& instruction : instructions(body)) examine_outer(instruction);
    for (const Region& region : Region::in(body))
      is_possible &= region.merge() == nullptr || all_of(objects_of(region.total()), [&](Value* object) {
                       return isa<AllocaInst>(object) && !locals.contains(cast<AllocaInst>(object));
                     });
    // An address that one thread left in a shared local would be that of its own copy.
    is_possible &= (locals.empty() || !passes_addresses_) && private_bytes_ <= most_private_bytes;
  }

  bool is_possible = true;
  SmallSetVector<AllocaInst*, 4> locals;     // that a region writes, which the team has to share
  SmallVector<Instruction*> common_writes;   // of the body itself
  SmallPtrSet<Function*, 4> writing_bodies;  // of its regions
  std::uint64_t largest_value = 8;           // that the team has to combine

 private:
  void note(const Instruction& instruction) {
    const auto* store = dyn_cast<StoreInst>(&instruction);
    const Type* stored = store != nullptr ? store->getValueOperand()->getType() : nullptr;
    passes_addresses_ |=
        isa<PtrToIntInst>(instruction) || (stored != nullptr && (stored->isPointerTy() || stored->isAggregateType()));
    if (const auto* local = dyn_cast<AllocaInst>(&instruction);
        local != nullptr && !locals.contains(const_cast<AllocaInst*>(local)))
      private_bytes_ += *local->getAllocationSize(local->getDataLayout());
  }

  void examine_inner(const Region& region) {
    for (Instruction& instruction : instructions(region.body())) {
      note(instruction);
      Value* address = written_address(instruction);
      for (Value* object : address != nullptr ? objects_of(address) : SmallVector<Value*>()) {
        if (!is_capture(object)) {
          is_possible &= isa<AllocaInst, Argument>(object);
          continue;
        }
        writing_bodies.insert(&region.body());
        for (Value* outer : objects_of(region.operand_for(*cast<Argument>(object)))) {
          if (isa<AllocaInst>(outer)) locals.insert(cast<AllocaInst>(outer));
          is_possible &= isa<AllocaInst>(outer) || is_capture(outer);
        }
      }
    }
    if (region.merge() == nullptr) return;
    largest_value = std::max(largest_value, region.traits().total_size);
    is_possible &= largest_value <= Team::largest_value && !can_fail(*region.merge());
  }

  void examine_outer(Instruction& instruction) {
    note(instruction);
    // Each thread might see another value.
    is_possible &= !instruction.isVolatile() && (!instruction.isAtomic() || isa<AtomicRMWInst>(instruction));
    Value* address = written_address(instruction);
    if (address == nullptr) return;
    const SmallVector<Value*> objects = objects_of(address);
    const auto is_common = [&](Value* object) {
      return is_capture(object) || (isa<AllocaInst>(object) && locals.contains(cast<AllocaInst>(object)));
    };
    if (all_of(objects, is_common)) {
      common_writes.push_back(&instruction);
    } else {
      is_possible &= none_of(objects, is_common) && all_of(objects, IsaPred<AllocaInst, Argument>);
    }
  }

  bool passes_addresses_ = false;
  std::uint64_t private_bytes_ = 0;
};

// False if they are too large.
bool share_locals(Function& body, ArrayRef<AllocaInst*> locals, const Hardware& hardware) {
  std::uint64_t total = 0;
  for (AllocaInst* local : locals) {
    const std::uint64_t bytes = alignTo(*local->getAllocationSize(body.getDataLayout()), local->getAlign());
    total += bytes;
    if (total > most_local_bytes) return false;
    for (User* user : make_early_inc_range(local->users()))
      if (isa<LifetimeIntrinsic>(user)) cast<Instruction>(user)->eraseFromParent();
    Builder builder(&body.front(), body.front().getFirstNonPHIOrDbgOrAlloca());
    Value* all = shared_memory(*body.getParent(), bytes * (hardware.has_warps ? edf::most_teams_in_block : 1),
                               local->getAlign());
    local->replaceAllUsesWith(
        builder.CreatePtrAdd(all, builder.CreateMul(emit_id(builder, Id::Thread, 1), builder.getInt64(bytes))));
    local->eraseFromParent();
  }
  return true;
}

void leave_to_one_thread(Instruction& write, const Team& team) {
  BasicBlock* before = write.getParent();
  BasicBlock* after = before->splitBasicBlock(std::next(write.getIterator()));
  before->getTerminator()->eraseFromParent();
  write.removeFromParent();
  Builder builder(before);
  AllocaInst* result = write.use_empty() ? nullptr : emit_local(builder, write.getType());
  LoadInst* agreed = nullptr;
  if (result != nullptr) {
    builder.CreateStore(Constant::getNullValue(write.getType()), result);
    agreed = new LoadInst(write.getType(), result, "", after->begin());
    write.replaceAllUsesWith(agreed);
  }
  team.barrier(builder);
  emit_if(builder, builder.CreateIsNull(Team::lane(builder)), [&] {
    builder.Insert(&write);
    if (result != nullptr) builder.CreateStore(&write, result);
  });
  team.barrier(builder);
  if (result != nullptr) team.combine(builder, result, access_size(*agreed), result->getAlign(), [](Value*, Value*) {});
  builder.CreateBr(after);
}

void leave_if_any(Builder& builder, const Team& team, Value* flag) {
  Type* type = builder.getInt32Ty();
  team.combine(builder, flag, 4, Align(4), [&](Value* partial, Value* other) {
    Value* own = builder.CreateLoad(type, partial);
    builder.CreateStore(builder.CreateOr(own, builder.CreateLoad(type, other)), partial);
  });
  emit_if(builder, builder.CreateIsNotNull(builder.CreateLoad(type, flag)), [&] { emit_leave(builder); });
}

// Returns the note.
std::string share_out(const Region& region, const Team& team, bool writes, bool in_vectors) {
  const RegionTraits traits = region.traits();
  const RowWalker walker = walk_rows(region.body(), in_vectors ? Grouping::Vectors : Grouping::None);
  const bool fails = can_fail(region.body());
  replace_region(region, nullptr, [&](Builder& builder, const RegionOperands& operands) {
    Value* failed = emit_local(builder, builder.getInt32Ty());
    builder.CreateStore(builder.getInt32(0), failed);
    if (writes) team.barrier(builder);
    const auto for_each = [&](unsigned axis, function_ref<void(Value*)> body) {
      if (axis + traits.rank < region_axes) return body(builder.getInt64(0));
      emit_for(builder, builder.getInt64(0), operands.counts[axis], 1, body);
    };
    for_each(0, [&](Value* plane) {
      for_each(1, [&](Value* row) {
        SmallVector<Value*> arguments{Team::lane(builder), Team::size(builder), plane, row,
                                      operands.counts[2],  operands.total};
        arguments.append(operands.captures);
        emit_if(builder, builder.CreateCall(walker.function, arguments),
                [&] { builder.CreateStore(builder.getInt32(1), failed); });
      });
    });
    if (writes) team.barrier(builder);
    if (fails) leave_if_any(builder, team, failed);
    if (region.merge() == nullptr) return;
    team.combine(builder, operands.total, traits.total_size, traits.total_alignment,
                 [&](Value* partial, Value* other) { call_merge(builder, region, partial, other, operands.captures); });
  });
  return walker.cells > 1 ? cat("across that team, ", walker.cells, " cells at a time where aligned")
                          : "across that team";
}

void write_kernel(const Region& region, Function& body, const edf::GpuKernel& kernel, const Hardware& hardware) {
  Builder builder(body.getContext());
  KernelFrame frame(builder, region, kernel.name, kernel.most_threads);
  const auto id = [&](Id which, unsigned axis) { return emit_id(builder, which, axis); };
  const auto for_blocks = [&](unsigned axis, function_ref<void(Value*)> visit) {
    Value* first = id(Id::Block, region_axes - 1 - axis);
    frame.for_share(axis, first, id(Id::GridSize, region_axes - 1 - axis), visit);
  };
  // Without warps a block has one team, and its compiler should see that all its threads loop alike.
  Value* in_block = hardware.has_warps ? id(Id::BlockSize, 1) : builder.getInt64(1);
  Value* number = builder.CreateNSWMul(id(Id::Block, 0), in_block);
  if (hardware.has_warps) number = builder.CreateNSWAdd(number, id(Id::Thread, 1));
  Value* teams = builder.CreateNSWMul(id(Id::GridSize, 0), in_block);
  for_blocks(0, [&](Value* plane) {
    for_blocks(1, [&](Value* row) {
      frame.for_share(2, number, teams,
                      [&](Value* index) { builder.CreateCall(&body, frame.arguments({plane, row, index})); });
    });
  });
  if (region.merge() != nullptr)
    emit_if(builder, builder.CreateIsNull(Team::lane(builder)), [&] { frame.deliver(number); });
  frame.finish();
}

}  // namespace

std::optional<Mapped> map_to_teams(const MappingContext& context, const std::string& name) {
  if (Region::in(context.region.body()).empty()) return std::nullopt;
  Function& body = *copy_of(context.region.body());
  const Sharing sharing(body);
  if (!sharing.is_possible || !share_locals(body, sharing.locals.getArrayRef(), context.hardware)) return std::nullopt;

  Mapped mapped{{.name = name, .mapping = edf::GpuMapping::Teams, .most_threads = context.hardware.largest_team},
                "a warp or a block for each iteration"};
  const Team team(*body.getParent(), context.hardware, sharing.largest_value);
  const std::vector<Region> inner_regions = Region::in(body);
  for (Instruction* write : sharing.common_writes) leave_to_one_thread(*write, team);
  for (const Region& region : inner_regions)
    mapped.inner_notes.push_back(
        share_out(region, team, sharing.writing_bodies.contains(&region.body()), context.is_fast));
  inline_calls(body);
  return_on_failure(body);
  write_kernel(context.region, body, mapped.kernel, context.hardware);
  return mapped;
}

}  // namespace vcc::targets::gpu
