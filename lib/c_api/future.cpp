#include "c_api/future.hpp"

#include <algorithm>

#include "c_api/library.hpp"

using namespace vcc::c_api;

void vcc::c_api::deliver(std::unique_ptr<VccFuture> future, VccFuture** output) {
  if (output == nullptr) return void(detail::wait(future->task));
  *output = future.release();
}

const VccValue& VccFuture::wait() {
  const vcc::edf::Slot* slots = vcc::detail::wait(task);
  if (!result_) result_ = kernel != nullptr ? read(kernel->prototype.result, slots, {}) : VccValue{};
  return *result_;
}

void VccFuture::detach_from(std::span<const vcc::detail::Buffer* const> arrays) {
  task->queue().finish(*task);
  if (task->has_result()) result_ = read(kernel->prototype.result, task->results(), arrays);
}

VccValue VccFuture::read(const Type& type, const vcc::edf::Slot* slots,
                         std::span<const vcc::detail::Buffer* const> arrays) {
  switch (type.kind) {
    case Type::Nothing: return {};
    case Type::Number: return read_number(type.cell, slots + type.slot);
    case Type::Struct:
      return vcc_array({const_cast<vcc::edf::Slot*>(slots + type.slot), VCC_STRUCT,
                        static_cast<std::size_t>(type.cell.size), 0, nullptr, nullptr, 1});
    case Type::List: {
      std::vector<VccValue>& items = lists_.emplace_front();
      for (const Type& item : type.items) items.push_back(read(item, slots, arrays));
      return vcc_list(items.data(), items.size());
    }
    case Type::Cells: break;
  }
  const vcc::edf::SlotRow& row = kernel->prototype.signature.result;
  const Tensor tensor = Tensor::from(kernel->context, row.tensors[type.tensor], type.cell, type.is_plain,
                                     {slots, row.slots}, vcc::detail::take_result_buffer(task, type.tensor));
  const bool is_array = std::ranges::count(arrays, tensor.buffer.get()) != 0;
  return vcc_tensor(&tensors_.emplace_front(is_array ? tensor.duplicate() : tensor));
}

VccStatus vcc_sync(VccContext* context, VccFuture** future) {
  return status_of([&] {
    vcc::detail::Queue& queue = required(context, "context").open->chip.queue();
    deliver(std::make_unique<VccFuture>(queue.submit(vcc::detail::task_of([] {}), vcc::detail::Work::Large)), future);
  });
}

VccStatus vcc_wait(VccFuture* future, const VccValue** result) {
  return status_of([&] {
    const VccValue& value = required(future, "future").wait();
    if (result != nullptr) *result = &value;
  });
}

// After an error, a wait will not block either.
int vcc_poll(VccFuture* future, double seconds) {
  bool is_done = true;
  status_of([&] {
    const vcc::detail::Task& task = *required(future, "future").task;
    constexpr double longest = 1e8;
    const std::chrono::duration<double> limit(seconds > 0 ? std::min(seconds, longest) : 0);
    is_done = task.queue().wait_for(task, limit, future->is_brief && seconds > 0);
  });
  return is_done ? 1 : 0;
}

void vcc_drop(VccFuture* future) { delete future; }
