// The envelope of artifacts, cache entries and exported caches: a checksummed header, JSON metadata and a payload.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace vcc::edf {

struct Format {
  std::string_view tag;  // three letters of the magic number
  std::uint32_t version;
  std::string_view noun;  // "a vcc artifact"
};

struct Content {
  std::string_view metadata;
  std::string_view payload;
};

std::string pack(const Format& format, const Content& content);

// Throws vcc::Error, whose text completes "the file ...": "is truncated", say.
Content unpack(const Format& format, std::string_view bytes);

}  // namespace vcc::edf
