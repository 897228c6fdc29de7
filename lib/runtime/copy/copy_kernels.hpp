// The innermost loops of a copy, for cells of Size bytes. Strides are in bytes. They use 16-byte vectors, which every
// processor has and which are enough to keep memory busy.
#pragma once

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

#include "layout/copy_plan.hpp"

namespace vcc::detail {

inline constexpr Index tile_side = 64;
inline constexpr Index cache_line = 64;

// Writes the whole lines of the target past the caches, which spares reading them first.
inline void stream(const char* from, char* to, Index bytes) {
#if defined(__x86_64__)
  const Index head = std::min(bytes, static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % cache_line));
  const Index end = bytes - (bytes - head) % cache_line;
  if (head != 0) std::memcpy(to, from, static_cast<std::size_t>(head));
  for (Index line = head; line < end; line += cache_line)
    for (Index at = line; at < line + cache_line; at += 16)
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
  if (end != bytes) std::memcpy(to + end, from + end, static_cast<std::size_t>(bytes - end));
#else
  std::memcpy(to, from, static_cast<std::size_t>(bytes));
#endif
}

// Such writes are not ordered before the release of a lock.
inline void finish_streaming() {
#if defined(__x86_64__)
  _mm_sfence();
#endif
}

inline void put(const char* from, char* to, Index bytes, bool streams) {
  if (streams && bytes >= cache_line) return stream(from, to, bytes);
  std::memcpy(to, from, static_cast<std::size_t>(bytes));
}

template <Index Size>
void copy_run(const char* from, char* to, const layout::Dimension* loops, bool streams) {
  put(from, to, loops[0].extent * Size, streams);
}

template <Index Size>
void fill_run(const char* from, char* to, const layout::Dimension* loops, bool) {
  std::array<char, Size> cell{};
  std::memcpy(cell.data(), from, Size);
  for (Index i = 0, count = loops[0].extent; i < count; ++i) std::memcpy(to + i * Size, cell.data(), Size);
}

template <Index Size>
void copy_cells(const char* from, char* to, const layout::Dimension* loops, bool) {
  const auto [outer, inner] = std::pair(loops[0], loops[1]);
  for (Index i = 0; i < outer.extent; ++i, from += outer.from_stride, to += outer.to_stride)
    for (Index j = 0; j < inner.extent; ++j) std::memcpy(to + j * inner.to_stride, from + j * inner.from_stride, Size);
}

// The cells of two vectors in turn, from cell `First` of each.
template <std::size_t First, class Vector, std::size_t... Is>
Vector interleave(Vector a, Vector b, std::index_sequence<Is...>) {
  return __builtin_shufflevector(a, b, (First + Is / 2 + Is % 2 * sizeof...(Is))...);
}

// Each round interleaves the first half of the rows with the second.
template <class Cell, std::size_t... Is>
[[gnu::always_inline]] inline void transpose_vectors(const char* from, Index from_stride, char* to, Index to_stride,
                                                     std::index_sequence<Is...> all) {
  constexpr std::size_t side = sizeof...(Is);
  using Vector [[gnu::vector_size(16)]] = Cell;
  Vector rows[side];
  (std::memcpy(&rows[Is], from + Index{Is} * from_stride, 16), ...);
  for (std::size_t done = 1; done < side; done *= 2) {
    const Vector mixed[side] = {interleave<Is % 2 * side / 2>(rows[Is / 2], rows[(Is + side) / 2], all)...};
    ((rows[Is] = mixed[Is]), ...);
  }
  (std::memcpy(to + Index{Is} * to_stride, &rows[Is], 16), ...);
}

// A square of as many cells as a vector holds.
template <Index Size>
void transpose_square(const char* from, Index from_stride, char* to, Index to_stride) {
  if constexpr (Size >= 16) {
    std::memcpy(to, from, Size);
  } else {
    using Cell = std::conditional_t<
        Size == 1, std::uint8_t,
        std::conditional_t<Size == 2, std::uint16_t, std::conditional_t<Size == 4, std::uint32_t, std::uint64_t>>>;
    transpose_vectors<Cell>(from, from_stride, to, to_stride, std::make_index_sequence<16 / Size>{});
  }
}

// Through a tile on the stack. Rows that are a power of two apart share a cache set, so neither side can hold a tile's
// worth of lines: each line is read, and each is written, all at once.
template <Index Size>
void transpose_tile(const char* from, char* to, layout::Dimension rows, layout::Dimension columns, bool streams) {
  constexpr Index side = Size < 16 ? 16 / Size : 1;
  constexpr Index pitch = tile_side * std::min<Index>(Size, 4);
  alignas(cache_line) char tile[tile_side * pitch];
  const Index whole_rows = rows.extent / side * side;
  const Index whole_columns = columns.extent / side * side;
  for (Index column = 0; column < whole_columns; column += side) {
    for (Index row = 0; row < whole_rows; row += side) {
      const char* const square = from + column * columns.from_stride + row * Size;
      // The processor does not follow this many rows by itself. Four squares span a line, and share out its rows.
      for (Index ahead = row / side % 4; ahead < side; ahead += 4)
        __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<Index>(square) + ahead * columns.from_stride +
                                                         tile_side * Size),
                           0, 2);
      transpose_square<Size>(square, columns.from_stride, tile + row * pitch + column * Size, pitch);
    }
  }
  for (Index row = 0; row < whole_rows && whole_columns != 0; ++row)
    put(tile + row * pitch, to + row * rows.to_stride, whole_columns * Size, streams);

  // The edges, each along its long side.
  const std::array bottom{layout::Dimension{rows.extent - whole_rows, Size, rows.to_stride}, columns};
  copy_cells<Size>(from + whole_rows * Size, to + whole_rows * rows.to_stride, bottom.data(), false);
  const std::array right{layout::Dimension{columns.extent - whole_columns, columns.from_stride, Size},
                         layout::Dimension{whole_rows, Size, rows.to_stride}};
  copy_cells<Size>(from + whole_columns * columns.from_stride, to + whole_columns * Size, right.data(), false);
}

// The source is consecutive along loops[0], the target's rows, and the target along loops[1].
template <Index Size>
void transpose(const char* from, char* to, const layout::Dimension* loops, bool streams) {
  constexpr Index width = tile_side * std::min<Index>(Size, 4) / Size;
  const auto [rows, columns] = std::pair(loops[0], loops[1]);
  for (Index column = 0; column < columns.extent; column += width)
    for (Index row = 0; row < rows.extent; row += tile_side)
      transpose_tile<Size>(from + column * columns.from_stride + row * Size, to + row * rows.to_stride + column * Size,
                           {std::min(tile_side, rows.extent - row), Size, rows.to_stride},
                           {std::min(width, columns.extent - column), columns.from_stride, Size}, streams);
}

}  // namespace vcc::detail
