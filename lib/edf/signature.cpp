#include "edf/signature.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

#include "edf/json.hpp"
#include "support/text.hpp"

namespace vcc::edf {
namespace {

// Far above what a host compiler would take, and low enough that a damaged signature allocates little.
constexpr std::size_t most_slots = 1 << 20;
constexpr Index largest_cell = Index{1} << 40;

// The axes' names live as long as the form that points at them.
struct NamedForm {
  std::vector<AxisUse> axes;
  layout::Form form;
};

void add_terms(const Json& terms, detail::Formula& formula) {
  using detail::Op;
  std::size_t depth = 0;
  std::size_t leaves = 0;
  std::size_t cuts = 0;
  for (const Json& term : terms) {
    const std::string name = term.at(0);
    const auto* found = std::ranges::find(detail::op_names, name);
    if (found == std::end(detail::op_names)) throw Error(cat("a signature has the unknown term '", name, "'"));
    const detail::Node node{static_cast<Op>(found - std::begin(detail::op_names)), term.at(1)};
    const std::size_t operands = node.is_leaf() ? 0 : node.is_pair() ? 2 : 1;
    leaves += operands == 0 ? 1 : 0;
    cuts += operands == 1 ? 1 : 0;
    if (depth < operands || std::max(leaves, cuts) > detail::most_terms ||
        (node.op == Op::Axis && static_cast<std::size_t>(node.n) >= formula.rank))
      throw Error("a signature has a malformed mapping");
    depth = depth - operands + 1;
    formula.add(node.op, node.n);
  }
  if (depth != 1) throw Error("a signature has a malformed mapping");
}

std::shared_ptr<const layout::Form> read_form(const Json& type, const std::vector<AxisUse>& axes) {
  if (axes.size() > detail::most_terms) throw Error("a signature has too many axes");
  const auto named = std::make_shared<NamedForm>();
  named->axes = axes;
  detail::Formula formula;
  Json plain = Json::array();
  for (const AxisUse& axis : named->axes) {
    if (axis.size < dynamic) throw Error("a signature has an axis of negative size");
    plain.push_back({"axis", formula.rank});
    if (formula.rank != 0) plain.push_back({",", 0});
    formula.names[formula.rank] = axis.name.c_str();
    formula.fixed_sizes[formula.rank++] = axis.size;
  }
  if (plain.empty()) plain.push_back({"number", 1});
  add_terms(type.value("terms", plain), formula);
  named->form = detail::normal_form(formula);
  if (named->form.flaw != detail::Flaw::None) throw Error("a signature has a mapping that is not valid");
  return {named, &named->form};
}

class RowReader {
 public:
  // It takes the records that it needs from the front.
  RowReader(SlotRow& row, const std::vector<std::string>& names, std::span<const Record>& records)
      : row_(row), names_(names), records_(records) {}

  void add(const Json& type) { row_.types.push_back(add_type(type, 0)); }

 private:
  struct Cell {
    Record record;
    Index size;
  };

  Cell read_element(const Json& element) {
    if (element.is_string()) {
      const std::string name = element;
      return {{number_spelling(name), {{0, element_named(name)}}}, size_of(element_named(name))};
    }
    const Index size = element.at("size");
    if (size < 1 || size > largest_cell) throw Error("a signature has an element of an impossible size");
    if (records_.empty()) return {{cat("plain<", size, " bytes>"), {}}, size};
    const Record& record = std::exchange(records_, records_.subspan(1)).front();
    for (const Field& field : record.fields)
      if (field.offset < 0 || field.offset > size - size_of(field.element))
        throw Error("a field lies outside its record");
    return {record, size};
  }

  std::size_t take_value_slots(std::size_t count) {
    if (count > most_slots || row_.slots + count > most_slots) throw Error("a signature has too many slots");
    for (std::size_t i = 0; i < count; ++i) row_.value_slots.push_back(row_.slots++);
    return row_.slots - count;
  }

  std::string add_scalars(const Json& type, std::size_t count) {
    const std::string name = type.at("element");
    const std::size_t first = take_value_slots(count);
    for (std::size_t i = 0; i < count; ++i) row_.scalars.push_back({row_.types.size(), first + i, element_named(name)});
    return number_spelling(name);
  }

  std::string add_plain(const Json& type) {
    const auto [record, size] = read_element(type.at("element"));
    const std::size_t first = take_value_slots((static_cast<std::size_t>(size) + sizeof(Slot) - 1) / sizeof(Slot));
    for (const Field& field : record.fields) row_.scalars.push_back({row_.types.size(), first, field.element, field});
    return record.name;
  }

  std::string name_of_next_span() const {
    const std::size_t parameter = row_.types.size();
    const std::string key = parameter_key(names_, parameter);
    const auto earlier = std::ranges::count_if(
        row_.tensors, [&](const TensorUse& tensor) { return tensor.is_span && tensor.parameter == parameter; });
    // The parameters of a pack share one name.
    return cat(std::ranges::count(names_, key) > 1 ? cat(parameter + 1) : key, ".size",
               earlier == 0 ? "" : cat(earlier + 1));
  }

  std::string add_tensor(const Json& type, const std::string& kind) {
    const auto [record, size] = read_element(type.at("element"));
    TensorUse tensor{.parameter = row_.types.size(),
                     .first_slot = row_.slots,
                     .fields = record.fields,
                     .cell_size = size,
                     .writable = type.at("writable"),
                     .is_view = kind != "tensor",
                     .is_span = kind == "span" || kind == "pointer",
                     .axes = {},
                     .form = {}};
    if (tensor.is_span) {
      tensor.axes.push_back({name_of_next_span(), type.at("size")});
    } else {
      for (const Json& use : type.at("axes")) tensor.axes.push_back({use.at(0), use.at(1)});
    }
    tensor.form = read_form(type, tensor.axes);
    row_.slots = tensor.origin_slot(tensor.axes.size());
    row_.tensors.push_back(tensor);

    const char* constness = tensor.writable ? "" : "const ";
    if (tensor.is_span)
      return kind == "span" ? cat("span<", constness, record.name, '>') : cat(constness, record.name, '*');
    const std::string arguments = cat(record.name, ", ", layout::text_of(*tensor.form), '>');
    return tensor.is_view ? cat("View<", constness, arguments) : cat(constness, "HbmTensor<", arguments);
  }

  // Gives `type` its slots, and returns its spelling.
  std::string add_type(const Json& type, int depth) {
    if (depth > 64) throw Error("a signature's tuples nest too deeply");
    const std::string kind = type.at("kind");
    if (kind == "view" || kind == "tensor" || kind == "span" || kind == "pointer") return add_tensor(type, kind);
    if (kind == "scalar") return add_scalars(type, 1);
    if (kind == "plain") return add_plain(type);
    if (kind == "array") {
      const std::size_t size = type.at("size");
      return cat("array<", add_scalars(type, size), ", ", size, '>');
    }
    if (kind == "tuple") {
      std::vector<std::string> items;
      for (const Json& item : type.at("items")) items.push_back(add_type(item, depth + 1));
      return cat("tuple<", join(items, ", "), '>');
    }
    if (kind == "context") {
      row_.contexts.push_back(std::exchange(row_.slots, row_.slots + 2));
      return "Context&";
    }
    if (kind == "type") return "type_identity";
    if (kind == "void") return "void";
    throw Error(cat("a signature has the unknown kind '", kind, "'"));
  }

  SlotRow& row_;
  const std::vector<std::string>& names_;
  std::span<const Record>& records_;
};

void find_axes(Signature& signature) {
  for (const TensorUse& tensor : signature.parameters.tensors)
    for (const AxisUse& axis : tensor.axes)
      if (axis.size != dynamic) signature.fixed_axes.emplace(axis.name, axis.size);
  for (const TensorUse& tensor : signature.parameters.tensors) {
    for (std::size_t axis = 0; axis < tensor.axes.size(); ++axis) {
      const std::string& name = tensor.axes[axis].name;
      if (!signature.fixed_axes.contains(name) && std::ranges::count(signature.free_axes, name, &FreeAxis::name) == 0)
        signature.free_axes.push_back({name, tensor.extent_slot(axis)});
    }
    for (std::size_t slot = tensor.extent_slot(0); slot < tensor.stride_slot(tensor.stride_count()); ++slot)
      signature.shape_slots.push_back(slot);
  }
}

Signature read_signature(std::string_view text, const std::vector<std::string>& names,
                         std::span<const Record> records) try {
  const Json json = parse(text);
  Signature signature;
  for (const Json& type : json.at("parameters")) RowReader(signature.parameters, names, records).add(type);
  RowReader(signature.result, names, records).add(json.at("result"));
  find_axes(signature);
  return signature;
} catch (const Error&) {
  throw;
} catch (const std::exception& error) {
  throw Error(cat("a signature is malformed: ", error.what()));
}

}  // namespace

Slot ScalarUse::load(std::span<const Slot> row) const {
  if (!field) return row[slot];
  Slot value{};
  std::memcpy(&value, reinterpret_cast<const char*>(&row[slot]) + field->offset,
              static_cast<std::size_t>(size_of(element)));
  return value;
}

void ScalarUse::store(Slot value, std::span<Slot> row) const {
  std::memcpy(reinterpret_cast<char*>(&row[slot]) + (field ? field->offset : 0), &value,
              field ? static_cast<std::size_t>(size_of(element)) : sizeof value);
}

layout::Shape TensorUse::shape(std::span<const Slot> slots) const {
  const auto* sizes = reinterpret_cast<const Index*>(slots.data() + extent_slot(0));
  return {*form, sizes, sizes + axes.size()};
}

Index TensorUse::store_dense(const AxisSizes& sizes, std::span<Slot> slots) const {
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    slots[extent_slot(axis)].bits = axes[axis].size != dynamic ? axes[axis].size : sizes.at(axes[axis].name);
  const layout::Shape dense{*form, shape(slots).sizes, nullptr};
  layout::check_sizes(*form, dense.sizes, cell_size);
  for (std::size_t digit = 0; digit < stride_count(); ++digit) slots[stride_slot(digit)].bits = dense.stride(digit);
  return dense.cells();
}

// A tensor, unlike a view, can reach its padding through as().
Index TensorUse::span(std::span<const Slot> slots) const {
  if (is_span) return slots[extent_slot(0)].bits;
  const layout::Shape whole = shape(slots);
  return is_view ? whole.span() : std::max(whole.span(), whole.cells());
}

ByteRange TensorUse::bytes(std::span<const Slot> slots) const {
  const auto begin = static_cast<std::uint64_t>(slots[first_slot].bits);
  return {begin, begin + static_cast<std::uint64_t>(span(slots) * cell_size)};
}

AxisSizes SlotRow::sizes_in(std::span<const Slot> row) const {
  AxisSizes sizes;
  for (const TensorUse& tensor : tensors)
    for (std::size_t axis = 0; axis < tensor.axes.size(); ++axis)
      sizes.emplace(tensor.axes[axis].name, row[tensor.extent_slot(axis)].bits);
  return sizes;
}

std::string Signature::declaration(std::string_view name, const std::vector<std::string>& parameter_names) const {
  std::vector<std::string> declared = parameters.types;
  for (std::size_t i = 0; i < declared.size() && i < parameter_names.size(); ++i)
    if (!parameter_names[i].empty()) declared[i] += ' ' + parameter_names[i];
  AxisSizes fixed = fixed_axes;
  for (const TensorUse& tensor : result.tensors)
    for (const AxisUse& axis : tensor.axes)
      if (axis.size != dynamic) fixed.emplace(axis.name, axis.size);
  std::vector<std::string> sizes;
  sizes.reserve(fixed.size());
  for (const auto& [axis, size] : fixed) sizes.push_back(cat(axis, " = ", size));
  return cat(result.types.front(), ' ', name, '(', join(declared, ", "), ')', sizes.empty() ? "" : " with ",
             join(sizes, ", "));
}

std::shared_ptr<const layout::Form> plain_form(const std::vector<AxisUse>& axes) {
  return read_form(Json::object(), axes);
}

std::vector<Guard> shape_guards(const Signature& signature, std::span<const Slot> arguments) {
  std::vector<Guard> guards;
  guards.reserve(signature.shape_slots.size());
  for (const std::size_t slot : signature.shape_slots) guards.push_back({slot, arguments[slot].bits});
  return guards;
}

Signature parse_signature(std::string_view text) { return read_signature(text, {}, {}); }

Signature signature_of(const Entry& entry) {
  return read_signature(entry.signature, entry.parameter_names, entry.records);
}

std::string parameter_key(const std::vector<std::string>& names, std::size_t parameter) {
  return parameter < names.size() && !names[parameter].empty() ? names[parameter] : cat(parameter + 1);
}

}  // namespace vcc::edf
