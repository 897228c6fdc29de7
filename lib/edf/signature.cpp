#include "edf/signature.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <utility>

#include "edf/metadata.hpp"
#include "support/text.hpp"

namespace vcc::edf {
namespace {

// Far above what a host compiler would take, and low enough that a damaged signature allocates little.
constexpr std::size_t most_slots = 1 << 20;

void add_scalars(const Json& type, std::size_t count, SlotRow& row) {
  if (count > most_slots || row.slots + count > most_slots) throw Error("a signature has too many slots");
  const Element element = element_named(type.at("element").get<std::string>());
  for (std::size_t i = 0; i < count; ++i) row.scalars.push_back({row.types.size(), row.slots++, element});
}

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

std::string add_tensor(const Json& type, SlotRow& row) {
  const std::string element = type.at("element");
  TensorUse tensor{.parameter = row.types.size(),
                   .first_slot = row.slots,
                   .element = element_named(element),
                   .cell_size = size_of(element_named(element)),
                   .writable = type.at("writable"),
                   .is_view = type.at("kind") == "view",
                   .axes = {},
                   .form = {}};
  for (const Json& use : type.at("axes")) tensor.axes.push_back({use.at(0), use.at(1)});
  tensor.form = read_form(type, tensor.axes);
  row.slots = tensor.origin_slot(tensor.axes.size());
  row.tensors.push_back(tensor);

  const std::string arguments = cat(type_spelling(element), ", ", layout::text_of(*tensor.form), '>');
  const char* constness = tensor.writable ? "" : "const ";
  return tensor.is_view ? cat("View<", constness, arguments) : cat(constness, "HbmTensor<", arguments);
}

// Gives `type` its slots, and returns its spelling.
std::string add_type(const Json& type, SlotRow& row, int depth = 0) {
  if (depth > 64) throw Error("a signature's tuples nest too deeply");
  const std::string kind = type.at("kind");
  if (kind == "view" || kind == "tensor") return add_tensor(type, row);
  if (kind == "scalar") {
    add_scalars(type, 1, row);
    return type_spelling(type.at("element").get<std::string>());
  }
  if (kind == "array") {
    const std::size_t size = type.at("size");
    add_scalars(type, size, row);
    return cat("array<", type_spelling(type.at("element").get<std::string>()), ", ", size, '>');
  }
  if (kind == "tuple") {
    std::vector<std::string> items;
    for (const Json& item : type.at("items")) items.push_back(add_type(item, row, depth + 1));
    return cat("tuple<", join(items, ", "), '>');
  }
  if (kind == "context") {
    row.contexts.push_back(std::exchange(row.slots, row.slots + 2));
    return "Context&";
  }
  if (kind == "type") return "type_identity";
  if (kind == "void") return "void";
  throw Error(cat("a signature has the unknown kind '", kind, "'"));
}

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

}  // namespace

Element element_named(std::string_view name) {
  const auto* found = std::ranges::find(element_names, name);
  if (found == element_names.end()) throw Error(cat("a signature has the unknown element '", name, "'"));
  return static_cast<Element>(found - element_names.begin());
}

std::string type_spelling(std::string_view element) {
  if (element == "f32") return "float";
  if (element == "f64") return "double";
  if (element.starts_with('i')) return cat("int", element.substr(1), "_t");
  if (element.starts_with('u')) return cat("uint", element.substr(1), "_t");
  return std::string(element);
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

std::vector<Guard> shape_guards(const Signature& signature, std::span<const Slot> arguments) {
  std::vector<Guard> guards;
  guards.reserve(signature.shape_slots.size());
  for (const std::size_t slot : signature.shape_slots) guards.push_back({slot, arguments[slot].bits});
  return guards;
}

Signature parse_signature(std::string_view text) try {
  const Json json = parse(text);
  Signature signature;
  for (const Json& type : json.at("parameters"))
    signature.parameters.types.push_back(add_type(type, signature.parameters));
  signature.result.types.push_back(add_type(json.at("result"), signature.result));
  find_axes(signature);
  return signature;
} catch (const Error&) {
  throw;
} catch (const std::exception& error) {
  throw Error(cat("a signature is malformed: ", error.what()));
}

}  // namespace vcc::edf
