// A tensor in the host's memory.
#pragma once

#include <vcc/address.hpp>
#include <vcc/detail/borrow.hpp>
#include <vcc/detail/spread.hpp>
#include <vcc/detail/view_members.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace vcc {

// A cell that may hold no value.
template <class T>
using Opt = std::optional<T>;

// A value: a copy has its own cells. `HostTensor<const T, M>` borrows memory that must not be written.
template <class T, class M>
class HostTensor : public detail::ViewMembers<HostTensor<T, M>, T> {
  using Value = std::remove_const_t<T>;

 public:
  using Element = T;
  using Layout = M;
  using Whole = M;

  HostTensor() = default;
  HostTensor(const HostTensor& other) : detail::ViewMembers<HostTensor, T>() {
    if (other.cells_.owner.get() != nullptr) *this = HostTensor(detail::Access{}, other.template copied<M>(nullptr));
  }
  HostTensor(HostTensor&& other) noexcept : cells_(std::exchange(other.cells_, {})) {}
  HostTensor& operator=(HostTensor other) noexcept {
    std::swap(cells_, other.cells_);
    return *this;
  }
  ~HostTensor() = default;

  // An uninitialised tensor, to be filled through data(), a view or a copy.
  template <class... Given>
  static HostTensor alloc(Extent<Given>... given) {
    detail::host_only("make a HostTensor");
    return HostTensor(detail::Access{}, detail::allocate_cells<Value, M>(nullptr, detail::make_sizes<M>(given...)));
  }

  // `values` are the cells in buffer order. Those that stand on padding are dropped.
  template <class... Given>
  static HostTensor from_vector(const std::vector<Value>& values, Extent<Given>... given) {
    const auto cells = detail::allocate_cells<Value, M>(nullptr, sizes_for(values.size(), given...));
    Value* cell = cells.data;
    for (const Value& value : values) std::construct_at(cell++, value);
    detail::mark_all_defined(cells.owner.get());
    return HostTensor(detail::Access{}, cells);
  }

  // Takes over the vector's memory. On an error the vector keeps it.
  template <class... Given>
    requires(!std::is_same_v<Value, bool>)
  static HostTensor from_vector(std::vector<Value>&& values, Extent<Given>... given) {
    const auto sizes = sizes_for(values.size(), given...);
    auto* kept = new std::vector<Value>(std::move(values));
    const detail::Lender lender{kept, [](void* vector) { delete static_cast<std::vector<Value>*>(vector); }};
    return HostTensor(detail::Access{},
                      detail::dense_cells<Value, M>(
                          detail::adopt(kept->data(), std::ssize(*kept), sizeof(T), alignof(T), lender), sizes));
  }

  template <class... Given>
  static HostTensor from_buf(const std::vector<Opt<Value>>& values, Extent<Given>... given) {
    const auto cells = detail::allocate_cells<Value, M>(nullptr, sizes_for(values.size(), given...));
    bool all = true;
    for (const Opt<Value>& value : values) all &= value.has_value();
    if (all) detail::mark_all_defined(cells.owner.get());
    for (std::size_t i = 0; i < values.size(); ++i) {
      __builtin_memset(static_cast<void*>(cells.data + i), 0, sizeof(T));
      if (!values[i]) continue;
      std::construct_at(cells.data + i, *values[i]);
      if (!all) detail::mark_defined(cells.owner.get(), static_cast<Index>(i));
    }
    return HostTensor(detail::Access{}, cells);
  }

  // Over the program's own memory, which must outlast the tensor, what shares it, and the work queued on those.
  // It takes sizes, and for an axis whose neighbours lie further apart than usual, a stride: `Row.stride(pitch)`.
  template <class... Shape>
  static HostTensor borrow(std::span<T> memory, Shape... shape) {
    return HostTensor(detail::Access{}, detail::borrowed_cells<T, M>(nullptr, memory, shape...));
  }

  // The file's shape is that of the axes, in the order in which they first appear in M. A size that is given is
  // checked.
  template <class... Given>
  static HostTensor load_npy(const std::string& path, Extent<Given>... given) {
    using InOrder = decltype(detail::plain_mapping(typename M::Axes{}));
    detail::Cells<Value, InOrder> read{nullptr, M::sizes, {}, {}};
    ((read.sizes[read.template place<Given>()] = given.size), ...);
    detail::Allocation memory =
        detail::read_npy({path}, detail::npy_element<Value>(), InOrder::form, read.sizes.data(), read.strides.data());
    read.data = static_cast<Value*>(memory.address);
    read.owner = std::move(memory.buffer);
    if constexpr (std::is_same_v<M, InOrder>) {
      detail::check_sizes<M>(read.sizes);
      if (read.strides == detail::dense_strides<M>(read.sizes)) return HostTensor(detail::Access{}, read);
    }
    return HostTensor(detail::Access{},
                      detail::Access::make<HostTensor<Value, InOrder>>(read).template copied<M>(nullptr));
  }

  // A coordinate that the tensor has no value for is written as zero.
  void save_npy(const std::string& path) const {
    using InOrder = decltype(detail::plain_mapping(typename M::Axes{}));
    if constexpr (std::is_same_v<M, InOrder>) {
      detail::write_npy({path}, detail::npy_element<Value>(), cells_.window());
    } else {
      detail::write_npy({path}, detail::npy_element<Value>(), copied<InOrder>(nullptr).window());
    }
  }

  // The cells in buffer order, with padding and uninitialised cells as zero.
  std::vector<Value> to_vector() const {
    const detail::Allocation values = detail::clean_cells(cells_.window(), nullptr);
    const auto* first = static_cast<const Value*>(values.address);
    return std::vector<Value>(first, first + size());
  }

  // The same, with those cells empty.
  std::vector<Opt<Value>> to_buf() const {
    std::vector<char> present(static_cast<std::size_t>(size()));
    const detail::Allocation values = detail::clean_cells(cells_.window(), present.data());
    std::vector<Opt<Value>> cells(present.size());
    for (std::size_t i = 0; i < cells.size(); ++i)
      if (present[i] != 0) cells[i].emplace(static_cast<const Value*>(values.address)[i]);
    return cells;
  }

  // A snapshot on the context's device, laid out as M2. Sizes are needed for the run-time axes that only M2 has.
  template <class M2 = M, class Chip = Mapping<>, class... Given>
  HbmTensor<Value, M2, Chip> to_hbm(Context& context, Extent<Given>... given) const {
    return detail::Access::make<HbmTensor<Value, M2, Chip>>(
        copied<M2, Chip>(detail::Access::state(context), nullptr, given...));
  }

  // The same, at that offset in the context's arena.
  template <class M2 = M, class Chip = Mapping<>, class... Given>
  HbmTensor<Value, M2, Chip> to_hbm(Context& context, Address place, Extent<Given>... given) const {
    return detail::Access::make<HbmTensor<Value, M2, Chip>>(
        copied<M2, Chip>(detail::Access::state(context), &place, given...));
  }

  template <AnyAxis A>
  Index extent(A) const {
    return cells_.template extent<A>();
  }

  // The number of cells, padding included.
  Index size() const { return cells_.owner.get() == nullptr ? 0 : detail::count_cells<T, M>(cells_.sizes); }

  // One cell, by the indices that a view takes. They are checked.
  template <class... Indices>
  const Value& operator()(Indices... indices) const {
    return cells_.data[checked_offset(indices...)];
  }

  // From here on the cell counts as holding a value.
  template <class... Indices>
    requires(!std::is_const_v<T> && !M::form.repeats())
  T& operator()(Indices... indices) {
    const Index cell = checked_offset(indices...);
    detail::mark_defined(cells_.owner.get(), cell);
    return cells_.data[cell];
  }

  const Value* data() const { return cells_.data; }

  // Any cell may be written through this pointer, so from here on all count as holding a value.
  T* data() {
    if (cells_.owner.get() != nullptr) detail::mark_all_defined(cells_.owner.get());
    return cells_.data;
  }

  // For Context::copy, and for indexing on the host. A writable one counts as data() does.
  detail::ViewOf<T, M> view() {
    data();
    return detail::Access::make<detail::ViewOf<T, M>>(cells_);
  }
  View<const T, M> view() const { return detail::Access::make<View<const T, M>>(cells_); }

 private:
  friend detail::Access;
  template <class, class>
  friend class HostTensor;

  template <class U>
  HostTensor(detail::Access, detail::Cells<U, M> cells)
      : cells_{cells.data, cells.sizes, cells.strides, std::move(cells.owner)} {}

  template <class... Given>
  static detail::Sizes<M> sizes_for(std::size_t values, Extent<Given>... given) {
    detail::host_only("make a HostTensor");
    const auto sizes = detail::make_sizes<M>(given...);
    const Index cells = detail::count_cells<T, M>(sizes);
    const auto count = static_cast<Index>(values);
    if (cells != count)
      detail::fail("%d values were given for %s, which has %d cells", detail::text_of<M>.data(), count, cells);
    return sizes;
  }

  template <class... Indices>
  Index checked_offset(Indices... indices) const {
    static_assert(M::form.regular, "vcc: this mapping cuts through the rows of a group, so it cannot be indexed");
    if (cells_.owner.get() == nullptr)
      detail::fail("the tensor has no memory: it was default-constructed or moved from");
    const std::array<Index, sizeof...(Indices)> all{static_cast<Index>(indices)...};
    detail::unrolled<sizeof...(Indices) == M::rank ? M::rank : 0>([&](auto axis) {
      const Index size = detail::extent_of<M, axis>(cells_.sizes[axis]);
      if (all[axis] < 0 || all[axis] >= size)
        detail::fail("axis %s has no index %d: its size is %d", M::names[axis], all[axis], size);
    });
    return cells_.offset(indices...);
  }

  template <class M2, class Chip = Mapping<>, class... Given>
  detail::Cells<Value, M2> copied(detail::ContextState* context, const Address* place = nullptr,
                                  Extent<Given>... given) const {
    detail::host_only("copy or upload a HostTensor");
    using All = typename detail::Spreading<M2, Chip>::Whole;
    auto target = detail::spread_cells<Value, M2, Chip>(context, detail::resolve_sizes<All, M>(cells_.sizes, given...),
                                                        place != nullptr ? &place->offset : nullptr);
    detail::copy_now(detail::transfer<M, All>(cells_, target, true));
    return target;
  }

  detail::Cells<T, M> cells_;
};

}  // namespace vcc
