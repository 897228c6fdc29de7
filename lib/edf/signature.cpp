#include "edf/signature.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "edf/metadata.hpp"
#include "support/text.hpp"

namespace vcc::edf {
namespace {

// Far above what a host compiler would take, and low enough that a damaged signature allocates little.
constexpr std::size_t most_slots = 1 << 20;

Element element_named(const std::string& name) {
  const auto* found = std::ranges::find(element_names, name);
  if (found == element_names.end()) throw Error(cat("a signature has the unknown element '", name, "'"));
  return static_cast<Element>(found - element_names.begin());
}

void add_scalars(const Json& type, std::size_t count, SlotRow& row) {
  if (count > most_slots || row.slots + count > most_slots) throw Error("a signature has too many slots");
  const Element element = element_named(type.at("element"));
  for (std::size_t i = 0; i < count; ++i) row.scalars.push_back({row.types.size(), row.slots++, element});
}

std::string element_type(const std::string& element) {
  if (element == "f32") return "float";
  if (element == "f64") return "double";
  if (element.starts_with('i')) return cat("int", element.substr(1), "_t");
  if (element.starts_with('u')) return cat("uint", element.substr(1), "_t");
  return element;
}

std::string add_tensor(const Json& type, SlotRow& row) {
  const std::string element = type.at("element");
  TensorUse tensor{.parameter = row.types.size(),
                   .first_slot = row.slots,
                   .element = element_named(element),
                   .cell_size = size_of(element_named(element)),
                   .writable = type.at("writable"),
                   .is_view = type.at("kind") == "view",
                   .axes = {}};
  std::vector<std::string> terms;
  for (const Json& use : type.at("axes")) {
    const AxisUse& axis = tensor.axes.emplace_back(AxisUse{use.at(0), use.at(1)});
    terms.push_back(axis.size == dynamic ? axis.name : cat(axis.name, '(', axis.size, ')'));
  }
  row.slots += 1 + 2 * tensor.axes.size();
  row.tensors.push_back(tensor);

  const std::string arguments = cat(element_type(element), ", m<", join(terms, ", "), ">>");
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
    return element_type(type.at("element"));
  }
  if (kind == "array") {
    const std::size_t size = type.at("size");
    add_scalars(type, size, row);
    return cat("array<", element_type(type.at("element")), ", ", size, '>');
  }
  if (kind == "tuple") {
    std::vector<std::string> items;
    for (const Json& item : type.at("items")) items.push_back(add_type(item, row, depth + 1));
    return cat("tuple<", join(items, ", "), '>');
  }
  if (kind == "context") return "Context&";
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

Index TensorUse::store_dense(const AxisSizes& sizes, std::span<Slot> slots) const {
  Index cells = 1;
  Index bytes = cell_size;
  for (std::size_t axis = axes.size(); axis-- != 0;) {
    const Index size = axes[axis].size != dynamic ? axes[axis].size : sizes.at(axes[axis].name);
    if (__builtin_mul_overflow(bytes, std::max<Index>(size, 1), &bytes))
      throw Error("the tensor's size in bytes does not fit in 63 bits");
    slots[extent_slot(axis)].bits = size;
    slots[stride_slot(axis)].bits = cells;
    cells *= size;
  }
  return cells;
}

Index TensorUse::span(std::span<const Slot> slots) const {
  Index cells = 1;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const Index extent = slots[extent_slot(axis)].bits;
    if (extent == 0) return 0;
    Index reach = 0;
    if (__builtin_mul_overflow(extent - 1, slots[stride_slot(axis)].bits, &reach) || reach > (INT64_MAX >> 4) - cells)
      throw Error("the tensor's size in bytes does not fit in 63 bits");
    cells += reach;
  }
  return cells;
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
  return cat(result.types.front(), ' ', name, '(', join(declared, ", "), ')');
}

std::vector<Pin> shape_pins(const Signature& signature, std::span<const Slot> arguments) {
  std::vector<Pin> pins;
  pins.reserve(signature.shape_slots.size());
  for (const std::size_t slot : signature.shape_slots) pins.push_back({slot, arguments[slot].bits});
  return pins;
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
