#include "c_api/values.hpp"

#include <algorithm>

#include "c_api/tensor.hpp"
#include "support/text.hpp"

namespace vcc::c_api {
namespace {

enum Fit : std::size_t { None, OtherKind, SameKind, Exact };

bool has_cells(const VccValue& value) {
  return value.kind == VCC_ARRAY || (value.kind == VCC_TENSOR && value.tensor != nullptr);
}

bool is_one_cell(const VccValue& value) {
  return value.kind == VCC_ARRAY && value.array.rank == 0 && value.array.data != nullptr;
}

std::optional<std::size_t> length_of(const VccValue& value) {
  if (value.kind == VCC_LIST && (value.count == 0 || value.items != nullptr)) return value.count;
  const VccArray& array = value.array;
  const bool is_row = value.kind == VCC_ARRAY && array.rank == 1 && array.element != VCC_STRUCT &&
                      array.sizes != nullptr && array.data != nullptr;
  return is_row ? std::optional(static_cast<std::size_t>(array.sizes[0])) : std::nullopt;
}

Fit fit_number(const VccValue& value, const Cell& wanted) {
  if (value.kind != VCC_NUMBER && !is_one_cell(value)) return None;
  const Cell given = Cell::of(value.kind == VCC_NUMBER ? value.element : value.array.element);
  if (given.element == VCC_STRUCT || (given.is_integer() && value.real != 0)) return None;
  const auto breadth = [](const Cell& cell) {
    return cell.element == VCC_BOOL ? 0 : cell.is_integer() ? 1 : cell.is_complex() ? 3 : 2;
  };
  if (given.is(wanted)) return Exact;
  if (breadth(given) == breadth(wanted)) return SameKind;
  return breadth(given) < breadth(wanted) || (given.is_integer() && wanted.is_integer()) ? OtherKind : None;
}

bool has_same_terms(const layout::Form& first, const layout::Form& second) {
  return std::ranges::equal(std::span(first.nodes, first.length), std::span(second.nodes, second.length),
                            [](const detail::Node& a, const detail::Node& b) { return a.op == b.op && a.n == b.n; });
}

Fit fit_cells(const VccValue& value, const Type& type, const edf::TensorUse& use) {
  if (!has_cells(value)) return value.kind == VCC_NOTHING && type.may_be_null ? Exact : None;
  const VccArray array = array_in(value, type);
  const bool is_plain = value.kind == VCC_ARRAY || value.tensor->cells.is_plain;
  if (!Cell::of(array).is(type.cell) || (use.writable && array.is_read_only != 0) || is_plain != type.is_plain)
    return None;
  if (!is_plain && !has_same_terms(*value.tensor->cells.form, *use.form)) return None;
  if (array.rank != use.axes.size()) return use.is_span ? OtherKind : None;
  return use.writable || array.is_read_only != 0 ? Exact : SameKind;
}

}  // namespace

VccArray array_in(const VccValue& value, const Type& type) {
  VccArray array = value.kind == VCC_TENSOR ? value.tensor->array() : value.array;
  if (!type.item || !Cell::of(array).is(*type.item) || array.rank == 0 || array.sizes == nullptr) return array;
  const std::size_t last = array.rank - 1;
  if (array.sizes[last] != type.cell.size / type.item->size ||
      (array.strides != nullptr && array.strides[last] != type.item->size))
    return array;
  return {array.data,    VCC_STRUCT,        static_cast<std::size_t>(type.cell.size), last, array.sizes,
          array.strides, array.is_read_only};
}

VccValue item_in(const VccValue& value, std::size_t place) {
  if (value.kind == VCC_LIST) return value.items[place];
  VccArray cell = value.array;
  cell.data = static_cast<char*>(cell.data) +
              static_cast<Index>(place) * (cell.strides != nullptr ? cell.strides[0] : Cell::of(cell).size);
  cell.rank = 0;
  return vcc_array(cell);
}

std::size_t fit(const VccValue& value, const Type& type, const edf::SlotRow& row) {
  switch (type.kind) {
    case Type::Nothing: return value.kind == VCC_NOTHING ? Exact : None;
    case Type::Number: return fit_number(value, type.cell);
    case Type::Struct: return is_one_cell(value) && Cell::of(value.array).is(type.cell) ? Exact : None;
    case Type::Cells: return fit_cells(value, type, row.tensors[type.tensor]);
    case Type::List: break;
  }
  if (length_of(value) != type.items.size()) return None;
  std::size_t least = Exact;
  for (std::size_t i = 0; i < type.items.size(); ++i)
    least = std::min(least, fit(item_in(value, i), type.items[i], row));
  return least;
}

std::string describe(const VccValue& value) {
  if (value.kind == VCC_NUMBER) return "a number of type " + Cell::of(value.element).spelling();
  if (value.kind == VCC_LIST) {
    constexpr std::size_t most_shown = 4;
    std::vector<std::string> items;
    if (value.items != nullptr && value.count <= most_shown)
      for (const VccValue& item : std::span(value.items, value.count))
        items.push_back(item.kind == VCC_LIST ? "a list" : describe(item));
    return cat("a list of ", counted(value.count, "item"), items.empty() ? "" : cat(" (", join(items, "; "), ')'));
  }
  if (!has_cells(value)) return "nothing";
  const VccArray array = array_in(value);
  const bool is_tensor = value.kind == VCC_TENSOR;
  return cat(
      array.is_read_only != 0 ? "a read-only "
      : is_tensor             ? "a "
                              : "an ",
      is_tensor ? "tensor of " : "array of ", Cell::of(array).spelling(), ", of rank ", array.rank,
      is_tensor && !value.tensor->cells.is_plain ? ", laid out as " + layout::text_of(*value.tensor->cells.form) : "");
}

}  // namespace vcc::c_api

namespace {

VccValue value_of_kind(VccKind kind, VccElement element = {}) {
  VccValue value{};
  value.kind = kind;
  value.element = element;
  return value;
}

}  // namespace

VccValue vcc_integer(int64_t number) {
  VccValue value = value_of_kind(VCC_NUMBER, VCC_I64);
  value.integer = number;
  return value;
}

VccValue vcc_real(double number) {
  VccValue value = value_of_kind(VCC_NUMBER, VCC_F64);
  value.real = number;
  return value;
}

VccValue vcc_list(const VccValue* items, size_t count) {
  VccValue value = value_of_kind(VCC_LIST);
  value.items = items;
  value.count = count;
  return value;
}

VccValue vcc_array(VccArray array) {
  VccValue value = value_of_kind(VCC_ARRAY);
  value.array = array;
  return value;
}

VccValue vcc_tensor(const VccTensor* tensor) {
  VccValue value = value_of_kind(VCC_TENSOR);
  value.tensor = tensor;
  return value;
}
