#include "compiler/cpu/tasks.hpp"

#include <llvm/IR/Module.h>

#include "compiler/ir/callbacks.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

// In tasks. Two threads beat one well before each has a whole task.
constexpr double least_split_work = 0.5;

// What the control code hands to its tasks.
enum Field : unsigned {
  Counts = 0,
  Sizes = Counts + region_axes,
  Parts = Sizes + region_axes,
  Identity = Parts + region_axes,
  Partials,
  Captures
};

class Spreader {
 public:
  Spreader(const Region& region, const Box& box, const Schedule& schedule)
      : region_(region), box_(box), schedule_(schedule), traits_(region.traits()) {
    LLVMContext& context = region.call().getContext();
    SmallVector<Type*> fields(Identity, Type::getInt64Ty(context));
    fields.append(2, PointerType::getUnqual(context));
    fields.append(types_of(region.captures()));
    plan_type_ = StructType::get(context, fields);
  }

  Function* write_task(const Twine& name) {
    Builder builder(region_.call().getContext());
    Type* pointer = builder.getPtrTy();
    task_ = start_function(builder, *region_.body().getParent(), name, builder.getInt32Ty(),
                           {pointer, pointer, builder.getInt64Ty()});
    task_->addFnAttr(Attribute::NoInline);
    const auto field = [&](unsigned position) {
      return builder.CreateLoad(plan_type_->getElementType(position),
                                builder.CreateStructGEP(plan_type_, task_->getArg(1), position));
    };

    // Consecutive tasks go to one thread, so the axis that is cut first changes most slowly.
    PerAxis<Value*> begin{};
    PerAxis<Value*> end{};
    Value* rest = task_->getArg(2);
    Value* iterations = builder.getInt64(1);
    for (const unsigned axis : reverse(box_.split_order)) {
      begin[axis] = builder.getInt64(0);
      end[axis] = builder.getInt64(1);
      if (!exists(axis)) continue;
      // LLVM would not write out a loop's count that holds a division, so it must not see this one.
      Value* part = builder.CreateFreeze(builder.CreateURem(rest, field(Parts + axis)));
      begin[axis] = builder.CreateNSWMul(part, field(Sizes + axis));
      Value* left = builder.CreateNSWSub(field(Counts + axis), begin[axis]);
      end[axis] = builder.CreateNSWAdd(begin[axis], emit_min(builder, field(Sizes + axis), left));
      builder.CreateAssumption(builder.CreateICmpSGE(begin[axis], builder.getInt64(0)));
      rest = builder.CreateUDiv(rest, field(Parts + axis));
      iterations = builder.CreateMul(iterations, field(Counts + axis));
    }

    SmallVector<Value*> captures;
    for (unsigned position = Captures; position < plan_type_->getNumElements(); ++position)
      captures.push_back(field(position));
    Value* total = ConstantPointerNull::get(builder.getPtrTy());
    if (region_.is_reduction()) {
      total = emit_local_bytes(builder, traits_.total_size, traits_.total_alignment);
      copy_total(builder, total, field(Identity));
    }
    call_box(builder, box_, {begin, end, iterations, total, captures});
    if (region_.is_reduction()) copy_total(builder, partial(builder, field(Partials), task_->getArg(2)), total);
    builder.CreateRet(builder.getInt32(0));
    return task_;
  }

  void write_dispatch(Builder& builder, const RegionOperands& operands, Value* iteration_work) {
    Value* plan = emit_local(builder, plan_type_);
    const auto set = [&](unsigned position, Value* value) {
      builder.CreateStore(value, builder.CreateStructGEP(plan_type_, plan, position));
    };
    for (const auto& [position, capture] : enumerate(operands.captures))
      set(Captures + static_cast<unsigned>(position), capture);
    Value* partials = nullptr;
    if (region_.is_reduction()) {
      partials = emit_local_bytes(builder, schedule_.tasks * traits_.total_size, traits_.total_alignment);
      set(Identity, operands.total);
      set(Partials, partials);
    }

    Value* wanted = tasks_wanted(builder, operands, iteration_work);
    Value* one = builder.getInt64(1);
    Value* tasks = one;
    const auto divide_up = [&](Value* amount, Value* by) {
      return builder.CreateAdd(builder.CreateUDiv(builder.CreateSub(amount, one), by), one);
    };
    for (const unsigned axis : box_.split_order) {
      if (!exists(axis)) continue;
      Value* granule = builder.getInt64(static_cast<std::uint64_t>(schedule_.granule[axis]));
      Value* granules = divide_up(operands.counts[axis], granule);
      Value* per_part = divide_up(granules, wanted);
      Value* parts = divide_up(granules, per_part);
      set(Counts + axis, operands.counts[axis]);
      set(Sizes + axis, builder.CreateMul(per_part, granule));
      set(Parts + axis, parts);
      wanted = builder.CreateUDiv(wanted, parts);
      tasks = builder.CreateMul(tasks, parts);
    }

    Value* host = operands.extras.front();
    const auto check = [&](Value* status) { abandon_if(builder, builder.CreateIsNotNull(status)); };
    emit_if(
        builder, builder.CreateICmpEQ(tasks, one),
        [&] { check(builder.CreateCall(task_, {host, plan, builder.getInt64(0)})); },
        [&] { check(call_back(builder, edf::Callback::Parallel, builder.getInt32Ty(), {host, task_, plan, tasks})); });
    if (!region_.is_reduction()) return;
    emit_for(builder, builder.getInt64(0), tasks, 1, [&](Value* task) {
      call_merge(builder, region_, operands.total, partial(builder, partials, task), operands.captures);
    });
  }

 private:
  bool exists(unsigned axis) const { return axis + traits_.rank >= region_axes; }

  void copy_total(Builder& builder, Value* to, Value* from) const {
    builder.CreateMemCpy(to, traits_.total_alignment, from, traits_.total_alignment, traits_.total_size);
  }

  Value* partial(Builder& builder, Value* partials, Value* task) const {
    return builder.CreateInBoundsGEP(ArrayType::get(builder.getInt8Ty(), traits_.total_size), partials, task);
  }

  Value* tasks_wanted(Builder& builder, const RegionOperands& operands, Value* iteration_work) const {
    Type* real = builder.getDoubleTy();
    Value* work = iteration_work;
    for (Value* count : operands.counts) work = builder.CreateFMul(work, builder.CreateSIToFP(count, real));
    Value* tasks = builder.CreateFMul(work, ConstantFP::get(real, 1.0 / schedule_.task_work));
    const auto at_least = [&](double least) { return builder.CreateFCmpOGE(tasks, ConstantFP::get(real, least)); };
    // A few tasks are a power of two, so that they share out evenly, and loops over one tensor cut it at the same
    // places.
    Value* few = builder.CreateSelect(at_least(least_split_work), builder.getInt64(2), builder.getInt64(1));
    for (const unsigned count : {4, 8})
      few = builder.CreateSelect(at_least(0.75 * count), builder.getInt64(count), few);
    Value* most = builder.getInt64(schedule_.tasks);
    Value* many = builder.CreateFPToSI(builder.CreateMinNum(tasks, builder.CreateSIToFP(most, real)), most->getType());
    // With a `task_work` of 1, each iteration is meant as a task.
    return emit_min(builder, builder.CreateSelect(at_least(schedule_.task_work == 1 ? 1 : 12), many, few), most);
  }

  const Region& region_;
  const Box& box_;
  const Schedule& schedule_;
  RegionTraits traits_;
  StructType* plan_type_;
  Function* task_ = nullptr;
};

Value* evaluate(Builder& builder, const WorkBound& work, const RegionOperands& operands) {
  Type* real = builder.getDoubleTy();
  Value* sum = ConstantFP::get(real, 0);
  for (const WorkBound::Term& term : work.terms) {
    Value* product = ConstantFP::get(real, term.factor);
    for (const Value* input : term.inputs) {
      const unsigned position = cast<Argument>(input)->getArgNo();
      Value* value =
          position < region_axes ? operands.counts[position] : operands.captures[position - Region::first_body_capture];
      product =
          builder.CreateFMul(product, builder.CreateUnaryIntrinsic(Intrinsic::fabs, builder.CreateSIToFP(value, real)));
    }
    sum = builder.CreateFAdd(sum, product);
  }
  return sum;
}

}  // namespace

Function* run_on_threads(const Region& region, const Box& box, const Schedule& schedule, const WorkBound& work,
                         const Twine& task_name) {
  Spreader spreader(region, box, schedule);
  Function* task = spreader.write_task(task_name);
  replace_region(region, region.call().getFunction()->getArg(0), [&](Builder& builder, const RegionOperands& operands) {
    spreader.write_dispatch(builder, operands, evaluate(builder, work, operands));
  });
  return task;
}

}  // namespace vcc::compiler
