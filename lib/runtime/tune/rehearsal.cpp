#include "runtime/tune/rehearsal.hpp"

#include <vcc/dry_run.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "runtime/copy/strided_copy.hpp"
#include "support/stopwatch.hpp"
#include "tuning/cells.hpp"

namespace vcc::detail {
namespace {

// A copy keeps its tensor's place within a cache line, which matters to vector loads.
constexpr std::uint64_t alignment = 64;

}  // namespace

double (*race_clock)() = [] {
  static const Stopwatch stopwatch;
  return stopwatch.seconds();
};

Rehearsal::Rehearsal(DeviceMemory& memory, const Program& program, const Operands& operands,
                     std::vector<Code> contenders)
    : memory_(memory),
      signature_(program.signature()),
      contenders_(std::move(contenders)),
      has_run_(contenders_.size()),
      arguments_(operands.slots.begin(), operands.slots.end()),
      results_(signature_.result.slots),
      host_{.memory = &memory, .buffers = {}, .is_rehearsal = true} {
  find_areas(program, operands);
  for (Area& area : areas_)
    if (area.written || (area.is_unknown && !area.controls)) copy_area(area);
}

void Rehearsal::find_areas(const Program& program, const Operands& operands) {
  const auto& tensors = signature_.parameters.tensors;
  std::vector<std::size_t> order(tensors.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return tensors[i].bytes(arguments_).begin; });
  for (const std::size_t i : order) {
    const edf::ByteRange range = tensors[i].bytes(arguments_);
    if (range.size() == 0) continue;
    if (areas_.empty() || !areas_.back().range.overlaps(range)) areas_.push_back({range});
    Area& area = areas_.back();
    const Buffer& buffer = *operands.buffers[i].get();
    area.range.end = std::max(area.range.end, range.end);
    area.tensors.push_back(&tensors[i]);
    area.written |= tensors[i].writable;
    area.is_unknown |= buffer.history().is_suspect() || buffer.contents().defined() == Defined::None;
    area.controls |= program.is_controlled_by(tensors[i], operands.slots);
  }
}

void Rehearsal::copy_area(Area& area) {
  const std::uint64_t bytes = area.range.size();
  const std::uint64_t lead = area.range.begin % alignment;
  area.copy = Buffer::create(&memory_, static_cast<Index>(lead + bytes), 1);
  area.address = area.copy.get()->address() + lead;
  for (const edf::TensorUse* tensor : area.tensors)
    arguments_[tensor->first_slot].bits += static_cast<Index>(area.address - area.range.begin);

  if (area.is_unknown && !area.controls) {
    area.start = allocate_on_host(static_cast<Index>(bytes), 1);
    const edf::TensorUse& first = *area.tensors.front();
    tuning::make_up(first.fields, first.cell_size, area.start.address, static_cast<Index>(bytes) / first.cell_size,
                    tuning::smallest_axis(signature_.parameters, arguments_));
  } else {
    area.start = on_host(area.range.begin, bytes, false);
  }
  if (area.written) return;
  restore(area);
  area.start = {};
}

// On all the threads, which leaves them awake and the data spread over their caches, as an earlier launch would.
void Rehearsal::restore(const Area& area) const {
  if (!memory_.device().has_host_memory()) {
    memory_.device().write(area.address, area.start.address, area.range.size());
    return memory_.device().wait();
  }
  const layout::Box all{0, 0, {{static_cast<Index>(area.range.size()), 1, 1}}};
  copy_boxes(area.start.address, reinterpret_cast<void*>(area.address), {all}, 1, memory_.settings().threads);
}

Allocation Rehearsal::on_host(VccAddress address, std::uint64_t bytes, bool snapshot) const {
  if (!snapshot && memory_.device().has_host_memory()) return {{}, reinterpret_cast<void*>(address)};
  Allocation copy = allocate_on_host(static_cast<Index>(bytes), 1);
  if (bytes != 0) memory_.device().read(copy.address, address, bytes);
  return copy;
}

tuning::Verdict Rehearsal::race(const tuning::Budget& budget) {
  const RealRun real;
  // Code that knows nothing of the strides may do a gather for each load.
  std::vector<bool> may_be_slow;
  may_be_slow.reserve(contenders_.size());
  for (const Code& code : contenders_)
    may_be_slow.push_back(code.variant().guards.size() < contenders_.front().variant().guards.size());
  return tuning::race(*this, may_be_slow, budget);
}

double Rehearsal::time(std::size_t contender) {
  // The first run is the one that is compared, and a kernel need not write all of what it allocates.
  const bool is_first = !has_run_[contender];
  has_run_[contender] = true;
  for (const Area& area : areas_)
    if (area.written && (is_first || !is_repeatable_)) restore(area);
  return run(contender, is_first);
}

double Rehearsal::run(std::size_t contender, bool zeroes_memory) {
  host_.buffers.clear();
  host_.zeroes_memory = zeroes_memory;
  std::ranges::fill(results_, Slot{});
  const double start = race_clock();
  contenders_[contender].run(host_, arguments_, results_);
  return race_clock() - start;
}

std::vector<Rehearsal::Output> Rehearsal::outputs(bool snapshot) {
  std::vector<Output> all;
  const auto add = [&](const edf::TensorUse& tensor, VccAddress address, std::uint64_t bytes) {
    all.push_back({tensor.fields, tensor.cell_size, static_cast<Index>(bytes) / tensor.cell_size,
                   on_host(address, bytes, snapshot)});
  };
  for (const Area& area : areas_)
    if (area.written) add(*area.tensors.front(), area.address, area.range.size());
  for (const edf::TensorUse& tensor : signature_.result.tensors) {
    const edf::ByteRange range = tensor.bytes(results_);
    add(tensor, range.begin, range.begin != 0 ? range.size() : 0);
  }
  // A slot has its number at the low end.
  for (const edf::ScalarUse& scalar : signature_.result.scalars) {
    all.push_back({{{0, scalar.element}}, edf::size_of(scalar.element), 1, allocate_on_host(1, sizeof(Slot))});
    *static_cast<Slot*>(all.back().data.address) = scalar.load(results_);
  }
  return all;
}

void Rehearsal::keep_as_reference() {
  reference_ = outputs(true);
  if (std::ranges::any_of(areas_, [](const Area& area) { return area.written && area.controls; })) return;
  try {
    run(0, true);
    is_repeatable_ = std::ranges::equal(reference_, outputs(false), [](const Output& first, const Output& second) {
      const auto bytes = static_cast<std::size_t>(first.cells * first.cell_size);
      return first.cells == second.cells &&
             (bytes == 0 || std::memcmp(first.data.address, second.data.address, bytes) == 0);
    });
  } catch (const Error&) {
    is_repeatable_ = false;
  }
}

bool Rehearsal::agrees_with_reference() {
  return std::ranges::equal(reference_, outputs(false), [](const Output& wanted, const Output& found) {
    return wanted.cells == found.cells &&
           (wanted.cells == 0 ||
            tuning::agree(wanted.fields, wanted.cell_size, wanted.data.address, found.data.address, wanted.cells));
  });
}

}  // namespace vcc::detail
