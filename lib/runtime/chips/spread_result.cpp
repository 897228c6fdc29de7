#include "runtime/chips/spread_result.hpp"

#include <vcc/detail/equivalence.hpp>
#include <vcc/error.hpp>

#include <algorithm>

#include "runtime/copy/copy.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

std::span<const Digit> digits_on(const Form& form, std::size_t axis) {
  return {form.digits + form.first_digit(axis), form.digits_of(axis)};
}

bool hold_the_same(const Form& result, std::size_t axis, const Form& parameter, std::size_t place) {
  if (parameter.holds_all(place)) return result.holds_all(axis) && result.fixed_sizes[axis] == dynamic;
  return (result.fixed_sizes[axis] == dynamic || result.fixed_sizes[axis] == parameter.fixed_sizes[place]) &&
         std::ranges::equal(digits_on(result, axis), digits_on(parameter, place),
                            [](const Digit& a, const Digit& b) { return a.step == b.step && a.count == b.count; });
}

}  // namespace

SpreadResult::SpreadResult(const edf::TensorUse& tensor, const edf::SlotRow& parameters, const Arguments& arguments,
                           Index chips)
    : tensor_(&tensor), partition_{chips}, tags_(tensor.axes.size()) {
  for (std::size_t axis = 0; axis < tensor.axes.size(); ++axis) {
    const std::string& name = tensor.axes[axis].name;
    for (std::size_t i = 0; i < parameters.tensors.size() && tags_[axis] == 0; ++i) {
      const edf::TensorUse& given = parameters.tensors[i];
      const std::size_t place = find_axis(*given.form, name);
      if (place == given.form->rank || !layout::is_tag(arguments.slots[given.origin_slot(place)].bits)) continue;
      layout::Partition::Axis spread =
          partition_of(*arguments.buffers[i]).tagged(arguments.slots[given.origin_slot(place)].bits);
      spread.name = name;
      if (hold_the_same(*tensor.form, axis, *given.form, place)) {
        tags_[axis] = partition_.add(std::move(spread));
      } else if (chips > 1 && given.form->holds_all(place) && tensor.axes[axis].size == dynamic) {
        throw Error(cat("the result holds only some of axis ", name, ", which is spread over chips"));
      }
    }
  }
}

BufferRef SpreadResult::join(ChipGroup& chips, const std::vector<Part>& parts, std::span<Slot> results) const {
  const edf::TensorUse& tensor = *tensor_;
  const Form& form = *tensor.form;
  const std::span own =
      parts.front().slots.subspan(tensor.first_slot, tensor.origin_slot(form.rank) - tensor.first_slot);
  std::ranges::copy(own, results.subspan(tensor.first_slot).begin());
  if (chips.is_single() && partition_.axes.empty()) return parts.front().buffer;

  const std::vector<Index> sizes = partition_.part_sizes(form, tensor.shape(results).sizes, tags_.data());
  const layout::Shape full{form, sizes.data(), nullptr};
  const Index bytes = std::max<Index>(full.cells(), 1) * tensor.cell_size;
  for (std::size_t digit = 0; digit < form.stride_count; ++digit)
    results[tensor.stride_slot(digit)].bits = full.stride(digit);
  const Index* strides = tensor.shape(results).strides;

  Spread spread(chips, partition_);
  for (const Part& part : parts) {
    Buffer& returned = *part.buffer.get();
    const layout::Shape shape = tensor.shape(part.slots);
    if (std::equal(strides, strides + form.stride_count, shape.strides)) {
      spread.parts.push_back(part.buffer);
      continue;
    }
    // A short last part has to get the strides of the others.
    Buffer& moved = *spread.parts.emplace_back(Buffer::create(returned.memory(), bytes, tensor.cell_size)).get();
    moved.contents().set_defined(returned.contents().defined());
    copy_cells(returned, moved, layout::plan_copy(shape, {form, shape.sizes, strides}));
    copy_history(returned, moved, true);
  }
  for (std::size_t axis = 0; axis < form.rank; ++axis) {
    results[tensor.origin_slot(axis)].bits = tags_[axis];
    if (tags_[axis] != 0) results[tensor.extent_slot(axis)].bits = partition_.tagged(tags_[axis]).size;
  }
  BufferRef buffer = spread_buffer(std::move(spread), static_cast<std::uint64_t>(bytes));
  results[tensor.first_slot].bits = static_cast<Index>(buffer.get()->address());
  return buffer;
}

}  // namespace vcc::detail
