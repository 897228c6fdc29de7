// How a kernel's printf reaches the host, on any device: each call appends a record to a buffer in the device's memory,
// which the runtime reads after the launch. The buffer's address is the last argument slot.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vcc::edf {

// The buffer is 64-bit words. The low half of the first counts the words that calls have asked for, and records follow.
// A record is the number of its format, from 1, and then a word for each value; a string is its length and then its
// bytes, in whole words. The first call that does not fit writes a 0.
inline constexpr std::uint32_t most_print_words = 1 << 19;
inline constexpr std::uint64_t print_buffer_bytes = 8 * (std::uint64_t{most_print_words} + 2);

inline constexpr std::uint32_t longest_printed_string = 1024;

enum class PrintedAs { Int, Long, Real, String, Pointer };

// A run of a format's text, and then perhaps one conversion.
struct FormatPiece {
  std::string text;
  std::string conversion = {};         // such as "%-*.3ld"
  std::vector<PrintedAs> values = {};  // an Int for each star, and then its own
};

// Throws vcc::Error, whose text completes "printf cannot ...".
std::vector<FormatPiece> parse_format(std::string_view format);

// The text of the records, up to the first that is not whole.
std::string printed_text(std::span<const std::string> formats, std::span<const std::uint64_t> records);

}  // namespace vcc::edf
