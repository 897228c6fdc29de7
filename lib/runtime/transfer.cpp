// Issues copies between tensors, wherever each one lives.
#include <algorithm>

#include "runtime/chips/spread_copy.hpp"
#include "runtime/context.hpp"
#include "runtime/copy/copy.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

// Larger copies go to the queue's thread.
constexpr Index small_copy_bytes = Index{256} << 10;

// Where a copy goes from and to. Null is the host. The copy's buffers keep these alive.
struct Route {
  explicit Route(const Transfer& transfer) : from(transfer.from.buffer->owner()), to(transfer.to.buffer->owner()) {}

  template <class AnyCopy>
  void perform(AnyCopy copy) const {
    const Owner* owner = to != nullptr ? to : from;
    const auto name = [](const Owner* side) { return side != nullptr ? side->name() : "host"; };
    profiled(
        owner != nullptr ? owner->profile() : nullptr, Activity::Copy, [&] { copy.perform(); },
        [&](edf::Json& details) {
          details["bytes"] = copy.bytes();
          return cat("copy ", name(from), " to ", name(to));
        });
  }

  const Owner* from;
  const Owner* to;
};

template <class AnyCopy>
class CopyTask final : public Task {
 public:
  CopyTask(AnyCopy copy, Route route, const Window& target, bool is_readback) : copy_(std::move(copy)), route_(route) {
    if (DeviceMemory* memory = target.buffer->memory(); memory != nullptr && memory->device().queues())
      queuing_target_ = std::static_pointer_cast<DeviceMemory>(memory->shared_from_this());
    if (!is_readback) return;
    results_.push_back({static_cast<Index>(reinterpret_cast<VccAddress>(target.address))});
    for (const Index size : std::span(target.sizes, target.form->rank)) results_.push_back({size});
    for (const Index stride : std::span(target.strides, target.form->stride_count)) results_.push_back({stride});
    results_.resize(results_.size() + target.form->rank);  // its origins
    result_buffers_.push_back(share_buffer(target.buffer));
  }

 private:
  // A device does its copies after its earlier work.
  bool can_overlap() const override { return std::is_same_v<AnyCopy, Copy>; }

  void run() override { route_.perform(std::move(copy_)); }
  bool start() override { return run(), queuing_target_ != nullptr; }
  void complete() override { std::exchange(queuing_target_, nullptr)->device().wait(); }

  AnyCopy copy_;
  Route route_;
  std::shared_ptr<DeviceMemory> queuing_target_;
};

bool is_spread(const Transfer& transfer) {
  return std::ranges::any_of(std::array{transfer.from.buffer, transfer.to.buffer},
                             [](const Buffer* buffer) { return buffer != nullptr && spread_of(*buffer) != nullptr; });
}

// Work among ranks has to stay in the order of their queue, and waits for them.
template <class AnyCopy>
Task* submit(AnyCopy copy, const Transfer& transfer, const ContextState* context, const ChipGroup* ranks) {
  const bool readback = context == nullptr;
  const Owner* issuer = readback ? transfer.from.buffer->owner() : context->chips.get();
  // A view of a HostTensor has none.
  const bool on_host = issuer == nullptr;
  if (on_host) issuer = &implicit_chips(true);
  Queue& queue = (ranks != nullptr ? ranks : issuer)->queue();

  // Another context's queue cannot be ordered against this one. So it is emptied first, and the copy ends here.
  bool foreign = false;
  for (const Owner* owner :
       std::array<const Owner*, 3>{issuer, transfer.from.buffer->owner(), transfer.to.buffer->owner()}) {
    if (owner == nullptr || &owner->queue() == &queue) continue;
    owner->queue().sync();
    foreign = true;
  }
  const Work work = copy.bytes() <= small_copy_bytes && ranks == nullptr ? Work::Small : Work::Large;
  return submit_holding(
      queue, std::make_unique<CopyTask<AnyCopy>>(std::move(copy), Route(transfer), transfer.to, readback),
      foreign || on_host ? Work::Blocking : work, std::array{transfer.from.buffer, transfer.to.buffer});
}

}  // namespace

void copy_now(const Transfer& transfer) {
  // Each checks its buffers before the route reads them.
  const auto perform = [&](auto copy) { Route(transfer).perform(std::move(copy)); };
  is_spread(transfer) ? perform(SpreadCopy(transfer, false)) : perform(Copy(transfer));
}

Task* queue_copy(ContextState* context, const Transfer& transfer) {
  if (!is_spread(transfer)) return submit(Copy(transfer), transfer, context, nullptr);
  SpreadCopy copy(transfer, true);
  const ChipGroup* ranks = copy.ranks();
  return submit(std::move(copy), transfer, context, ranks);
}

}  // namespace vcc::detail
