// Each thread of a team runs the whole body, on its own copy of the locals, so they agree on every value and branch.
// They part only in the regions inside it. A write that all can see is done by one, between barriers.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/kept_rows.hpp"
#include "compiler/analysis/team_sharing.hpp"
#include "compiler/gpu/failures.hpp"
#include "compiler/gpu/frame.hpp"
#include "compiler/gpu/kernels.hpp"
#include "compiler/gpu/rows.hpp"
#include "compiler/gpu/team.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/instructions.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

void share_locals(Function& body, ArrayRef<AllocaInst*> locals, const Machine& machine) {
  for (AllocaInst* local : locals) {
    const std::uint64_t bytes = padded_size(*local);
    for (User* user : make_early_inc_range(local->users()))
      if (isa<LifetimeIntrinsic>(user)) cast<Instruction>(user)->eraseFromParent();
    Builder builder(&body.front(), body.front().getFirstNonPHIOrDbgOrAlloca());
    Value* all = shared_memory(*body.getParent(), bytes * (machine.has(Feature::Warps) ? edf::most_teams_in_block : 1),
                               local->getAlign());
    local->replaceAllUsesWith(
        builder.CreatePtrAdd(all, builder.CreateMul(emit_id(builder, Id::Thread, 1), builder.getInt64(bytes))));
    local->eraseFromParent();
  }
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

// What one region inside needs for the rows that it keeps: their streams, and two locals for each.
struct Keeping {
  SmallVector<std::size_t> streams;
  Values locals;
};

std::vector<Keeping> keep_rows(Function& body, const Schedule& schedule) {
  std::vector<Keeping> all(schedule.inner.size());
  if (!schedule.keep_rows) return all;
  for (const KeptRow& row : find_kept_rows(body, vector_cells(schedule))) {
    Builder builder(&body.front(), body.front().getFirstNonPHIOrDbgOrAlloca());
    Value* cells = emit_local(builder, ArrayType::get(row.type, std::uint64_t{kept_groups} * row.numbers));
    Value* is_held = emit_local(builder, builder.getInt1Ty());
    builder.CreateStore(builder.getFalse(), is_held);
    for (const auto [region, stream] : row.walks) {
      all[region].streams.push_back(stream);
      all[region].locals.append({cells, is_held});
    }
  }
  return all;
}

void share_out(const Region& region, const Schedule& schedule, const Team& team, bool writes, const Keeping& keeping) {
  const RegionTraits traits = region.traits();
  Function* walker = walk_rows(region.body(), schedule, keeping.streams);
  const bool fails = can_fail(region.body());
  replace_region(region, keeping.locals, [&](Builder& builder, const RegionOperands& operands) {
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
        arguments.append(operands.extras);
        emit_if(builder, builder.CreateCall(walker, arguments),
                [&] { builder.CreateStore(builder.getInt32(1), failed); });
      });
    });
    if (writes) team.barrier(builder);
    if (fails) leave_if_any(builder, team, failed);
    if (!region.is_reduction()) return;
    team.combine(builder, operands.total, traits.total_size, traits.total_alignment,
                 [&](Value* partial, Value* other) { call_merge(builder, region, partial, other, operands.captures); });
  });
}

void write_kernel(const WordRow& words, Function& body, edf::GpuKernel& kernel, const Machine& machine) {
  Builder builder(body.getContext());
  KernelFrame frame(builder, words, kernel.name, kernel.most_threads);
  const auto id = [&](Id which, unsigned axis) { return emit_id(builder, which, axis); };
  const auto for_blocks = [&](unsigned axis, function_ref<void(Value*)> visit) {
    Value* first = id(Id::Block, region_axes - 1 - axis);
    frame.for_share(axis, first, id(Id::GridSize, region_axes - 1 - axis), visit);
  };
  // Without warps a block has one team, and its compiler should see that all its threads loop alike.
  Value* in_block = machine.has(Feature::Warps) ? id(Id::BlockSize, 1) : builder.getInt64(1);
  Value* number = builder.CreateNSWMul(id(Id::Block, 0), in_block);
  if (machine.has(Feature::Warps)) number = builder.CreateNSWAdd(number, id(Id::Thread, 1));
  Value* teams = builder.CreateNSWMul(id(Id::GridSize, 0), in_block);
  Value* first = builder.CreateSelect(frame.may_run, number, frame.counts[2]);
  for_blocks(0, [&](Value* plane) {
    for_blocks(1, [&](Value* row) {
      frame.for_share(2, first, teams,
                      [&](Value* index) { builder.CreateCall(&body, frame.arguments({plane, row, index})); });
    });
  });
  if (words.region().is_reduction())
    emit_if(builder, builder.CreateIsNull(Team::lane(builder)), [&] { frame.deliver(frame.result_place(number)); });
  kernel.frame_bytes = frame.finish();
}

}  // namespace

edf::GpuKernel emit_on_teams(const KernelRequest& request) {
  const Schedule& schedule = request.schedule;
  Function& body = *copy_of(request.body.region.body());
  const TeamSharing sharing(body);
  const std::vector<Keeping> kept = keep_rows(body, schedule);
  share_locals(body, sharing.locals.getArrayRef(), request.machine);

  const Team team(*body.getParent(), request.machine, sharing.largest_value);
  const std::vector<Region> inner_regions = Region::in(body);
  for (Instruction* write : sharing.common_writes) leave_to_one_thread(*write, team);
  for (const auto& [region, inner, keeping] : zip_equal(inner_regions, schedule.inner, kept))
    share_out(region, inner, team, sharing.writing_bodies.contains(&region.body()), keeping);
  inline_calls(body);
  return_on_failure(body);

  edf::GpuKernel kernel{
      .name = request.prefix + "_teams", .form = edf::GpuForm::Teams, .most_threads = request.machine.largest_team};
  write_kernel(request.row, body, kernel, request.machine);
  return kernel;
}

}  // namespace vcc::compiler::gpu
