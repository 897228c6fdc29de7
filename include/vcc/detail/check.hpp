// What becomes of a view's indices: `vcc build --check` and a host build without NDEBUG check them (docs/checking.md).
#pragma once

#include <vcc/detail/cells.hpp>

#include <cstddef>
#include <utility>

namespace vcc::detail {

#if defined(__VCC_CHECK__) || (!defined(__VCC__) && !defined(NDEBUG))
constexpr bool checks_indices = true;
#else
constexpr bool checks_indices = false;
#endif

// Gives `cell`. After `first`, the view's first cell, come the names of the axes, the indices, and the extents.
// It does not exist: vcc's compiler replaces it (lib/compiler/portable/instrument.hpp).
extern "C" void* vcc_check_cell(const void* cell, const void* first, ...) noexcept;

// Says that a scratch tensor's cells have this size, so that their padding is not taken for uninitialised.
extern "C" void vcc_check_records(const void* scratch, Index size) noexcept;

template <class M, std::size_t Axis>
inline constexpr const char* axis_name = M::names[Axis];

// Gives `cell`, the address that `indices` lead to, if they are in range.
template <class T, class M, std::size_t... Axes, class... Indices>
T* checked(T* cell, [[maybe_unused]] const Cells<T, M>& cells, std::index_sequence<Axes...>, Indices... indices) {
  if constexpr (compiling_kernels) {
    return static_cast<T*>(
        vcc_check_cell(cell, cells.data, axis_name<M, Axes>..., indices..., extent_of<M, Axes>(cells.sizes[Axes])...));
  } else {
    [[maybe_unused]] const auto check = [](const char* axis, Index index, Index extent) {
      if (index < 0 || index >= extent)
        fail("index out of range: axis %s has no index %d, since its size is %d", axis, index, extent);
    };
    (check(axis_name<M, Axes>, indices, extent_of<M, Axes>(cells.sizes[Axes])), ...);
    return cell;
  }
}

}  // namespace vcc::detail
