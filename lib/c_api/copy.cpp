// Copies between tensors and the host's arrays.
#include <algorithm>

#include "c_api/future.hpp"
#include "support/text.hpp"

namespace vcc::c_api {
namespace {

std::string describe_cells(const Tensor& tensor) {
  std::string sizes;
  for (const Index size : tensor.sizes) sizes += cat(sizes.empty() ? "" : ", ", size);
  return cat('[', sizes, "] of ", tensor.cell.spelling());
}

// As in C++, a tensor that nothing has written reads as zeros. The task must not be what ends the context.
detail::Task* queue_read(Tensor from, Tensor to) {
  const SharedContext context = std::move(from.context);
  to.context = nullptr;
  const auto work = [from, to] {
    detail::copy_now({from.window(), to.window()});
    if (from.buffer.get()->contents().defined() != detail::Defined::None) return;
    std::vector<char> cell(static_cast<std::size_t>(to.cell.size));
    Tensor zeros = to;
    std::ranges::fill(zeros.strides, 0);
    zeros.buffer = detail::adopt(cell.data(), 1, to.cell.size, 1, {}).buffer;
    detail::copy_now({zeros.window(), to.window()});
  };
  return context->chip.queue().submit(detail::task_of(work), detail::Work::Large);
}

VccStatus copy(const VccTensor* handle, const VccArray* given, bool is_read, VccFuture** future) {
  return status_of([&] {
    const Tensor& tensor = required(handle, "tensor").cells;
    const VccArray& array = required(given, "array");
    if (is_read ? array.is_read_only != 0 : tensor.is_read_only) throw Error("the copy's target is read-only");
    const Tensor other =
        plain_tensor(tensor.context, array, array.rank == tensor.sizes.size() ? tensor.form.get() : nullptr);
    if (!other.cell.is(tensor.cell) || other.sizes != tensor.sizes)
      throw Error(cat("the tensor is ", describe_cells(tensor), ", but the array is ", describe_cells(other)));
    const Tensor host = borrowed(other, array, nullptr, is_read);
    deliver(std::make_unique<VccFuture>(
                is_read ? queue_read(tensor, host)
                        : detail::queue_copy(&tensor.context->state, {host.window(), tensor.window()})),
            future);
  });
}

}  // namespace
}  // namespace vcc::c_api

using namespace vcc::c_api;

VccStatus vcc_write(const VccTensor* to, const VccArray* from, VccFuture** future) {
  return copy(to, from, false, future);
}

VccStatus vcc_read(const VccTensor* from, const VccArray* to, VccFuture** future) {
  return copy(from, to, true, future);
}
