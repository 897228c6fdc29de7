#include "runtime/task.hpp"

#include <vcc/error.hpp>

#include "runtime/queue.hpp"

namespace vcc::detail {

BufferRef Task::take_result_buffer(std::size_t index) {
  if (result_buffers_.at(index).get() == nullptr) throw Error("this future's tensor was already taken by get()");
  return std::move(result_buffers_[index]);
}

const Slot* wait(Task* task) {
  if (task == nullptr) throw Error("this future has no work: it was default-constructed or moved from");
  task->queue().wait(*task);
  return task->results();
}

BufferRef take_result_buffer(Task* task, std::size_t index) { return task->take_result_buffer(index); }

bool is_done(const Task* task) { return task == nullptr || task->done(); }

bool call_when_done(Task* task, Waiter waiter) {
  return task != nullptr && task->queue().call_when_done(*task, waiter);
}

void drop(Task* task) noexcept { task->queue().drop(*task); }

}  // namespace vcc::detail
