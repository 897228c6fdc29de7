// Content hashes. They detect change and damage; they do not resist an attacker.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace vcc {

// XXH3, 64 bits.
std::uint64_t hash_bytes(std::string_view bytes);

// The same, as 16 hexadecimal digits.
std::string hash_text(std::string_view bytes);

}  // namespace vcc
