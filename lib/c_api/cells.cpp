#include "c_api/cells.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <cstring>

#include "support/text.hpp"

namespace vcc::c_api {
namespace {

static_assert(VCC_F64 + 1 == edf::element_names.size() && static_cast<int>(edf::Element::Bf16) == VCC_BF16);

// Of a complex number, that of its parts.
edf::Element part_of(VccElement element) {
  return static_cast<edf::Element>(element == VCC_C64 ? VCC_F32 : element == VCC_C128 ? VCC_F64 : element);
}

}  // namespace

Cell Cell::of(VccElement element, std::size_t struct_bytes) {
  if (element < VCC_BOOL || element >= VCC_STRUCT) return {VCC_STRUCT, static_cast<Index>(struct_bytes)};
  const Index part = edf::size_of(part_of(element));
  return {element, element > VCC_F64 ? 2 * part : part, part};
}

Cell Cell::named(std::string_view name) {
  return of(name == "c64" ? VCC_C64 : name == "c128" ? VCC_C128 : static_cast<VccElement>(edf::element_named(name)));
}

std::string Cell::spelling() const {
  if (element == VCC_STRUCT) return cat("a struct of ", size, " bytes");
  const std::string part = number_spelling(edf::element_names[static_cast<std::size_t>(part_of(element))]);
  return is_complex() ? cat("complex<", part, '>') : part;
}

VccValue read_number(const Cell& cell, const void* from) {
  VccValue number{};
  number.kind = VCC_NUMBER;
  number.element = cell.element;
  edf::with_type(part_of(cell.element), [&]<class T>(T) {
    std::array<T, 2> parts{};
    std::memcpy(static_cast<void*>(parts.data()), from, static_cast<std::size_t>(cell.size));
    if constexpr (std::is_integral_v<T>) {
      number.integer = static_cast<std::int64_t>(parts[0]);  // NOLINT(bugprone-signed-char-misuse): a number, not text
    } else {
      number.real = static_cast<double>(parts[0]);
      number.imaginary = static_cast<double>(parts[1]);
    }
  });
  return number;
}

bool write_number(const VccValue& number, const Cell& cell, void* to) {
  const __int128 whole =
      number.element == VCC_U64 ? __int128{static_cast<std::uint64_t>(number.integer)} : number.integer;
  return edf::with_type(part_of(cell.element), [&]<class T>(T) {
    std::array<T, 2> parts{};
    if constexpr (std::is_integral_v<T>) {
      if (whole < std::numeric_limits<T>::min() || whole > std::numeric_limits<T>::max()) return false;
      parts[0] = static_cast<T>(whole);
    } else {
      parts = {static_cast<T>(number.element <= VCC_U64 ? static_cast<double>(whole) : number.real),
               static_cast<T>(number.imaginary)};
    }
    std::memcpy(to, parts.data(), static_cast<std::size_t>(cell.size));
    return true;
  });
}

std::span<const Index> sizes_of(const VccArray& array) {
  if (array.rank > detail::most_terms)
    throw Error(cat("has ", array.rank, " axes, and the limit is ", detail::most_terms));
  if (array.rank != 0 && array.sizes == nullptr) throw Error("has NULL for its sizes");
  const std::span sizes(array.sizes, array.rank);
  Index bytes = Cell::of(array).size;
  if (bytes <= 0) throw Error("has cells of no size");
  for (const Index size : sizes) {
    if (size < 0) throw Error(cat("has the negative size ", size));
    if (__builtin_mul_overflow(bytes, std::max<Index>(size, 1), &bytes))
      throw Error("has more bytes than 63 bits can count");
  }
  return sizes;
}

bool find_strides(const VccArray& array, const Cell& cell, std::span<Index> strides) {
  const std::span sizes = sizes_of(array);
  const bool is_empty = std::ranges::find(sizes, 0) != sizes.end();
  if (!is_empty && array.data == nullptr) throw Error("has NULL for its data");
  if (!is_empty && (reinterpret_cast<Index>(array.data) & (cell.alignment - 1)) != 0)
    throw Error(cat("is not aligned to its cells' ", cell.alignment, " bytes; copy it into a tensor"));
  bool is_dense = true;
  Index next = 1;
  for (std::size_t axis = sizes.size(); axis-- != 0; next *= sizes[axis]) {
    strides[axis] = next;
    // NumPy gives any stride to an axis that is never stepped along.
    if (array.strides == nullptr || is_empty || sizes[axis] == 1 || array.strides[axis] == next * cell.size) continue;
    const Index bytes = array.strides[axis];
    if (bytes < 0 || bytes % cell.size != 0)
      throw Error(cat("has a stride of ", bytes, " bytes along axis ", axis, ", which is ",
                      bytes < 0 ? "negative" : "no whole number of cells", "; pass a copy"));
    strides[axis] = bytes / cell.size;
    is_dense = false;
  }
  return is_dense;
}

}  // namespace vcc::c_api
