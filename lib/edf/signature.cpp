#include "edf/signature.hpp"

#include <vcc/error.hpp>

#include <nlohmann/json.hpp>

#include "support/text.hpp"

namespace vcc::edf {
namespace {

using Json = nlohmann::json;

Index cell_size(const std::string& element) {
  return element == "bool" ? 1 : std::stoi(element.substr(element.find_first_of("0123456789"))) / 8;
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
                   .cell_size = cell_size(element),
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
    ++row.slots;
    return element_type(type.at("element"));
  }
  if (kind == "array") {
    const std::size_t size = type.at("size");
    row.slots += size;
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

}  // namespace

std::string Signature::declaration(std::string_view name, const std::vector<std::string>& parameter_names) const {
  std::vector<std::string> declared = parameters.types;
  for (std::size_t i = 0; i < declared.size() && i < parameter_names.size(); ++i)
    if (!parameter_names[i].empty()) declared[i] += ' ' + parameter_names[i];
  return cat(result.types.front(), ' ', name, '(', join(declared, ", "), ')');
}

Signature parse_signature(std::string_view text) try {
  const Json json = Json::parse(text);
  Signature signature;
  for (const Json& type : json.at("parameters"))
    signature.parameters.types.push_back(add_type(type, signature.parameters));
  signature.result.types.push_back(add_type(json.at("result"), signature.result));
  return signature;
} catch (const Error&) {
  throw;
} catch (const std::exception& error) {
  throw Error(cat("a signature is malformed: ", error.what()));
}

}  // namespace vcc::edf
