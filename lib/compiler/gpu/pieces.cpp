#include "compiler/gpu/pieces.hpp"

#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/ir/box.hpp"
#include "compiler/ir/builtins.hpp"
#include "compiler/ir/closure.hpp"
#include "compiler/schedule/gpu_body.hpp"

namespace vcc::compiler::gpu {

using namespace llvm;

namespace {

// These fill a large GPU, and make a piece worth the merging of its result.
struct PieceSizes {
  std::uint64_t wanted;  // pieces, over all the iterations
  std::uint64_t least_length;
  std::uint64_t least_pieces;
};
constexpr PieceSizes for_teams{1024, 4096, 2};
constexpr PieceSizes for_threads{256 << 10, 64, 4};

// In indices. A run then begins as well aligned as its row.
constexpr std::uint64_t run_granule = 256;

class PieceCutter {
 public:
  PieceCutter(const Region& region, bool along_rows, const Planning& planning)
      : region_(region), inner_(regions_in_order(region.body())), along_rows_(along_rows), planning_(planning) {}

  std::vector<ScheduledRegion> cut() && {
    emit_in_place_of(
        region_.call(), region_.call(), [&](Builder& builder) { return choose_pieces(builder); },
        [&](Builder& builder) { emit_regions(builder); });
    return std::move(made_);
  }

 private:
  // The captures that are added, before those of each inner region: a run's length, and where its results go.
  enum Added : unsigned { Pieces, Columns, PerRegion };

  Value* count_of(const Region& inner) const {
    Value* count = inner.count(region_axes - 1);
    return isa<Argument>(count) ? region_.operand_for(*cast<Argument>(count)) : count;
  }

  Value* choose_pieces(Builder& builder) {
    const PieceSizes sizes = along_rows_ ? for_teams : for_threads;
    const auto limited = [&](Value* count) {
      return emit_max(builder, emit_min(builder, count, builder.getInt64(sizes.wanted)), builder.getInt64(1));
    };
    iterations_ = builder.CreateMul(limited(region_.count(1)), limited(region_.count(2)));
    Value* longest = builder.getInt64(1);
    for (const Region& inner : inner_) longest = emit_max(builder, longest, count_of(inner));
    pieces_ = emit_min(builder, builder.CreateUDiv(builder.getInt64(sizes.wanted), iterations_),
                       builder.CreateUDiv(longest, builder.getInt64(sizes.least_length)));
    if (!along_rows_ && inner_.size() > 1) {
      // Each thread merges the pieces of the regions before its own, which must not outweigh its piece.
      Value* bits = builder.CreateSub(builder.getInt64(64),
                                      builder.CreateBinaryIntrinsic(Intrinsic::ctlz, longest, builder.getFalse()));
      pieces_ = emit_min(builder, pieces_, builder.CreateShl(builder.getInt64(1), builder.CreateLShr(bits, 1)));
    }
    return builder.CreateICmpUGE(pieces_, builder.getInt64(sizes.least_pieces));
  }

  void emit_regions(Builder& builder) {
    Values captures = region_.captures();
    captures.append({pieces_, region_.count(2)});
    Values allocations;
    for (const Region& inner : inner_) {
      Value* length = emit_divide_up(builder, emit_max(builder, count_of(inner), builder.getInt64(0)), pieces_);
      captures.push_back(builder.CreateMul(emit_divide_up(builder, length, builder.getInt64(run_granule)),
                                           builder.getInt64(run_granule)));
      Value* bytes =
          builder.CreateMul(builder.CreateMul(iterations_, pieces_), builder.getInt64(inner.traits().total_size));
      captures.push_back(inner.is_reduction() ? allocations.emplace_back(emit_allocation(builder, bytes))
                                              : ConstantPointerNull::get(builder.getPtrTy()));
    }
    for (std::size_t phase = 0; phase <= inner_.size(); ++phase) emit_phase(builder, phase, captures);
    for (Value* allocation : allocations) emit_release(builder, allocation);
  }

  // The last phase is what follows the last inner region.
  void emit_phase(Builder& builder, std::size_t phase, const Values& captures) {
    const bool is_last = phase == inner_.size();
    SmallVector<Type*> parameters(region_.body().getFunctionType()->params().take_front(Region::first_body_capture));
    parameters.append(types_of(captures));
    ValueToValueMapTy map;
    Function& body = *copy_with_parameters(region_.body(), parameters, map);
    Argument* piece = body.getArg(region_.first_axis() - 1);
    piece->replaceAllUsesWith(builder.getInt64(0));
    const auto copy = [&](std::size_t number) { return Region(cast<CallInst>(map[&inner_[number].call()])); };

    for (std::size_t earlier = 0; earlier < phase; ++earlier) merge_pieces(copy(earlier), earlier);
    if (!is_last) end_at(run_piece(copy(phase), phase, piece));
    inline_bodies(body);
    planning_.optimizer.simplify(body);
    if (is_last && body.size() == 1 && body.front().size() == 1) return;

    Region::describe(body, {RegionKind::Loop, region_.traits().rank + (is_last ? 0 : 1), 0, Align(), ""});
    PerAxis<Value*> counts{region_.count(0), region_.count(1), region_.count(2)};
    if (!is_last) counts[piece->getArgNo()] = pieces_;
    const Region made = call_region(builder, body, nullptr, nullptr, counts, captures);
    const bool is_for_teams = (along_rows_ || is_last) && !Region::in(body).empty();
    made_.push_back({made, schedule_in_form(made, is_for_teams ? Form::GpuTeams : Form::GpuThreads, planning_)});
  }

  static Value* added(const Region& inner, std::size_t from_end) {
    const Function& body = *inner.call().getFunction();
    return body.getArg(body.arg_size() - from_end);
  }
  Value* pieces_in(const Region& inner) const { return added(inner, PerRegion - Pieces + 2 * inner_.size()); }
  Value* length_in(const Region& inner, std::size_t number) const { return added(inner, 2 * (inner_.size() - number)); }

  // Where this iteration's pieces of a reduction leave their results.
  Value* results_of(Builder& builder, const Region& inner, std::size_t number) const {
    const Function& body = *inner.call().getFunction();
    Value* iteration = body.getArg(2);
    if (region_.traits().rank == 2)
      iteration = builder.CreateAdd(
          builder.CreateMul(body.getArg(1), added(inner, PerRegion - Columns + 2 * inner_.size())), iteration);
    return builder.CreateGEP(result_type(inner), added(inner, 2 * (inner_.size() - number) - 1),
                             builder.CreateMul(iteration, pieces_in(inner)));
  }

  static Type* result_type(const Region& inner) {
    return ArrayType::get(Type::getInt8Ty(inner.call().getContext()), inner.traits().total_size);
  }

  // Puts a region with the same merge, and more captures, in place of `inner`. `write` gets its body's parameters, up
  // to the old captures, and then the new ones.
  Region replace(const Region& inner, Value* count, const Values& more,
                 function_ref<void(Builder&, Values& own, ArrayRef<Value*> more)> write) const {
    Values captures = inner.captures();
    captures.append(more);
    const auto wrap = [&](Function& old, function_ref<void(Builder&, Values&, ArrayRef<Value*>)> contents) {
      Builder builder(old.getContext());
      SmallVector<Type*> parameters(old.getFunctionType()->params());
      parameters.append(types_of(more));
      Function* made = start_function(builder, *old.getParent(), old.getName(), builder.getVoidTy(), parameters);
      Values own = parameters_of(*made);
      own.truncate(old.arg_size());
      contents(builder, own, parameters_of(*made, old.arg_size()));
      builder.CreateRetVoid();
      inline_bodies(*made);
      planning_.optimizer.simplify(*made);
      return made;
    };
    Function* body = wrap(inner.body(), write);
    Region::describe(*body, inner.traits());
    Function* merge = nullptr;
    if (inner.is_reduction())
      merge = wrap(inner.merge(),
                   [&](Builder& builder, Values& own, ArrayRef<Value*>) { builder.CreateCall(&inner.merge(), own); });
    Builder builder(&inner.call());
    const Region made =
        call_region(builder, *body, merge, inner.total(), {builder.getInt64(1), builder.getInt64(1), count}, captures);
    inner.call().eraseFromParent();
    return made;
  }

  void merge_pieces(const Region& inner, std::size_t number) const {
    if (!inner.is_reduction()) return void(inner.call().eraseFromParent());
    const RegionTraits traits = inner.traits();
    Builder before(&inner.call());
    replace(inner, pieces_in(inner), {results_of(before, inner, number)},
            [&](Builder& builder, Values& own, ArrayRef<Value*> more) {
              Value* other = emit_local_bytes(builder, traits.total_size, traits.total_alignment);
              builder.CreateMemCpy(other, traits.total_alignment,
                                   builder.CreateGEP(result_type(inner), more[0], own[2]), traits.total_alignment,
                                   traits.total_size);
              call_merge(builder, inner, own[region_axes], other, ArrayRef(own).drop_front(Region::first_body_capture));
            });
  }

  // Returns the last instruction that it has written.
  Instruction& run_piece(const Region& inner, std::size_t number, Value* piece) const {
    Builder before(&inner.call());
    Value* count = inner.count(region_axes - 1);
    Value* first = along_rows_ ? before.CreateNSWMul(piece, length_in(inner, number)) : piece;
    Value* left =
        emit_max(before, before.CreateNSWSub(emit_max(before, count, before.getInt64(0)), first), before.getInt64(0));
    count =
        along_rows_ ? emit_min(before, left, length_in(inner, number)) : emit_divide_up(before, left, pieces_in(inner));
    const Region made =
        replace(inner, count, {first, pieces_in(inner)}, [&](Builder& builder, Values& own, ArrayRef<Value*> more) {
          own[2] = builder.CreateNSWAdd(more[0], along_rows_ ? own[2] : builder.CreateNSWMul(own[2], more[1]));
          builder.CreateCall(&inner.body(), own);
        });
    if (!made.is_reduction()) return made.call();
    const RegionTraits traits = made.traits();
    Builder after(made.call().getNextNode());
    Value* place = after.CreateGEP(result_type(made), results_of(after, made, number), piece);
    return *after.CreateMemCpy(place, traits.total_alignment, made.total(), traits.total_alignment, traits.total_size);
  }

  // The body then returns after this instruction, and wherever it can no longer reach it.
  static void end_at(Instruction& last) {
    Function& body = *last.getFunction();
    last.getParent()->splitBasicBlock(last.getNextNode());
    const df_iterator_default_set<BasicBlock*> leading = [&] {
      df_iterator_default_set<BasicBlock*> found;
      for ([[maybe_unused]] BasicBlock* block : inverse_depth_first_ext(last.getParent(), found)) {
      }
      return found;
    }();
    BasicBlock* end = BasicBlock::Create(body.getContext(), "", &body);
    ReturnInst::Create(body.getContext(), end);
    for (BasicBlock& block : body) {
      for (unsigned way = 0; leading.contains(&block) && way < succ_size(&block); ++way) {
        BasicBlock* next = block.getTerminator()->getSuccessor(way);
        // A failure on the way has to stop the launch before any piece is run.
        if (leading.contains(next) || (&block != last.getParent() && isa<UnreachableInst>(next->getTerminator())))
          continue;
        next->removePredecessor(&block, true);
        block.getTerminator()->setSuccessor(way, end);
      }
    }
    removeUnreachableBlocks(body);
  }

  Region region_;
  std::vector<Region> inner_;
  bool along_rows_;
  const Planning& planning_;
  Value* iterations_ = nullptr;
  Value* pieces_ = nullptr;
  std::vector<ScheduledRegion> made_;
};

}  // namespace

std::vector<ScheduledRegion> cut_into_pieces(const Region& region, bool along_rows, const Planning& planning) {
  gpu_body(region, planning.optimizer);
  return PieceCutter(region, along_rows, planning).cut();
}

}  // namespace vcc::compiler::gpu
