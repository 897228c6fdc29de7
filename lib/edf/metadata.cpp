#include "edf/metadata.hpp"

#include <iomanip>
#include <stdexcept>

#include "support/text.hpp"

namespace vcc::edf {
namespace {

// JSON holds only UTF-8, and a path or a format may be any bytes. So '%' and bytes outside ASCII are written as %XX.
std::string escape_bytes(std::string_view bytes) {
  std::string text;
  for (const char letter : bytes) {
    const int code = static_cast<unsigned char>(letter);
    text += code >= 0x80 || letter == '%' ? cat('%', std::hex, std::uppercase, code) : std::string(1, letter);
  }
  return text;
}

std::string unescape_bytes(std::string_view text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '%') {
      bytes += static_cast<char>(std::stoi(std::string(text.substr(i + 1, 2)), nullptr, 16));
      i += 2;
    } else {
      bytes += text[i];
    }
  }
  return bytes;
}

}  // namespace

Json append_blob(std::string_view blob, std::string& payload) {
  Json place{{"offset", payload.size()}, {"size", blob.size()}};
  payload += blob;
  return place;
}

std::string read_blob(const Json& place, std::string_view payload) {
  const std::size_t offset = place.at("offset");
  const std::size_t size = place.at("size");
  if (offset > payload.size() || size > payload.size() - offset)
    throw std::out_of_range("a blob lies outside the file");
  return std::string(payload.substr(offset, size));
}

void to_json(Json& json, const Identity& identity) {
  json = {
      {"name", identity.name}, {"ids", identity.ids}, {"type", identity.type}, {"unit", escape_bytes(identity.unit)}};
}

void from_json(const Json& json, Identity& identity) {
  identity = {json.at("name"), json.at("ids"), json.at("type"), unescape_bytes(json.at("unit").get<std::string>())};
}

void to_json(Json& json, const Source& source) {
  json = {{"path", escape_bytes(source.path)}, {"relative", escape_bytes(source.relative)}, {"hash", source.hash}};
}

void from_json(const Json& json, Source& source) {
  source = {unescape_bytes(json.at("path").get<std::string>()), unescape_bytes(json.at("relative").get<std::string>()),
            json.at("hash")};
}

void to_json(Json& json, const Record& record) {
  json = {{"name", record.name}, {"fields", Json::array()}};
  if (!record.layout.empty()) json["layout"] = parse(record.layout);
  for (const Field& field : record.fields)
    json["fields"].push_back({field.offset, element_names.at(static_cast<std::size_t>(field.element)), field.is_tag});
}

void from_json(const Json& json, Record& record) {
  record = {json.at("name"), {}, json.contains("layout") ? dump(json["layout"]) : ""};
  for (const Json& field : json.at("fields"))
    record.fields.push_back({field.at(0), element_named(field.at(1).get<std::string>()), field.at(2)});
}

void to_json(Json& json, const LoopNote& note) {
  json = {{"location", note.location}, {"schedule", note.schedule}, {"rank", note.rank},
          {"reason", note.reason},     {"remarks", note.remarks},   {"mapping", note.sentence}};
}

void from_json(const Json& json, LoopNote& note) {
  note = {json.at("location"),
          json.value("schedule", ""),
          json.value("rank", 1U),
          json.value("reason", ""),
          json.value("remarks", std::vector<std::string>()),
          json.at("mapping")};
}

void to_json(Json& json, const Variant& variant) {
  json = {{"name", variant.name},         {"symbol", variant.symbol},     {"pins", variant.guards},
          {"disjoint", variant.disjoint}, {"short", variant.short_slots}, {"loops", variant.loops}};
}

void from_json(const Json& json, Variant& variant) {
  variant = {json.at("name"),     json.at("symbol"), json.at("pins"),
             json.at("disjoint"), json.at("loops"),  json.value("short", std::vector<std::size_t>())};
}

Json image_to_json(const Image& image, std::string& payload) {
  return {{"target", image.target},
          {"level", image.level},
          {"code", append_blob(image.code, payload)},
          {"variants", image.variants}};
}

Image image_from_json(const Json& json, std::string_view payload) {
  return {json.at("target"), json.at("level"), read_blob(json.at("code"), payload), json.at("variants")};
}

Json entry_to_json(const Entry& entry, std::string& payload) {
  Json images = Json::array();
  for (const Image& image : entry.images) images.push_back(image_to_json(image, payload));
  Json formats = Json::array();
  for (const std::string& format : entry.formats) formats.push_back(escape_bytes(format));
  return {{"identity", entry.identity},
          {"location", entry.location},
          {"signature", entry.signature},
          {"parameter_names", entry.parameter_names},
          {"records", entry.records},
          {"sources", entry.sources},
          {"fast_math", entry.fast_math},
          {"checked", entry.checked},
          {"work", entry.work ? Json(*entry.work) : Json()},
          {"steering", entry.controlling ? Json(*entry.controlling) : Json()},
          {"depends_on_order", entry.depends_on_order ? Json(*entry.depends_on_order) : Json()},
          {"formats", formats},
          {"bitcode", append_blob(entry.bitcode, payload)},
          {"images", images}};
}

Entry entry_from_json(const Json& json, std::string_view payload) {
  Entry entry;
  json.at("identity").get_to(entry.identity);
  json.at("location").get_to(entry.location);
  json.at("signature").get_to(entry.signature);
  json.at("parameter_names").get_to(entry.parameter_names);
  entry.records = json.value("records", std::vector<Record>());
  json.at("sources").get_to(entry.sources);
  json.at("fast_math").get_to(entry.fast_math);
  entry.checked = json.value("checked", false);
  if (!json.at("work").is_null()) entry.work = json.at("work").get<std::vector<WorkTerm>>();
  if (!json.value("steering", Json()).is_null())
    entry.controlling = json.at("steering").get<std::vector<std::size_t>>();
  if (!json.value("depends_on_order", Json()).is_null())
    entry.depends_on_order = json.at("depends_on_order").get<bool>();
  for (const std::string& format : json.value("formats", std::vector<std::string>()))
    entry.formats.push_back(unescape_bytes(format));
  entry.bitcode = read_blob(json.at("bitcode"), payload);
  for (const Json& image : json.at("images")) entry.images.push_back(image_from_json(image, payload));
  return entry;
}

}  // namespace vcc::edf
