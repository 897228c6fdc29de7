// One device or several chips, and one ordered queue of work.
#pragma once

#include <vcc/backend.hpp>
#include <vcc/detail/borrow.hpp>
#include <vcc/future.hpp>
#include <vcc/hbm_tensor.hpp>
#include <vcc/npu_desc.hpp>

#include <span>
#include <string>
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

  // A device as `vcc devices` names it, such as "native" or "cpu", or several chips: "cuda:0,cuda:1".
  explicit Context(std::string_view device) {
    detail::host_only("open a Context");
    state_ = detail::open_context(device);
  }

  template <class... More>
  explicit Context(const NpuDesc& first, const More&... more)
      : Context(std::array<NpuDesc, 1 + sizeof...(More)>{first, more...}) {}

  // A template only so that a file which does not use it is quicker to compile.
  template <class Desc = NpuDesc>
  explicit Context(std::span<const std::type_identity_t<Desc>> chips) {
    detail::host_only("open a Context");
    state_ = detail::open_chips(chips.data(), chips.size());
  }

  explicit Context(const Chips& chips) {
    detail::host_only("open a Context");
    state_ = detail::open_context(chips.device, chips.count);
  }

  Context(Context&& other) noexcept
      : state_(std::exchange(other.state_, nullptr)),
        host_(std::exchange(other.host_, nullptr)),
        chip_(other.chip_),
        chips_(other.chips_) {}
  Context& operator=(Context other) noexcept {
    std::swap(state_, other.state_);
    std::swap(host_, other.host_);
    chip_ = other.chip_;
    chips_ = other.chips_;
    return *this;
  }
  ~Context() {
    if (!detail::compiling_kernels && state_ != nullptr) detail::close_context(state_);
  }

  // An uninitialised tensor. Inside a kernel it is scratch memory or a result.
  template <class T, class M, class Chip = Mapping<>, class... Given>
  HbmTensor<T, M, Chip> alloc(Extent<Given>... given) {
    using Tensor = HbmTensor<T, M, Chip>;
    const auto whole = detail::make_sizes<typename Tensor::Whole>(given...);
    if (!is_in_kernel()) return detail::Access::make<Tensor>(detail::spread_cells<T, M, Chip>(checked_state(), whole));
    const auto sizes = detail::sizes_among<M, typename Tensor::Whole>(whole);
    void* address = detail::vcc_allocate(host_, detail::count_cells<T, M>(sizes) * Index{sizeof(T)});
    if constexpr (detail::compiling_kernels && detail::checks_indices && !Scalar<T>)
      detail::vcc_check_records(address, sizeof(T));
    auto cells = detail::dense_cells<T, M>({{}, address}, sizes);
    cells.origins = detail::origins_on<M, Chip>(chip_, whole);
    return detail::Access::make<Tensor>(cells, host_);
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

  // A view of memory that is on this context's device already, such as cudaMalloc's. The shape is given as for
  // HostTensor::borrow. The memory must outlive the view and the work that uses it.
  template <class T, class M, class... Shape>
  View<T, M> borrow(std::span<T> memory, Shape... shape) {
    detail::host_only("borrow a device's memory");
    return detail::Access::make<View<T, M>>(detail::borrowed_cells<T, M>(checked_state(), memory, shape...));
  }

  // As vcc::launch, on this context. That matters where no argument is a tensor.
  template <auto Kernel, class... Args>
  auto launch(Args&&... args);

  // Queues a copy between any two tensors or views, changing the layout as needed.
  template <class Source, class Target>
  Future<void> copy(const Source& source, Target&& target) {
    detail::host_only("queue a copy");
    constexpr bool is_view = !requires { target.view(); };
    static_assert(is_view || !std::is_const_v<std::remove_reference_t<Target>>, "vcc: cannot copy into a const tensor");
    const detail::Transfer transfer =
        detail::transfer<typename Source::Whole, typename std::remove_cvref_t<Target>::Whole>(
            detail::Access::cells(source), detail::Access::cells(target), !is_view);
    return {detail::queue_copy(checked_state(), transfer), [](detail::Task*, const detail::Slot*) {}};
  }

  template <class Target>
  Future<void> fill(Target&& target, typename std::remove_cvref_t<Target>::Element value) {
    detail::host_only("queue a fill");
    return copy(HostTensor<decltype(value), Mapping<>>::from_vector({value}), std::forward<Target>(target));
  }

  // A new tensor with the same cells, laid out and spread over the chips in another way. The copy is queued.
  template <class M2, class Chip, class Source, class... Given>
  auto respread(const Source& source, Extent<Given>... given) {
    detail::host_only("queue a copy");
    using T = std::remove_const_t<typename Source::Element>;
    using From = typename Source::Whole;
    using Tensor = HbmTensor<T, M2, Chip>;
    const auto sizes = detail::whole_sizes<From>(detail::Access::cells(source));
    auto target = detail::Access::make<Tensor>(detail::spread_cells<T, M2, Chip>(
        checked_state(), detail::resolve_sizes<typename Tensor::Whole, From>(sizes, given...)));
    copy(source, target);
    return target;
  }

  // The whole of a tensor on each chip.
  template <class M2 = void, class Source>
  auto all_gather(const Source& source) {
    return respread<std::conditional_t<std::is_void_v<M2>, typename Source::Whole, M2>, Mapping<>>(source);
  }

  // Combines, cell by cell, the copies that the chips have of a tensor or view, and leaves the result in each.
  template <class Target>
  Future<void> all_reduce(Target&& target, Reduce operation = Reduce::Sum) {
    detail::host_only("queue an all_reduce");
    using T = typename std::remove_cvref_t<Target>::Element;
    constexpr bool is_view = !requires { target.view(); };
    static_assert(!std::is_const_v<T> && (is_view || !std::is_const_v<std::remove_reference_t<Target>>),
                  "vcc: all_reduce writes its tensor, which cannot be const");
    return {detail::queue_all_reduce(checked_state(), detail::Access::cells(target).window(), detail::element_name<T>(),
                                     operation),
            [](detail::Task*, const detail::Slot*) {}};
  }

  Index chips() const { return is_in_kernel() ? chips_ : detail::chip_numbers(checked_state()).count; }

  // The chip that a kernel runs on. On the host, the first of this process's, which under MPI is its rank.
  Index chip() const { return is_in_kernel() ? chip_ : detail::chip_numbers(checked_state()).first; }

  // Whether that chip is this process's, so that its part of a tensor is within reach.
  bool holds(Index chip) const {
    detail::host_only("ask which chips a process holds");
    const detail::ChipNumbers numbers = detail::chip_numbers(checked_state());
    return chip >= numbers.first && chip - numbers.first < numbers.local;
  }

  // Waits for all work issued so far, brings shared memory up to date, and throws the first error whose future was
  // dropped.
  void sync() {
    detail::host_only("wait for a context");
    detail::sync(checked_state());
  }

  std::string_view device() const {
    detail::host_only("ask for a context's device");
    return detail::name_of_device(checked_state()).view();
  }

 private:
  friend detail::Access;

  Context(detail::Access, detail::KernelHost* host) : host_(host) {}
  Context(detail::Access, detail::ContextState* state) : state_(state) {}

  bool is_in_kernel() const { return detail::compiling_kernels || host_ != nullptr; }

  detail::ContextState* checked_state() const {
    if (state_ == nullptr)
      detail::fail(host_ != nullptr ? "inside a kernel, a Context has only alloc, chip and chips"
                                    : "this Context was moved from");
    return state_;
  }

  detail::ContextState* state_ = nullptr;
  // Set in the context that a kernel is given.
  detail::KernelHost* host_ = nullptr;
  Index chip_ = 0;
  Index chips_ = 1;
};

}  // namespace vcc
