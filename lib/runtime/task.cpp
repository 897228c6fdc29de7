#include "runtime/task.hpp"

#include <vcc/error.hpp>

#include "runtime/queue.hpp"

namespace vcc::detail {
namespace {

const Task& finished(Task* task) {
  if (task == nullptr) throw Error("this future has no work: it was default-constructed or moved from");
  task->queue().wait(*task);
  return *task;
}

}  // namespace

BufferRef Task::take_result_buffer(std::size_t index) {
  if (result_buffers_.at(index).get() == nullptr) throw Error("this future's tensor was already taken by get()");
  return std::move(result_buffers_[index]);
}

const Slot* Task::common_results() const {
  if (!ambiguity_.empty()) throw Error(ambiguity_);
  return results();
}

const Slot* Task::results_on(Index chip) const {
  static constexpr Slot nothing{};
  if (!result_buffers_.empty())
    throw Error("each() is for results that hold no tensor; use get(), and then part(chip)");
  if (chip >= chip_count_) return nullptr;
  if (results_.empty()) return &nothing;
  return each_.empty() ? results() : &each_[static_cast<std::size_t>(chip) * results_.size()];
}

const Slot* wait(Task* task) { return finished(task).common_results(); }

const Slot* wait(Task* task, Index chip) { return finished(task).results_on(chip); }

BufferRef take_result_buffer(Task* task, std::size_t index) { return task->take_result_buffer(index); }

bool is_done(const Task* task) { return task == nullptr || task->done(); }

bool call_when_done(Task* task, Waiter waiter) {
  return task != nullptr && task->queue().call_when_done(*task, waiter);
}

void drop(Task* task) noexcept { task->queue().drop(*task); }

}  // namespace vcc::detail
