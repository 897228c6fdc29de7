// The JSON forms of the artifact's records.
#pragma once

#include "edf/entry.hpp"
#include "edf/json.hpp"

namespace vcc::edf {

void to_json(Json& json, const Identity& identity);
void from_json(const Json& json, Identity& identity);
void to_json(Json& json, const Source& source);
void from_json(const Json& json, Source& source);
void to_json(Json& json, const Record& record);
void from_json(const Json& json, Record& record);
void to_json(Json& json, const LoopNote& note);
void from_json(const Json& json, LoopNote& note);
void to_json(Json& json, const Variant& variant);
void from_json(const Json& json, Variant& variant);

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Guard, slot, value)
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
