// JSON text, read and written safely.
#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

namespace vcc::edf {

using Json = nlohmann::json;

// Throws Json::parse_error, or vcc::Error for nesting so deep that copying the value could overflow the stack.
Json parse(std::string_view text);

// Replaces bytes that are not UTF-8, which a file name in a message may hold.
std::string dump(const Json& json, int indent = -1);

}  // namespace vcc::edf
