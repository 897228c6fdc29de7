#include "c_api/tensor.hpp"

#include "c_api/library.hpp"
#include "support/text.hpp"

namespace vcc::c_api {
namespace {

template <class Work>
auto about_array(Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(cat("the array ", error.what()));
  }
}

Tensor allocated(Tensor tensor) {
  layout::check_sizes(*tensor.form, tensor.sizes.data(), tensor.cell.size);
  const layout::Shape dense{*tensor.form, tensor.sizes.data(), nullptr};
  tensor.strides.resize(tensor.form->stride_count);
  for (std::size_t digit = 0; digit < tensor.strides.size(); ++digit) tensor.strides[digit] = dense.stride(digit);
  tensor.buffer = detail::allocate(&tensor.context->state, dense.cells(), tensor.cell.size).buffer;
  tensor.is_read_only = false;
  return tensor;
}

}  // namespace

Tensor plain_tensor(const SharedContext& context, const VccArray& array, const layout::Form* like) {
  const std::span sizes = about_array([&] { return sizes_of(array); });
  std::vector<edf::AxisUse> axes(sizes.size());
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    axes[axis].name = like != nullptr ? like->names[axis] : cat(axis);
  return {context, edf::plain_form(axes),        Cell::of(array),
          true,    {sizes.begin(), sizes.end()}, std::vector<Index>(sizes.size())};
}

Tensor borrowed(Tensor tensor, const VccArray& array, detail::ContextState* device, bool is_written) {
  about_array([&] { find_strides(array, tensor.cell, tensor.strides); });
  const Index cells = detail::complete_strides(*tensor.form, tensor.sizes.data(), tensor.strides.data(), is_written);
  tensor.buffer = detail::adopt(device, array.data, cells, tensor.cell.size, tensor.cell.alignment, {}).buffer;
  tensor.is_read_only = !is_written;
  return tensor;
}

Tensor Tensor::from(const SharedContext& context, const edf::TensorUse& use, const Cell& cell, bool is_plain,
                    std::span<const edf::Slot> slots, detail::BufferRef buffer) {
  const layout::Shape shape = use.shape(slots);
  return {context,
          use.form,
          cell,
          is_plain,
          {shape.sizes, shape.sizes + use.axes.size()},
          {shape.strides, shape.strides + use.stride_count()},
          std::move(buffer)};
}

detail::Window Tensor::window() const {
  return {buffer.get(), detail::first_cell(buffer.get()), form.get(), sizes.data(), strides.data(), cell.size};
}

Tensor Tensor::duplicate() const {
  Tensor fresh = allocated(*this);
  Future<void>(detail::queue_copy(&context->state, {window(), fresh.window()}), [](detail::Task*, const edf::Slot*) {
  }).get();
  return fresh;
}

}  // namespace vcc::c_api

using namespace vcc::c_api;

VccTensor::VccTensor(Tensor given) : cells(std::move(given)), byte_strides(cells.strides) {
  for (vcc::Index& stride : byte_strides) stride *= cells.cell.size;
}

VccArray VccTensor::array() const {
  return {vcc::detail::first_cell(cells.buffer.get()),
          cells.cell.element,
          static_cast<std::size_t>(cells.cell.size),
          cells.sizes.size(),
          cells.sizes.data(),
          cells.is_plain ? byte_strides.data() : nullptr,
          cells.is_read_only ? 1 : 0};
}

VccStatus vcc_make_tensor(VccContext* context, const VccArray* like, VccTensor** tensor) {
  return give(tensor, [&] {
    return new VccTensor(allocated(plain_tensor(required(context, "context").open, required(like, "array"))));
  });
}

VccStatus vcc_make_tensor_for(const VccKernel* kernel, size_t parameter, const int64_t* sizes, size_t rank,
                              VccTensor** tensor) {
  return give(tensor, [&] {
    const Prototype& prototype = required(kernel, "kernel").prototype;
    if (parameter >= prototype.parameters.size()) kernel->fail(vcc::cat("there is no parameter ", parameter + 1));
    const auto& [name, spelling, type] = prototype.parameters[parameter];
    const auto* use = type.kind == Type::Cells ? &prototype.signature.parameters.tensors[type.tensor] : nullptr;
    if (use == nullptr || use->axes.size() != rank)
      kernel->fail(vcc::cat('\'', name, "' takes ", spelling, ", which is no tensor of rank ", rank));
    const VccArray like{nullptr, type.cell.element, static_cast<std::size_t>(type.cell.size), rank, sizes, nullptr, 0};
    Tensor made = plain_tensor(kernel->context, like);
    for (std::size_t axis = 0; axis < rank; ++axis)
      if (const auto& [axis_name, fixed] = use->axes[axis]; fixed != vcc::dynamic && fixed != sizes[axis])
        kernel->fail(vcc::cat("axis ", axis_name, " of '", name, "' is fixed at ", fixed, ", not ", sizes[axis]));
    made.form = use->form;
    made.is_plain = type.is_plain;
    return new VccTensor(allocated(made));
  });
}

VccStatus vcc_borrow(VccContext* context, const VccArray* memory, VccTensor** tensor) {
  return give(tensor, [&] {
    const SharedContext& open = required(context, "context").open;
    const VccArray& array = required(memory, "array");
    return new VccTensor(borrowed(plain_tensor(open, array), array, &open->state, array.is_read_only == 0));
  });
}

VccStatus vcc_share_tensor(const VccTensor* tensor, VccTensor** other) {
  return give(other, [&] { return new VccTensor(required(tensor, "tensor")); });
}

void vcc_free_tensor(VccTensor* tensor) { delete tensor; }

VccArray vcc_describe(const VccTensor* tensor) {
  if (tensor == nullptr) return {};
  VccArray array = tensor->array();
  // Only a copy says that a dry run has skipped the writer.
  const vcc::detail::Buffer& buffer = *tensor->cells.buffer.get();
  if (buffer.remote_device() != nullptr || !tensor->cells.is_plain || buffer.history().is_suspect())
    array.data = nullptr;
  return array;
}
