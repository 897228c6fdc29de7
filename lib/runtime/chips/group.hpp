// The chips of a context. Each is a context of its own, but all work is ordered by their one queue.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runtime/chips/rank_link.hpp"
#include "runtime/device.hpp"
#include "runtime/queue.hpp"

namespace vcc::detail {

class ChipGroup {
 public:
  // A context of one device is its own only chip.
  explicit ChipGroup(ContextState& only) : local_{&only} {}

  // With a link there is one device, this rank's.
  ChipGroup(const std::vector<DeviceListing>& devices, const std::shared_ptr<Queue>& queue,
            std::shared_ptr<RankLink> link);

  bool has_members() const { return !members_.empty(); }
  const std::vector<ContextState*>& local() const { return local_; }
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

  // After the context's queue.
  void close() noexcept;

 private:
  std::vector<std::shared_ptr<ContextState>> members_;
  std::vector<ContextState*> local_;
  std::shared_ptr<RankLink> link_;
  std::vector<std::shared_ptr<Queue>> workers_;  // for their threads: one for each chip but the first
};

}  // namespace vcc::detail
