#include "runtime/chips/launch.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "runtime/check/checker.hpp"
#include "runtime/program/fallback.hpp"
#include "runtime/queue/future_arguments.hpp"
#include "support/loop_clock.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

Index extent_at(const edf::SlotRow& row, const Slot* slots, AxisPlace place) {
  return slots[row.tensors[place.tensor].extent_slot(place.axis)].bits;
}

class LaunchTask final : public Task {
 public:
  LaunchTask(Chip& chip, Launcher& launcher, const Arguments& arguments, LaunchMode mode, Futures futures)
      : kernel_(launcher.program.kernel()),
        chip_(chip),
        launcher_(launcher),
        mode_(mode),
        arguments_(arguments.slots, arguments.slots + kernel_.signature.parameters.slots) {
    if (std::ranges::all_of(futures, [](const FutureArgument& future) { return future.task->has_result(); })) {
      for (const FutureArgument& future : futures) take_result(future, arguments_);
    } else {
      futures_ = std::make_unique<FutureArguments>(futures);
    }
    buffers_.reserve(kernel_.signature.parameters.tensors.size());
    for (Buffer* buffer : std::span(arguments.buffers, kernel_.signature.parameters.tensors.size()))
      buffers_.push_back(share_buffer(buffer));
    if (mode == LaunchMode::Execute && !chip.device().has_host_memory() && !chip.mirrors().empty()) {
      given_buffers_.assign(arguments.buffers, arguments.buffers + buffers_.size());
      chip.mirrors().join_overlapping(kernel_.signature.parameters, arguments_, buffers_);
    }
    plan_ = launcher.tuner.plan(arguments_, mode);
    results_.resize(kernel_.signature.result.slots);
  }

  bool tunes_first() const { return plan_.tune_first; }
  bool is_small() const { return !futures_ && launcher_.program.is_small(arguments_); }

  // It waits until the arguments are known.
  void record() const {
    if (chip_.recorder() != nullptr && !futures_) chip_.recorder()->record(launcher_.program, arguments_);
  }

 private:
  bool can_overlap() const override {
    const Program& program = launcher_.program;
    if (!chip_.device().queues() || mode_ != LaunchMode::Execute || !plan_.code || plan_.tune_first ||
        program.is_checked() || !program.module()->formats().empty() || chip_.profile() != nullptr)
      return false;
    const edf::Variant& variant = plan_.code.variant();
    return !futures_ || futures_->can_pass_on(chip_.device(), [&](std::size_t slot) {
      return chip_.recorder() != nullptr || std::ranges::count(variant.short_slots, slot) != 0 ||
             std::ranges::count(variant.guards, slot, &edf::Guard::slot) != 0;
    });
  }

  bool start() override {
    if (!can_overlap()) return run(), false;
    underway_ = std::make_unique<Underway>(Underway{chip_.shared_from_this()});
    try {
      run();
    } catch (const Error& error) {
      underway_->error = error.what();
    }
    return true;
  }

  // The failure of a launch that gave this one an argument comes first, since it is the cause of any other.
  void complete() override {
    const std::unique_ptr<Underway> launch = std::move(underway_);
    const std::unique_ptr<FutureArguments> futures = std::move(futures_);
    try {
      if (launch->ticket != nullptr)
        chip_.device().finish(launch->ticket, reinterpret_cast<std::uint64_t*>(results_.data()));
    } catch (const Error& error) {
      if (futures) futures->throw_if_failed();
      kernel_.fail(error.what());
    }
    if (futures) futures->throw_if_failed();
    if (launch->error) throw Error(*launch->error);
  }

  VccTicket* ticket_on(const Device& device) const override {
    return &device == &chip_.device() && underway_ && !underway_->error ? underway_->ticket : nullptr;
  }

  void run() override {
    const std::vector<BufferRef> buffers = std::move(buffers_);
    if (futures_) take_futures();
    try {
      for (const BufferRef& buffer : buffers) buffer.get()->prepare();
      if (plan_.tune_first)
        traced(Activity::Tuning, [&] { plan_.code = launcher_.tuner.tune({arguments_, buffers}, mode_); });
      if (mode_ == LaunchMode::Skip) {
        traced(Activity::Skipped, [&] { skip(buffers); });
      } else {
        traced(launcher_.program.problem().empty() ? Activity::Launch : Activity::Fallback, [&] { execute(buffers); });
      }
    } catch (const std::exception& error) {
      kernel_.fail(error.what());
    }
  }

  // It lets go of their tasks as soon as it can, or a chain of launches would keep them all.
  void take_futures() {
    std::unique_ptr<FutureArguments> futures = std::move(futures_);
    if (std::vector<VccLateArgument> late = futures->fill(arguments_, chip_.device()); !late.empty()) {
      underway_->late = std::move(late);
      futures_ = std::move(futures);
    }
    record();
    plan_ = launcher_.tuner.plan(arguments_, mode_);
  }

  template <class Work>
  void traced(Activity activity, Work work) const {
    profiled(chip_.profile(), activity, work, [&](edf::Json& details) {
      const Program& program = launcher_.program;
      details = {{"device", chip_.name()},
                 {"shape", tuning::describe_shape(kernel_.signature, arguments_)},
                 {"variant", plan_.code           ? plan_.code.variant().name
                             : launcher_.stand_in ? "native"
                                                  : "original body"}};
      if (!program.problem().empty()) details["cause"] = program.problem();
      return program.name();
    });
  }

  void execute(const std::vector<BufferRef>& buffers) {
    const bool suspect =
        std::ranges::any_of(buffers, [](const BufferRef& buffer) { return buffer.get()->history().is_suspect(); });
    const auto checker =
        launcher_.program.is_checked() ? std::make_unique<Checker>(launcher_.program, arguments_, buffers) : nullptr;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      if (!kernel_.signature.parameters.tensors[i].writable) continue;
      buffers[i].get()->mark_written();
      buffers[i].get()->contents().set_defined(Defined::All);
      if (!checker) buffers[i].get()->contents().written().clear();
      buffers[i].get()->set_history(nullptr, suspect);
    }
    KernelHost host{&chip_, {}};
    if (checker) {
      checker->run(plan_.code, host, results_);
    } else if (underway_) {
      underway_->ticket = plan_.code.start(host, arguments_, results_, underway_->late);
    } else if (plan_.code) {
      std::optional<LoopClock> clock;
      if (Profile* profile = chip_.profile())
        clock.emplace([&, profile](const char* location, LoopClock::Time start, LoopClock::Time end) {
          profile->record_loop(launcher_.program.name(), location, start, end);
        });
      plan_.code.run(host, arguments_, results_);
    } else {
      fall_back(kernel_, launcher_.stand_in.get(), host, arguments_, buffers, results_);
    }
    std::vector<BufferRef> given(given_buffers_.size());
    std::ranges::transform(given_buffers_, given.begin(), share_buffer);
    restore_addresses(given);
    collect_tensors(host, given.empty() ? buffers : given);
    for (const BufferRef& result : result_buffers_) result.get()->set_history(nullptr, suspect);
  }

  // The result's scalars are zero already.
  void skip(const std::vector<BufferRef>& buffers) {
    const edf::Signature& signature = kernel_.signature;
    for (std::size_t i = 0; i < buffers.size(); ++i)
      if (signature.parameters.tensors[i].writable) buffers[i].get()->set_history(&kernel_.name, true);
    for (const edf::TensorUse& tensor : signature.result.tensors) {
      const Index cells = tensor.store_dense(signature.parameters.sizes_in(arguments_), results_);
      Buffer& buffer =
          *result_buffers_.emplace_back(Buffer::create(&chip_, cells * tensor.cell_size, tensor.cell_size)).get();
      buffer.set_history(&kernel_.name, true);
      results_[tensor.first_slot].bits = static_cast<Index>(buffer.address());
    }
  }

  // A tensor that was moved in, and joined with another, is returned as it was given.
  void restore_addresses(const std::vector<BufferRef>& given) {
    for (const edf::TensorUse& result : kernel_.signature.result.tensors) {
      Index& address = results_[result.first_slot].bits;
      for (std::size_t i = 0; i < given.size(); ++i) {
        const edf::TensorUse& parameter = kernel_.signature.parameters.tensors[i];
        if (!parameter.is_view && address == arguments_[parameter.first_slot].bits)
          address = static_cast<Index>(given[i].get()->address());
      }
    }
  }

  // A returned tensor is one that the kernel allocated, or one that was moved into it.
  void collect_tensors(const KernelHost& host, const std::vector<BufferRef>& arguments) {
    const edf::Signature& signature = kernel_.signature;
    for (const edf::TensorUse& tensor : signature.result.tensors) {
      const auto address = static_cast<VccAddress>(results_[tensor.first_slot].bits);
      Buffer* buffer = find_buffer(host.buffers, address);
      if (buffer == nullptr) buffer = find_buffer(arguments, address);
      if (buffer == nullptr) throw Error("the returned tensor has no memory: it was default-constructed or moved from");
      buffer->contents().set_cell_size(tensor.cell_size);
      buffer->contents().set_defined(Defined::All);
      result_buffers_.push_back(share_buffer(buffer));
    }
    for (const auto& [first, other] : kernel_.result_rules) {
      const Index given = extent_at(signature.parameters, arguments_.data(), first);
      const Index returned = extent_at(signature.result, results_.data(), other);
      const edf::TensorUse& source = signature.parameters.tensors[first.tensor];
      if (given != returned)
        throw Error(cat("axis ", source.axes[first.axis].name, " is ", returned, " in the result but ", given, " in ",
                        launcher_.program.describe_parameter(source.parameter)));
    }
  }

  struct Underway {
    std::shared_ptr<Owner> chip;
    std::vector<VccLateArgument> late = {};
    VccTicket* ticket = nullptr;
    std::optional<std::string> error = {};
  };

  const Kernel& kernel_;
  Chip& chip_;  // its buffers keep it alive, and so does a vcc::Context until its queue is empty
  Launcher& launcher_;
  Tuner::Plan plan_;
  LaunchMode mode_;
  std::vector<Slot> arguments_;
  std::unique_ptr<FutureArguments> futures_;  // unless all were ready
  std::unique_ptr<Underway> underway_;
  std::vector<BufferRef> buffers_;
  std::vector<Buffer*> given_buffers_;  // if some of `buffers_` may stand in for these, which they then keep alive
};

void check_axes(const Kernel& kernel, const Program& program, const Slot* slots) {
  const edf::SlotRow& row = kernel.signature.parameters;
  for (const auto& [first, other] : kernel.parameter_rules) {
    const Index expected = extent_at(row, slots, first);
    const Index found = extent_at(row, slots, other);
    if (expected != found)
      kernel.fail(cat("axis ", row.tensors[first.tensor].axes[first.axis].name, " is ", expected, " in ",
                      program.describe_parameter(row.tensors[first.tensor].parameter), " but ", found, " in ",
                      program.describe_parameter(row.tensors[other.tensor].parameter)));
  }
}

}  // namespace

PlannedLaunch plan_launch(Chip& chip, Launcher& launcher, const Arguments& arguments, LaunchMode mode,
                          Futures futures) {
  const Program& program = launcher.program;
  const Kernel& kernel = program.kernel();
  check_axes(kernel, program, arguments.slots);
  if (chip.recorder() != nullptr && futures.empty())
    chip.recorder()->record(program, {arguments.slots, kernel.signature.parameters.slots});
  if (!program.problem().empty() && chip.settings().fallback == Fallback::Error)
    kernel.fail(cat("VCC_FALLBACK=error forbids running the original body, and ", program.problem()));

  auto task = std::make_unique<LaunchTask>(chip, launcher, arguments, mode, futures);
  if (!futures.empty()) task->record();
  Work work = task->is_small() ? Work::Small : Work::Large;
  // When a dry run ends, its choices are in the cache.
  if (mode == LaunchMode::Skip) work = task->tunes_first() ? Work::Blocking : Work::Small;
  return {std::move(task), work};
}

Task* queue_launch(Chip& chip, Launcher& launcher, const Arguments& arguments, LaunchMode mode, Futures futures) {
  auto [task, work] = plan_launch(chip, launcher, arguments, mode, futures);
  return submit_holding(chip.queue(), std::move(task), work,
                        {arguments.buffers, launcher.program.kernel().signature.parameters.tensors.size()});
}

}  // namespace vcc::detail
