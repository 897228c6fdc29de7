#include "c_api/prototype.hpp"

#include <vcc/error.hpp>

#include <bit>

#include "edf/json.hpp"

namespace vcc::c_api {
namespace {

using edf::Json;

// It walks a signature's text as edf::signature_of did, which has checked it.
class TypeReader {
 public:
  explicit TypeReader(std::span<const edf::Record> records) : records_(records) {}

  void begin(const edf::SlotRow& row) {
    row_ = &row;
    slot_ = tensor_ = 0;
  }

  Type read(const Json& type, const Json& parameter) {
    const std::string kind = type.at("kind");
    if (kind == "context") slot_ += 2;
    if (kind == "context" || kind == "type" || kind == "void") return {};
    if (kind == "tuple") {
      Type list{Type::List};
      for (const Json& item : type.at("items")) list.items.push_back(read(item, parameter));
      return list;
    }
    const Cell cell = read_cell(type.at("element"), parameter);
    if (kind == "scalar" || kind == "plain") return value(cell, kind == "scalar");
    if (kind == "array") {
      Type list{Type::List};
      while (list.items.size() < type.at("size").get<std::size_t>()) list.items.push_back(value(cell, true));
      return list;
    }
    const edf::TensorUse& tensor = row_->tensors.at(tensor_);
    slot_ = tensor.origin_slot(tensor.axes.size());
    return {Type::Cells,       cell,         tensor.first_slot, {}, false, tensor_++, !type.contains("terms"),
            kind == "pointer", item_of(cell)};
  }

  Json listed = Json::array();

 private:
  Type value(const Cell& cell, bool fills_slot) {
    const std::size_t slots = (static_cast<std::size_t>(cell.size) + sizeof(edf::Slot) - 1) / sizeof(edf::Slot);
    return {cell.element == VCC_STRUCT ? Type::Struct : Type::Number,
            cell,
            std::exchange(slot_, slot_ + slots),
            {},
            fills_slot};
  }

  // Of the cell that was read last.
  std::optional<Cell> item_of(const Cell& cell) const {
    const Json item = cell.element == VCC_STRUCT ? listed.back()["layout"].value("element", Json()) : Json();
    return item.is_string() ? std::optional(Cell::named(item.get<std::string>())) : std::nullopt;
  }

  Cell read_cell(const Json& element, const Json& parameter) {
    if (element.is_string()) return Cell::named(element.get<std::string>());
    if (records_.empty() || records_.front().layout.empty())
      throw Error("lacks the layout of a struct; build it again");
    const edf::Record& record = std::exchange(records_, records_.subspan(1)).front();
    const Json layout = edf::parse(record.layout);
    listed.push_back({{"name", record.name}, {"parameter", parameter}, {"layout", layout}});
    const Index size = element.at("size");
    const Cell cell =
        layout.is_string() ? Cell::named(layout.get<std::string>()) : Cell{VCC_STRUCT, size, layout.at("alignment")};
    if (cell.size != size || !std::has_single_bit(static_cast<std::uint64_t>(cell.alignment)))
      throw Error("is damaged: a layout does not fit its type");
    return cell;
  }

  std::span<const edf::Record> records_;
  const edf::SlotRow* row_ = nullptr;
  std::size_t slot_ = 0;
  std::size_t tensor_ = 0;
};

}  // namespace

Prototype::Prototype(const edf::Entry& entry) : signature(edf::signature_of(entry)) {
  const Json text = edf::parse(entry.signature);
  TypeReader reader(entry.records);
  reader.begin(signature.parameters);
  for (std::size_t place = 0; place < signature.parameters.types.size(); ++place) {
    Type type = reader.read(text.at("parameters").at(place), parameters.size());
    if (type.kind == Type::Nothing) continue;
    parameters.push_back({place < entry.parameter_names.size() ? entry.parameter_names[place] : "",
                          signature.parameters.types[place], std::move(type)});
  }
  reader.begin(signature.result);
  result = reader.read(text.at("result"), nullptr);
  records = edf::dump(reader.listed);
}

}  // namespace vcc::c_api
