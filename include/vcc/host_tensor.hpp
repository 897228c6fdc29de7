// A tensor in the host's memory.
#pragma once

#include <vcc/detail/cells.hpp>

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace vcc {

// A cell that may hold no value.
template <class T>
using Opt = std::optional<T>;

// A value: a copy has its own cells.
template <class T, class M>
class HostTensor {
 public:
  using Element = T;
  using Layout = M;

  HostTensor() = default;
  HostTensor(const HostTensor& other) {
    if (other.cells_.data != nullptr) cells_ = other.template copied<M>(nullptr, other.cells_.extents);
  }
  HostTensor(HostTensor&& other) noexcept : cells_(std::exchange(other.cells_, {})) {}
  HostTensor& operator=(HostTensor other) noexcept {
    std::swap(cells_, other.cells_);
    return *this;
  }
  ~HostTensor() = default;

  // `values` are the cells in buffer order.
  template <class... Given>
  static HostTensor from_vector(const std::vector<T>& values, Extent<Given>... given) {
    HostTensor tensor = sized_for(values.size(), given...);
    T* cell = tensor.cells_.data;
    for (const T value : values) *cell++ = value;
    detail::mark_all_defined(tensor.cells_.owner.get());
    return tensor;
  }

  template <class... Given>
  static HostTensor from_buf(const std::vector<Opt<T>>& values, Extent<Given>... given) {
    HostTensor tensor = sized_for(values.size(), given...);
    for (std::size_t i = 0; i < values.size(); ++i) {
      tensor.cells_.data[i] = values[i].value_or(T{});
      if (values[i]) detail::mark_defined(tensor.cells_.owner.get(), static_cast<Index>(i));
    }
    return tensor;
  }

  std::vector<T> to_vector() const { return std::vector<T>(cells_.data, cells_.data + size()); }

  // As to_vector(), with uninitialised cells empty.
  std::vector<Opt<T>> to_buf() const {
    std::vector<Opt<T>> values(static_cast<std::size_t>(size()));
    for (std::size_t i = 0; i < values.size(); ++i)
      if (detail::is_defined(cells_.owner.get(), static_cast<Index>(i))) values[i] = cells_.data[i];
    return values;
  }

  // A snapshot on the context's device, laid out as M2. Sizes are needed for the run-time axes that only M2 has.
  template <class M2 = M, class Chip = Mapping<>, class... Given>
  HbmTensor<T, M2, Chip> to_hbm(Context& context, Extent<Given>... given) const {
    detail::host_only("upload a tensor");
    return detail::Access::make<HbmTensor<T, M2, Chip>>(
        copied<M2>(detail::Access::state(context), detail::resolve_extents<M2, M>(cells_.extents, given...)));
  }

  template <AnyAxis A>
  Index extent(A) const {
    return cells_.template extent<A>();
  }

  // The number of cells.
  Index size() const { return cells_.data == nullptr ? 0 : detail::count_cells<T>(cells_.extents); }

  const T* data() const { return cells_.data; }

  // Any cell may be written through this pointer, so from here on all count as holding a value.
  T* data() {
    if (cells_.data != nullptr) detail::mark_all_defined(cells_.owner.get());
    return cells_.data;
  }

 private:
  friend detail::Access;

  HostTensor(detail::Access, detail::Cells<T, M> cells) : cells_(std::move(cells)) {}

  template <class... Given>
  static HostTensor sized_for(std::size_t values, Extent<Given>... given) {
    detail::host_only("make a HostTensor");
    const auto extents = detail::make_extents<M>(given...);
    const Index cells = detail::count_cells<T>(extents);
    const auto count = static_cast<Index>(values);
    if (cells != count) detail::fail("%d values were given for a tensor of %d cells", "", count, cells);
    return HostTensor(detail::Access{}, detail::allocate_cells<T, M>(nullptr, extents));
  }

  template <class M2>
  detail::Cells<T, M2> copied(detail::ContextState* context, const detail::PerAxis<M2>& extents) const {
    auto target = detail::allocate_cells<T, M2>(context, extents);
    detail::transfer(cells_, target, detail::copy_now);
    return target;
  }

  detail::Cells<T, M> cells_;
};

}  // namespace vcc
