#include "runtime/chips/spread_launch.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "runtime/chips/spread_result.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

std::string operation_of(const Kernel& kernel, LaunchMode mode) {
  return (mode == LaunchMode::Skip ? "a skipped launch of " : "a launch of ") + kernel.name.qualified();
}

// A kernel pairs index i of one argument with index i of another, so those must be the same coordinate.
void check_spread_axes(const Kernel& kernel, const Arguments& arguments) {
  const auto& tensors = kernel.signature.parameters.tensors;
  std::map<std::string_view, std::pair<const layout::Partition::Axis*, std::size_t>> first_uses;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    for (std::size_t axis = 0; axis < tensors[i].axes.size(); ++axis) {
      const Index tag = arguments.slots[tensors[i].origin_slot(axis)].bits;
      if (!layout::is_tag(tag)) continue;
      const layout::Partition::Axis& spread = partition_of(*arguments.buffers[i]).tagged(tag);
      const auto [first, parameter] =
          first_uses.try_emplace(tensors[i].axes[axis].name, &spread, tensors[i].parameter).first->second;
      if (!first->is_spread_like(spread))
        throw Error(cat("axis ", tensors[i].axes[axis].name,
                        " has another size, or is spread over the chips in another way, in argument ",
                        tensors[i].parameter + 1, " than in argument ", parameter + 1,
                        "; use Context::respread, or rename it"));
    }
  }
}

// All but padding, and the addresses, of which only the offset in the buffer means the same on each rank.
std::uint64_t hash_of_numbers(const edf::SlotRow& row, const Arguments& arguments) {
  std::vector<Slot> slots(arguments.slots, arguments.slots + row.slots);
  for (const std::size_t slot : row.value_slots) slots[slot] = {};
  for (const edf::ScalarUse& scalar : row.scalars) scalar.store(scalar.load({arguments.slots, row.slots}), slots);
  for (std::size_t i = 0; i < row.tensors.size(); ++i)
    if (slots[row.tensors[i].first_slot].address != nullptr)
      slots[row.tensors[i].first_slot].bits -= static_cast<Index>(arguments.buffers[i]->address());
  return hash_bytes({reinterpret_cast<const char*>(slots.data()), slots.size() * sizeof(Slot)});
}

class SpreadLaunch final : public Task {
 public:
  SpreadLaunch(ChipGroup& chips, const Kernel& kernel, const Arguments& arguments, LaunchMode mode, Futures futures)
      : chips_(chips), kernel_(kernel), mode_(mode) {
    const edf::Signature& signature = kernel.signature;
    for (Buffer* buffer : std::span(arguments.buffers, signature.parameters.tensors.size()))
      buffers_.push_back(share_buffer(buffer));
    std::vector<std::vector<Slot>> slots;
    try {
      if (chips_.count() > 1) check_spread_axes(kernel, arguments);
      for (const edf::TensorUse& tensor : signature.result.tensors)
        tensors_.emplace_back(tensor, signature.parameters, arguments, chips_.count());
      for (std::size_t position = 0; position < chips_.local().size(); ++position)
        slots.push_back(slots_on(position, arguments));
    } catch (const Error& error) {
      kernel.fail(error.what());
    }
    for (std::size_t position = 0; position < slots.size(); ++position) plan(position, slots[position], futures);
    if (chips_.link() != nullptr) numbers_ = hash_of_numbers(program_->signature().parameters, arguments);
  }

  Work work() const { return work_ == Work::Small && chips_.link() != nullptr ? Work::Large : work_; }

 private:
  std::vector<Slot> slots_on(std::size_t position, const Arguments& arguments) const {
    const edf::SlotRow& row = kernel_.signature.parameters;
    const Index chip = chips_.first() + static_cast<Index>(position);
    std::vector<Slot> slots(arguments.slots, arguments.slots + row.slots);
    for (const std::size_t slot : row.contexts) {
      slots[slot].bits = chip;
      slots[slot + 1].bits = chips_.count();
    }
    for (std::size_t i = 0; i < row.tensors.size(); ++i) {
      Buffer& whole = *buffers_[i].get();
      const edf::TensorUse& tensor = row.tensors[i];
      if (slots[tensor.first_slot].address != nullptr)
        slots[tensor.first_slot].bits += static_cast<Index>(part_at(whole, position).address() - whole.address());
      auto* numbers = reinterpret_cast<Index*>(slots.data());
      partition_of(whole).localise(chip, *tensor.form, numbers + tensor.extent_slot(0),
                                   numbers + tensor.origin_slot(0));
    }
    return slots;
  }

  void plan(std::size_t position, const std::vector<Slot>& slots, Futures futures) {
    Chip& chip = *chips_.local()[position];
    std::vector<Buffer*> parts;
    parts.reserve(buffers_.size());
    for (const BufferRef& buffer : buffers_) parts.push_back(&part_at(*buffer.get(), position));
    Launcher& launcher = chip.launcher(kernel_);
    program_ = &launcher.program;
    PlannedLaunch planned = plan_launch(chip, launcher, {slots.data(), parts.data(), nullptr, false}, mode_, futures);
    launches_.push_back(std::move(planned.task));
    work_ = std::max(work_, planned.work);
  }

  void run() override {
    const std::vector<BufferRef> buffers = std::move(buffers_);
    const std::vector<std::unique_ptr<Task>> launches = std::move(launches_);
    // A kernel that takes a Context may ask which chip it is on.
    bool unsure = !kernel_.signature.parameters.contexts.empty();
    for (const BufferRef& buffer : buffers)
      if (const Spread* spread = spread_of(*buffer.get()))
        unsure |= spread->partition.has_copies() && spread->is_unsure();
    const bool was_partial = std::ranges::any_of(buffers, [](const BufferRef& buffer) {
      return spread_of(*buffer.get()) != nullptr && spread_of(*buffer.get())->partial_writer != nullptr;
    });
    // Whether two chips that have copies of one part are given different data.
    const auto divides = [&](const layout::Partition& output) {
      if (!output.has_copies()) return false;
      for (const BufferRef& buffer : buffers)
        for (Index chip = 0; chip < output.chips; ++chip)
          if (partition_of(*buffer.get()).holder(chip) != partition_of(*buffer.get()).holder(output.holder(chip)))
            return true;
      return was_partial;
    };

    std::vector<Spread*> written;
    for (std::size_t i = 0; i < buffers.size(); ++i)
      if (kernel_.signature.parameters.tensors[i].writable && spread_of(*buffers[i].get()) != nullptr)
        written.push_back(spread_of(*buffers[i].get()));
    // If it fails, it may still have written.
    for (Spread* spread : written)
      if (divides(spread->partition)) spread->partial_writer = &kernel_;
    unsure |= dispatch(launches);

    for (const BufferRef& result : result_buffers_) {
      if (spread_of(*result.get()) == nullptr) continue;
      Spread& spread = *written.emplace_back(spread_of(*result.get()));
      if (divides(spread.partition)) spread.partial_writer = &kernel_;
    }
    for (const Spread* spread : written) spread->set_unsure(unsure);
    collect_scalars(launches, divides({chips_.count()}));
  }

  // In a dry run one chip of each machine tunes first, undisturbed, and the others then find its choice. Returns
  // whether the ranks gave different numbers.
  bool dispatch(const std::vector<std::unique_ptr<Task>>& launches) {
    const std::string operation = chips_.link() != nullptr ? operation_of(kernel_, mode_) : "";
    const auto run_if = [&](bool is_due) {
      return chips_.together(
          operation,
          [&] {
            if (!is_due) return 0U;
            chips_.on_each([&](std::size_t position) { launches[position]->run(); }, work_ == Work::Large);
            collect_tensors(launches);
            return 0U;
          },
          numbers_);
    };
    const bool takes_turns = mode_ == LaunchMode::Skip && chips_.link() != nullptr;
    if (takes_turns) run_if(chips_.link()->leads_machine());
    return run_if(!takes_turns || !chips_.link()->leads_machine()) == RankLink::inputs_differ;
  }

  void collect_tensors(const std::vector<std::unique_ptr<Task>>& launches) {
    results_.resize(kernel_.signature.result.slots);
    for (std::size_t i = 0; i < tensors_.size(); ++i) {
      std::vector<SpreadResult::Part> parts;
      parts.reserve(launches.size());
      for (const auto& launch : launches)
        parts.push_back({launch->take_result_buffer(i), {launch->results(), results_.size()}});
      result_buffers_.push_back(tensors_[i].join(chips_, parts, results_));
    }
  }

  void collect_scalars(const std::vector<std::unique_ptr<Task>>& launches, bool are_partial) {
    const edf::SlotRow& row = program_->signature().result;
    chip_count_ = chips_.count();
    if (row.value_slots.empty()) return;
    for (const auto& launch : launches) each_.insert(each_.end(), launch->results(), launch->results() + row.slots);
    each_ = chips_.from_each(each_);
    bool differ = false;
    for (const std::size_t slot : row.value_slots) results_[slot] = each_[slot];
    for (const edf::ScalarUse& scalar : row.scalars)
      for (std::size_t first = 0; first < each_.size(); first += row.slots)
        differ |= scalar.load(std::span(each_).subspan(first)).bits != scalar.load(each_).bits;
    if (are_partial || differ)
      ambiguity_ = cat(are_partial ? "each chip has a result of its own, since the arguments differ among them"
                                   : "the chips have returned different values",
                       row.tensors.empty() ? "; each() gives them all" : "; put the numbers in a tensor",
                       " (launch of ", kernel_.name.qualified(), ')');
  }

  ChipGroup& chips_;
  const Kernel& kernel_;
  const Program* program_ = nullptr;  // of any chip
  LaunchMode mode_;
  std::uint64_t numbers_ = 0;
  Work work_ = Work::Small;
  std::vector<BufferRef> buffers_;
  std::vector<SpreadResult> tensors_;
  std::vector<std::unique_ptr<Task>> launches_;
};

}  // namespace

Task* queue_spread_launch(ChipGroup& chips, const Kernel& kernel, const Arguments& arguments, LaunchMode mode,
                          Futures futures) {
  std::unique_ptr<SpreadLaunch> launch;
  try {
    launch = std::make_unique<SpreadLaunch>(chips, kernel, arguments, mode, futures);
  } catch (const Error& error) {
    // The other ranks may have had no fault, and then wait for this one.
    if (RankLink* link = chips.link())
      drop(chips.queue().submit(task_of([link, operation = operation_of(kernel, mode),
                                         why = std::string(error.what())] { link->report(operation, why); }),
                                Work::Large));
    throw;
  }
  const Work work = launch->work();
  return submit_holding(chips.queue(), std::move(launch), work,
                        {arguments.buffers, kernel.signature.parameters.tensors.size()});
}

}  // namespace vcc::detail
