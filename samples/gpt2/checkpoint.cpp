#include "checkpoint.hpp"

#include <bit>

namespace gpt2 {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

constexpr std::uint64_t largest_header = 100'000'000;  // the format's own limit

}  // namespace

Checkpoint::Checkpoint(const Path& folder) : file_(folder / "model.safetensors") {
  reading(file_, [&] { read_header(); });
}

void Checkpoint::read_header() {
  stream_ = open(file_);
  const std::uintmax_t file_size = std::filesystem::file_size(file_);
  std::uint64_t length = 0;
  read_bytes(std::as_writable_bytes(std::span(&length, 1)));
  if (length > std::min(largest_header, file_size - sizeof length))
    throw std::runtime_error("it is cut short, or is no safetensors file");
  std::string header(length, '\0');
  read_bytes(std::as_writable_bytes(std::span(header)));

  const std::uint64_t data = sizeof length + length;
  for (const auto& [name, json] : Json::parse(header).get<Json::object_t>()) {
    if (name == "__metadata__") continue;
    const auto [begin, end] = json.at("data_offsets").get<std::array<std::uint64_t, 2>>();
    if (begin > end || end > file_size - data)
      throw std::runtime_error("it is cut short or damaged: '" + name + "' does not lie within it");
    // Whether the names have this prefix depends on the class that saved the model.
    constexpr std::string_view prefix = "transformer.";
    entries_[name.substr(name.starts_with(prefix) ? prefix.size() : 0)] = {
        json.at("dtype"), json.at("shape"), static_cast<vcc::Index>(data + begin), static_cast<vcc::Index>(data + end)};
  }
}

const Checkpoint::Entry& Checkpoint::find(const std::string& name, const std::vector<vcc::Index>& shape) const {
  if (!entries_.contains(name)) throw std::runtime_error("it has no tensor '" + name + "'");
  const Entry& entry = entries_.at(name);
  if (entry.shape != shape)
    throw std::runtime_error("'" + name + "' has the shape " + Json(entry.shape).dump() + ", but config.json implies " +
                             Json(shape).dump());
  if (entry.type != "F32" && entry.type != "F16" && entry.type != "BF16")
    throw std::runtime_error("'" + name + "' has the type " + entry.type + ", which is not F32, F16 or BF16");
  vcc::Index bytes = entry.type == "F32" ? 4 : 2;
  for (const vcc::Index size : shape) bytes *= size;
  if (entry.end - entry.begin != bytes) throw std::runtime_error("it is damaged: '" + name + "' has the wrong length");
  return entry;
}

void Checkpoint::read_bytes(std::span<std::byte> bytes) {
  if (!stream_.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
    throw std::runtime_error("it is cut short");
}

}  // namespace gpt2
