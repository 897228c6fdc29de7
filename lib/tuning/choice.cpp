#include "tuning/choice.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <bit>

#include "edf/container.hpp"
#include "edf/metadata.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"
#include "tuning/shape.hpp"

namespace vcc::tuning {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Key, code, device, threads, shape, features)

namespace {

using edf::Json;

constexpr edf::Format entry_format{"VCE", cache_version, "an entry of vcc's cache"};
constexpr edf::Format bundle_format{"VCB", cache_version, "a file from `vcc cache export`"};

std::string features_of(const VccDeviceInfo& device) { return device.features != nullptr ? device.features : "any"; }

Json choice_to_json(const Choice& choice, std::string& payload) {
  return {{"key", choice.key},
          {"kernel", choice.kernel},
          {"variant", choice.variant},
          {"gain", choice.gain},
          {"untimed", choice.untimed},
          {"attempt", choice.attempt},
          {"specialised", choice.specialised ? edf::image_to_json(*choice.specialised, payload) : Json()}};
}

Choice choice_from_json(const Json& json, std::string_view payload) {
  Choice choice{json.at("key"), json.at("kernel"), json.at("variant"), json.at("gain"), json.at("untimed")};
  choice.attempt = json.value("attempt", "");
  if (json.at("specialised").is_null()) return choice;
  choice.specialised = edf::image_from_json(json.at("specialised"), payload);
  if (choice.specialised->variants.size() != 1) throw Error("its code does not have one variant");
  return choice;
}

template <class Read>
auto read_as(const edf::Format& format, std::string_view bytes, Read read) {
  const edf::Content content = edf::unpack(format, bytes);
  try {
    return read(edf::parse(content.metadata), content.payload);
  } catch (const std::exception& error) {
    throw Error(cat("is damaged: ", error.what()));
  }
}

}  // namespace

std::string Key::file_name() const { return hash_text(edf::dump(*this)) + ".choice"; }

Index bucket_of(Index size) {
  constexpr Index largest = Index{1} << 62;
  return size <= 0 ? 0 : static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(std::min(size, largest))));
}

std::string describe_shape(const edf::Signature& signature, std::span<const edf::Slot> arguments) {
  std::vector<std::string> parts;
  parts.reserve(signature.free_axes.size());
  for (const edf::FreeAxis& axis : signature.free_axes) parts.push_back(cat(axis.name, '=', arguments[axis.slot].bits));
  for (const auto& [tensor, strides] : unusual_strides(signature, arguments))
    parts.push_back(cat("strides", tensor + 1, '=', edf::dump(strides)));
  return parts.empty() ? "fixed" : join(parts, " ");
}

Keys::Keys(const edf::Entry& entry, const edf::Image& image, const VccDeviceInfo& device)
    : common_{hash_text(cat(entry.signature, image.target, image.level, image.code)), device.model, device.cores, "",
              features_of(device)} {}

Key Keys::for_bucket(const edf::Signature& signature, std::span<const edf::Slot> arguments) const {
  std::vector<std::string> parts;
  parts.reserve(signature.free_axes.size());
  for (const edf::FreeAxis& axis : signature.free_axes)
    parts.push_back(cat(axis.name, "<=", bucket_of(arguments[axis.slot].bits)));
  return {common_.code, common_.device, common_.threads, parts.empty() ? "fixed" : join(parts, " "), ""};
}

Key Keys::for_exact_shape(const edf::Signature& signature, std::span<const edf::Slot> arguments) const {
  Key key = common_;
  key.shape = describe_shape(signature, arguments);
  return key;
}

Key key_of_finalized(const edf::Entry& entry, const VccDeviceInfo& device) {
  return {hash_text(cat(entry.signature, device.target, entry.fast_math, entry.bitcode)), device.model, 0, "any",
          features_of(device)};
}

Key key_of_assembled(const edf::Image& image, const VccDeviceInfo& device) {
  return {hash_text(image.code), device.model, 0, "any", features_of(device)};
}

bool is_for(const Key& key, const VccDeviceInfo& device) {
  return key.device == device.model && (key.threads == device.cores || key.threads == 0) &&
         (key.features.empty() || key.features == features_of(device));
}

std::string encode(const Choice& choice) {
  std::string payload;
  const std::string metadata = edf::dump(choice_to_json(choice, payload));
  return edf::pack(entry_format, {metadata, payload});
}

Choice decode(std::string_view bytes) { return read_as(entry_format, bytes, choice_from_json); }

std::string encode_bundle(const std::vector<Choice>& choices) {
  std::string payload;
  Json entries = Json::array();
  for (const Choice& choice : choices) entries.push_back(choice_to_json(choice, payload));
  return edf::pack(bundle_format, {edf::dump({{"entries", entries}}), payload});
}

std::vector<Choice> decode_bundle(std::string_view bytes) {
  return read_as(bundle_format, bytes, [](const Json& json, std::string_view payload) {
    std::vector<Choice> choices;
    std::size_t code_bytes = 0;
    for (const Json& entry : json.at("entries")) {
      const Choice& choice = choices.emplace_back(choice_from_json(entry, payload));
      code_bytes += choice.specialised ? choice.specialised->code.size() : 0;
      if (code_bytes > payload.size()) throw Error("its entries share their code");
    }
    return choices;
  });
}

}  // namespace vcc::tuning
