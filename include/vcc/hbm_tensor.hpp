// A tensor in a device's memory.
#pragma once

#include <vcc/detail/cells.hpp>
#include <vcc/view.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace vcc {

// Owns its memory, so it moves and does not copy. Views and queued work keep that memory alive after it is gone.
template <class T, class M, class Chip>
class HbmTensor : public detail::ViewMembers<HbmTensor<T, M, Chip>, T> {
  static_assert(!std::is_const_v<T>, "vcc: write `const HbmTensor<T, M>&` or `View<const T, M>` for read-only data");
  using Spreading = detail::Spreading<M, Chip>;

 public:
  using Element = T;
  using Layout = M;
  using Whole = typename Spreading::Whole;  // the chips' parts, one after another

  HbmTensor() = default;
  HbmTensor(HbmTensor&& other) noexcept
      : cells_(std::exchange(other.cells_, {})), lender_(std::exchange(other.lender_, nullptr)) {}
  HbmTensor& operator=(HbmTensor other) noexcept {
    std::swap(cells_, other.cells_);
    std::swap(lender_, other.lender_);
    return *this;
  }
  ~HbmTensor() {
    if (lender_ != nullptr) detail::vcc_release(lender_, cells_.data);
  }

  detail::ViewOf<T, M> view() { return detail::Access::make<detail::ViewOf<T, M>>(cells_); }
  View<const T, M> view() const { return detail::Access::make<View<const T, M>>(cells_); }

  // Of the whole tensor on the host, and of this chip's part in a kernel.
  template <AnyAxis A>
  Index extent(A) const {
    if constexpr (!Spreading::Over::template has<A>) {
      return cells_.template extent<A>();
    } else {
      if constexpr (M::template has<A>)
        if (detail::compiling_kernels || cells_.owner.get() == nullptr) return cells_.template extent<A>();
      detail::host_only("count an axis that only the Chip mapping has; use ctx.chips()");
      constexpr std::size_t place = Whole::template position<A>;
      return detail::extent_of<Whole, place>(detail::whole_sizes<Whole>(cells_)[place]);
    }
  }

  template <AnyAxis A>
  Index origin(A) const {
    return cells_.template origin<A>();
  }

  // What one of this process's chips holds, as a view of that chip alone.
  auto part(Index chip) { return part_as<detail::ViewOf<T, typename Spreading::Part>>(chip); }
  auto part(Index chip) const { return part_as<View<const T, typename Spreading::Part>>(chip); }

  // Where the first cell is, in the device's own address space. For a tensor that was placed, it is that Address.
  std::uint64_t address() const {
    if (!detail::compiling_kernels && cells_.owner.get() != nullptr) return detail::public_address(cells_.owner.get());
    return reinterpret_cast<std::uintptr_t>(cells_.data);
  }

  template <class M2 = Whole, class... Given>
  Future<HostTensor<T, M2>> to_host(Extent<Given>... given) const {
    return detail::read_back<M2, Whole>(cells_, given...);
  }

 private:
  friend detail::Access;

  HbmTensor(detail::Access, detail::Cells<T, M> cells, detail::KernelHost* lender = nullptr)
      : cells_(std::move(cells)), lender_(lender) {}

  template <class Part>
  Part part_as(Index chip) const {
    detail::host_only("take the part of another chip");
    detail::Cells<T, typename Part::Layout> part{nullptr, {}, cells_.strides, {}};
    detail::Allocation memory =
        detail::part_of(cells_.window(), chip, Part::Layout::form, part.sizes.data(), part.origins.data());
    part.data = static_cast<T*>(memory.address);
    part.owner = std::move(memory.buffer);
    return detail::Access::make<Part>(part);
  }

  detail::Cells<T, M> cells_;
  detail::KernelHost* lender_ = nullptr;  // set for a tensor that a kernel allocated
};

}  // namespace vcc
