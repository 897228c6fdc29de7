#include "runtime/queue/task.hpp"

#include <vcc/error.hpp>

namespace vcc::detail {

BufferRef Task::take_result_buffer(std::size_t index) {
  if (result_buffers_.at(index).get() == nullptr) throw Error("this future's tensor was already taken by get()");
  return std::move(result_buffers_[index]);
}

void Task::throw_if_failed() const {
  if (error_) throw Error(*error_);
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

}  // namespace vcc::detail
