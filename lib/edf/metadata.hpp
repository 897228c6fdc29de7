// The JSON forms of the artifact's records.
#pragma once

#include <nlohmann/json.hpp>

#include "edf/artifact.hpp"

namespace vcc::edf {

using Json = nlohmann::json;

// JSON holds only UTF-8, and a path may be any bytes. So '%' and bytes outside ASCII are written as %XX.
std::string escape_path(std::string_view path);
std::string unescape_path(std::string_view text);

// Throws Json::parse_error, or vcc::Error for nesting so deep that copying the value could overflow the stack.
Json parse(std::string_view text);

// Replaces bytes that are not UTF-8, which a file name in a message may hold.
std::string dump(const Json& json, int indent = -1);

void to_json(Json& json, const Identity& identity);
void from_json(const Json& json, Identity& identity);
void to_json(Json& json, const Source& source);
void from_json(const Json& json, Source& source);

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pin, slot, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LoopNote, location, mapping)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Variant, name, symbol, pins, disjoint, loops)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkTerm, factor, slots)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Refusal, identity, reason)

// Code and bitcode are appended to `payload`, and referred to by offset and size.
Json append_blob(std::string_view blob, std::string& payload);
std::string read_blob(const Json& place, std::string_view payload);
Json image_to_json(const Image& image, std::string& payload);
Image image_from_json(const Json& json, std::string_view payload);
Json entry_to_json(const Entry& entry, std::string& payload);
Entry entry_from_json(const Json& json, std::string_view payload);

}  // namespace vcc::edf
