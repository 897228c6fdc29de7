#include "tuning/cells.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

namespace vcc::tuning {
namespace {

constexpr Index largest_made_up = 100;
constexpr Index period = 65521;  // a prime, so that the rows of a matrix differ

template <class T>
void make_up_cells(T* cells, Index count, Index limit) {
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): every run gets the same data
  for (Index i = 0; i < std::min(count, period); ++i) {
    const auto noise = static_cast<Index>(random() >> 8);
    if constexpr (std::is_same_v<T, bool>) {
      cells[i] = noise % 2 == 0;
    } else if constexpr (std::is_integral_v<T>) {
      cells[i] = static_cast<T>(limit > 1 ? 1 + noise % (limit - 1) : 0);
    } else {
      cells[i] = static_cast<T>(0.5F + static_cast<float>(noise % 4096) / 4096);
    }
  }
  for (Index done = period; done < count; done += period)
    std::copy_n(cells, std::min(period, count - done), cells + done);
}

// A sum that nearly cancels has the error of its terms, so a cell is also judged against those around it.
template <class T>
bool close_cells(const T* reference, const T* other, Index count) {
  constexpr double tolerance = sizeof(T) == 8 ? 1e-10 : sizeof(T) == 4 ? 2e-4 : 2e-2;
  constexpr Index block = 256;
  const auto value = [](T cell) {
    return static_cast<double>(static_cast<std::conditional_t<sizeof(T) == 8, T, float>>(cell));
  };
  for (Index first = 0; first < count; first += block) {
    const Index length = std::min(block, count - first);
    if (std::memcmp(static_cast<const void*>(reference + first), other + first,
                    static_cast<std::size_t>(length) * sizeof(T)) == 0)
      continue;
    double typical = 0;
    for (Index i = first; i < first + length; ++i)
      if (std::isfinite(value(reference[i]))) typical += std::abs(value(reference[i])) / static_cast<double>(length);
    for (Index i = first; i < first + length; ++i) {
      const double wanted = value(reference[i]);
      const double found = value(other[i]);
      const bool close = std::isfinite(wanted) ? std::abs(found - wanted) <= tolerance * (std::abs(wanted) + typical)
                                               : wanted == found || (std::isnan(wanted) && std::isnan(found));
      if (!close) return false;
    }
  }
  return true;
}

bool is_one_number(std::span<const edf::Field> fields, Index cell_size) {
  return fields.size() == 1 && edf::size_of(fields.front().element) == cell_size && !fields.front().is_tag;
}

template <class T>
auto column_of(const edf::Field& field, Index cell_size, const void* cells, Index count) {
  auto column = std::make_unique<T[]>(static_cast<std::size_t>(count));
  for (Index i = 0; i < count; ++i)
    std::memcpy(static_cast<void*>(column.get() + i), static_cast<const char*>(cells) + i * cell_size + field.offset,
                sizeof(T));
  return column;
}

template <class T>
bool numbers_agree(const T* reference, const T* other, Index count) {
  if constexpr (std::is_integral_v<T>) {
    return std::memcmp(reference, other, static_cast<std::size_t>(count) * sizeof(T)) == 0;
  } else {
    return close_cells(reference, other, count);
  }
}

}  // namespace

void make_up(std::span<const edf::Field> fields, Index cell_size, void* cells, Index count, Index limit) {
  limit = std::min(limit, largest_made_up);
  if (is_one_number(fields, cell_size))
    return edf::with_type(fields.front().element,
                          [&]<class T>(T) { make_up_cells(static_cast<T*>(cells), count, limit); });
  std::memset(cells, 0, static_cast<std::size_t>(count * cell_size));
  for (const edf::Field& field : fields) {
    if (field.is_tag) continue;
    edf::with_type(field.element, [&]<class T>(T) {
      const Index length = std::min(period, count + cell_size);
      const auto column = std::make_unique<T[]>(static_cast<std::size_t>(length));
      make_up_cells(column.get(), length, limit);
      for (Index i = 0; i < count; ++i)
        std::memcpy(static_cast<char*>(cells) + i * cell_size + field.offset,
                    column.get() + (i + field.offset) % length, sizeof(T));
    });
  }
}

Index smallest_axis(const edf::SlotRow& row, std::span<const edf::Slot> arguments) {
  Index smallest = largest_made_up;
  for (const auto& [name, size] : row.sizes_in(arguments)) smallest = std::min(smallest, size);
  return smallest;
}

bool agree(std::span<const edf::Field> fields, Index cell_size, const void* reference, const void* other, Index count) {
  return std::ranges::all_of(fields, [&](const edf::Field& field) {
    return edf::with_type(field.element, [&]<class T>(T) {
      if (is_one_number(fields, cell_size))
        return numbers_agree(static_cast<const T*>(reference), static_cast<const T*>(other), count);
      return numbers_agree(column_of<T>(field, cell_size, reference, count).get(),
                           column_of<T>(field, cell_size, other, count).get(), count);
    });
  });
}

}  // namespace vcc::tuning
