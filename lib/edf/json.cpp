#include "edf/json.hpp"

#include <vcc/error.hpp>

#include "support/text.hpp"

namespace vcc::edf {

Json parse(std::string_view text) {
  constexpr int deepest = 256;
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') in_string = !in_string;
    if (in_string) {
      i += text[i] == '\\' ? 1 : 0;
    } else if (text[i] == '[' || text[i] == '{') {
      if (++depth > deepest) throw Error(cat("its JSON nests more than ", deepest, " deep"));
    } else if (text[i] == ']' || text[i] == '}') {
      --depth;
    }
  }
  return Json::parse(text);
}

std::string dump(const Json& json, int indent) { return json.dump(indent, ' ', false, Json::error_handler_t::replace); }

}  // namespace vcc::edf
