#include "edf/container.hpp"

#include <vcc/error.hpp>

#include <array>
#include <bit>
#include <cstring>

#include "support/hash.hpp"
#include "support/text.hpp"

namespace vcc::edf {
namespace {

static_assert(std::endian::native == std::endian::little);

using Magic = std::array<char, 8>;

// The line ends and the high bit show up a transfer in text mode.
Magic magic_of(const Format& format) {
  return {'\x89', format.tag[0], format.tag[1], format.tag[2], '\r', '\n', '\x1a', '\n'};
}

struct Header {
  Magic magic;
  std::uint32_t version;
  std::uint32_t reserved;
  std::uint64_t metadata_size;
  std::uint64_t payload_size;
  std::uint64_t metadata_hash;
  std::uint64_t payload_hash;
};
static_assert(sizeof(Header) == 48);

}  // namespace

std::string pack(const Format& format, const Content& content) {
  const auto& [metadata, payload] = content;
  const Header header{magic_of(format),     format.version,     0, metadata.size(), payload.size(),
                      hash_bytes(metadata), hash_bytes(payload)};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header).append(metadata).append(payload);
}

Content unpack(const Format& format, std::string_view bytes) {
  const Magic magic = magic_of(format);
  if (bytes.empty()) throw Error("is empty");
  if (!std::string_view(magic.data(), magic.size()).starts_with(bytes.substr(0, magic.size())))
    throw Error(cat("is not ", format.noun));
  if (bytes.size() < sizeof(Header)) throw Error("is truncated");
  Header header{};
  std::memcpy(&header, bytes.data(), sizeof header);
  bytes.remove_prefix(sizeof header);
  if (header.version > format.version)
    throw Error(cat("has format version ", header.version, ", newer than the version ", format.version,
                    " that this vcc reads"));
  if (header.metadata_size > bytes.size() || header.payload_size > bytes.size() - header.metadata_size)
    throw Error("is truncated");

  const Content content{bytes.substr(0, header.metadata_size), bytes.substr(header.metadata_size)};
  if (header.version == 0 || header.reserved != 0 || content.payload.size() != header.payload_size ||
      hash_bytes(content.metadata) != header.metadata_hash || hash_bytes(content.payload) != header.payload_hash)
    throw Error("is damaged: it does not match its checksum");
  return content;
}

}  // namespace vcc::edf
