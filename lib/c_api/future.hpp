// Queued work, and its result as values.
#pragma once

#include <forward_list>

#include "c_api/prototype.hpp"
#include "c_api/tensor.hpp"

struct VccFuture {
 public:
  explicit VccFuture(vcc::detail::Task* task) : task(task) {}
  VccFuture(const VccFuture&) = delete;
  VccFuture& operator=(const VccFuture&) = delete;
  ~VccFuture() { vcc::detail::drop(task); }

  const VccValue& wait();

  // A kernel may return an array that it took by value, and a result must not depend on the caller's memory. So this
  // finishes the launch, and copies such a result.
  void detach_from(std::span<const vcc::detail::Buffer* const> arrays);

  vcc::detail::Task* task;
  bool is_brief = true;  // a thread that polls may do the work itself

  // Of a launch.
  const VccKernel* kernel = nullptr;

 private:
  VccValue read(const vcc::c_api::Type& type, const vcc::edf::Slot* slots,
                std::span<const vcc::detail::Buffer* const> arrays);

  std::optional<VccValue> result_;
  std::forward_list<std::vector<VccValue>> lists_;
  std::forward_list<VccTensor> tensors_;
};

namespace vcc::c_api {

// Gives it to the caller, or with null waits for it.
void deliver(std::unique_ptr<VccFuture> future, VccFuture** output);

}  // namespace vcc::c_api
