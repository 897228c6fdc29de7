// The chips of a context. All their work is ordered by one queue.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/chips/chip.hpp"
#include "runtime/chips/rank_link.hpp"

namespace vcc::detail {

class ChipGroup final : public Owner {
 public:
  // With a link there is one device, this rank's.
  ChipGroup(const std::vector<DeviceListing>& devices, std::shared_ptr<RankLink> link,
            const std::shared_ptr<Queue>& queue = std::make_shared<Queue>());

  // Whether it is one device in one process. Its tensors are then that chip's own, and need not be spread.
  bool is_single() const { return local_.size() == 1 && !link_; }
  Owner& owner_of_tensors() { return is_single() ? static_cast<Owner&>(*local_.front()) : *this; }

  const std::vector<std::shared_ptr<Chip>>& local() const { return local_; }
  Index first() const { return link_ ? link_->rank() : 0; }
  Index count() const { return link_ ? link_->count() : std::ssize(local_); }
  bool holds(Index chip) const { return chip >= first() && chip < first() + std::ssize(local_); }
  RankLink* link() const { return link_.get(); }

  // As RankLink's. In one process, they have nobody to ask.
  unsigned together(const std::string& operation, const std::function<unsigned()>& work,
                    std::uint64_t inputs = 0) const {
    return link_ ? link_->together(operation, work, inputs) : work();
  }
  template <class T>
  std::vector<T> from_each(const std::vector<T>& own) const {
    return link_ ? link_->from_each(own) : own;
  }

  // From a task of the context's queue: calls `work` with the position of each local chip. Throws the lowest chip's
  // error, once all have ended.
  void on_each(const std::function<void(std::size_t)>& work, bool at_once) const;

  // Finishes the work, ends the threads, and leaves the other ranks.
  void close() noexcept;

 private:
  std::vector<std::shared_ptr<Chip>> local_;
  std::shared_ptr<RankLink> link_;
  std::vector<std::shared_ptr<Queue>> workers_;  // for their threads: one for each chip but the first
};

}  // namespace vcc::detail
