#include "support/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <iomanip>

#include "support/text.hpp"

namespace vcc {

std::uint64_t hash_bytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string hash_text(std::string_view bytes) {
  return cat(std::hex, std::setfill('0'), std::setw(16), hash_bytes(bytes));
}

}  // namespace vcc
