#include "support/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace vcc {

std::uint64_t hash_bytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string hash_text(std::string_view bytes) {
  std::string text(16, '0');
  std::uint64_t hash = hash_bytes(bytes);
  for (auto digit = text.rbegin(); digit != text.rend(); ++digit, hash >>= 4) *digit = "0123456789abcdef"[hash & 15];
  return text;
}

}  // namespace vcc
