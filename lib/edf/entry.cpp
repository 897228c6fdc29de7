#include "edf/entry.hpp"

#include <algorithm>
#include <charconv>

namespace vcc::edf {
namespace {

// A byte of an axis's name that is outside ASCII is mangled as Lcn61E by Clang, and as Lc195E by g++ 12.
std::string with_unsigned_chars(std::string_view mangled) {
  std::string text(mangled);
  for (std::size_t at = text.find("Lcn"); at != std::string::npos; at = text.find("Lcn", at + 1)) {
    int value = 0;
    const auto [end, code] = std::from_chars(text.data() + at + 3, text.data() + text.size(), value);
    if (code == std::errc() && *end == 'E' && value > 0 && value <= 128)
      text.replace(at + 2, static_cast<std::size_t>(end - text.data()) - (at + 2), std::to_string(256 - value));
  }
  return text;
}

}  // namespace

bool Identity::matches(std::string_view id, std::string_view pointer_type) const {
  const std::string whole = with_unsigned_chars(id);
  // Template arguments after the front part make it another function: a global f is not f<int>.
  const auto begins_it = [&](const std::string& spelling) {
    const std::string front = with_unsigned_chars(spelling);
    return whole.starts_with(front) && whole[front.size()] != 'I';
  };
  return with_unsigned_chars(type) == with_unsigned_chars(pointer_type) && std::ranges::any_of(ids, begins_it);
}

bool Identity::same_function(const Identity& other) const {
  return type == other.type && std::ranges::find_first_of(ids, other.ids) != ids.end();
}

}  // namespace vcc::edf
