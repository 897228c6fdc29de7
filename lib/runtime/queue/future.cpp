// What a vcc::Future asks of its task.
#include <vcc/error.hpp>

#include "runtime/queue/queue.hpp"

namespace vcc::detail {
namespace {

const Task& finished(Task* task) {
  if (task == nullptr) throw Error("this future has no work: it was default-constructed or moved from");
  task->queue().wait(*task);
  return *task;
}

}  // namespace

const Slot* wait(Task* task) { return finished(task).common_results(); }

const Slot* wait(Task* task, Index chip) { return finished(task).results_on(chip); }

BufferRef take_result_buffer(Task* task, std::size_t index) { return task->take_result_buffer(index); }

bool is_done(const Task* task) {
  if (task != nullptr && task->is_underway()) task->queue().ask_for(*task);
  return task == nullptr || task->done();
}

bool call_when_done(Task* task, Waiter waiter) {
  return task != nullptr && task->queue().call_when_done(*task, waiter);
}

void drop(Task* task) noexcept { task->queue().drop(*task); }

}  // namespace vcc::detail
