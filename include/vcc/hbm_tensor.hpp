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
  static_assert(std::is_same_v<Chip, Mapping<>>, "vcc: a context has one chip, so the Chip mapping must be m<>");

 public:
  using Element = T;
  using Layout = M;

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

  template <AnyAxis A>
  Index extent(A) const {
    return cells_.template extent<A>();
  }

  // Where the first cell is, in the device's own address space. For a tensor that was placed, it is that Address.
  std::uint64_t address() const {
    if (!detail::compiling_kernels && cells_.owner.get() != nullptr) return detail::public_address(cells_.owner.get());
    return reinterpret_cast<std::uintptr_t>(cells_.data);
  }

  template <class M2 = M, class... Given>
  Future<HostTensor<T, M2>> to_host(Extent<Given>... given) const {
    return detail::read_back<M2>(cells_, given...);
  }

 private:
  friend detail::Access;

  HbmTensor(detail::Access, detail::Cells<T, M> cells, detail::KernelHost* lender = nullptr)
      : cells_(std::move(cells)), lender_(lender) {}

  detail::Cells<T, M> cells_;
  detail::KernelHost* lender_ = nullptr;  // set for a tensor that a kernel allocated
};

}  // namespace vcc
