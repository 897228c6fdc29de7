// One device, and one ordered queue of work for it.
#pragma once

#include <vcc/backend.hpp>
#include <vcc/future.hpp>
#include <vcc/hbm_tensor.hpp>
#include <vcc/npu_desc.hpp>

#include <string_view>
#include <type_traits>
#include <utility>

namespace vcc {

// Thread-safe. Its destructor waits for the queue; its tensors stay usable after it.
class Context {
 public:
  // The backend is an argument so that files built with and without VCC_CPU_ONLY share one definition.
  template <class B = CurrentBackend>
    requires std::is_base_of_v<detail::Moves, B>
  Context(B = {}) : Context(B::default_device) {}

  // A device as `vcc devices` names it, such as "native" or "cpu".
  explicit Context(std::string_view device) {
    detail::host_only("open a Context");
    state_ = detail::open_context(device);
  }

  explicit Context(const NpuDesc& device) : Context(std::string_view(device.name())) {}

  Context(Context&& other) noexcept
      : state_(std::exchange(other.state_, nullptr)), host_(std::exchange(other.host_, nullptr)) {}
  Context& operator=(Context other) noexcept {
    std::swap(state_, other.state_);
    std::swap(host_, other.host_);
    return *this;
  }
  ~Context() {
    if (!detail::compiling_kernels && state_ != nullptr) detail::close_context(state_);
  }

  // An uninitialised tensor. Inside a kernel it is scratch memory or a result.
  template <class T, class M, class Chip = Mapping<>, class... Given>
  HbmTensor<T, M, Chip> alloc(Extent<Given>... given) {
    using Tensor = HbmTensor<T, M, Chip>;
    const auto sizes = detail::make_sizes<M>(given...);
    if (!detail::compiling_kernels && host_ == nullptr)
      return detail::Access::make<Tensor>(detail::allocate_cells<T, M>(checked_state(), sizes));
    void* address = detail::vcc_allocate(host_, detail::count_cells<T, M>(sizes) * Index{sizeof(T)});
    return detail::Access::make<Tensor>(detail::dense_cells<T, M>({{}, address}, sizes), host_);
  }

  // A device tensor over the memory of `host`, or over a copy where the device cannot reach that. Leave the memory
  // alone from the first work that uses the tensor until sync(); it then holds what that work wrote. Memory that is
  // const gives a View.
  template <class T, class M>
  auto share(const HostTensor<T, M>& host) {
    detail::host_only("share a HostTensor");
    const auto& cells = detail::Access::cells(host);
    detail::Allocation memory = detail::share(checked_state(), cells.window(), !std::is_const_v<T>);
    using Shared = std::conditional_t<std::is_const_v<T>, View<T, M>, HbmTensor<T, M>>;
    return detail::Access::make<Shared>(
        detail::Cells<T, M>{static_cast<T*>(memory.address), cells.sizes, cells.strides, std::move(memory.buffer)});
  }

  // Queues a copy between any two tensors or views, changing the layout as needed.
  template <class Source, class Target>
  Future<void> copy(const Source& source, Target&& target) {
    detail::host_only("queue a copy");
    constexpr bool is_view = !requires { target.view(); };
    static_assert(is_view || !std::is_const_v<std::remove_reference_t<Target>>, "vcc: cannot copy into a const tensor");
    const detail::Transfer transfer =
        detail::transfer(detail::Access::cells(source), detail::Access::cells(target), !is_view);
    return {detail::queue_copy(checked_state(), transfer), [](detail::Task*, const detail::Slot*) {}};
  }

  template <class Target>
  Future<void> fill(Target&& target, typename std::remove_cvref_t<Target>::Element value) {
    detail::host_only("queue a fill");
    return copy(HostTensor<decltype(value), Mapping<>>::from_vector({value}), std::forward<Target>(target));
  }

  // Waits for all work issued so far, brings shared memory up to date, and throws the first error whose future was
  // dropped.
  void sync() {
    detail::host_only("wait for a context");
    detail::sync(checked_state());
  }

  std::string_view device() const {
    detail::host_only("ask for a context's device");
    return detail::device_name(checked_state());
  }

 private:
  friend detail::Access;

  Context(detail::Access, detail::KernelHost* host) : host_(host) {}

  detail::ContextState* checked_state() const {
    if (state_ == nullptr)
      detail::fail(host_ != nullptr ? "inside a kernel, a Context can only alloc" : "this Context was moved from");
    return state_;
  }

  detail::ContextState* state_ = nullptr;
  detail::KernelHost* host_ = nullptr;  // set in the context that a kernel is given
};

}  // namespace vcc
