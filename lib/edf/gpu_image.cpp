#include "edf/gpu_image.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <bit>

#include "edf/container.hpp"
#include "edf/gpu_abi.hpp"
#include "edf/metadata.hpp"
#include "support/text.hpp"

namespace vcc::edf {

void to_json(Json& json, const GpuKernel& kernel) {
  json = {{"name", kernel.name},
          {"mapping", kernel.form},
          {"rows", kernel.rows},
          {"columns", kernel.columns},
          {"most_threads", kernel.most_threads},
          {"merges_block", kernel.merges_block},
          {"is_spread", kernel.is_spread},
          {"has_tables", kernel.has_tables},
          {"frame_bytes", kernel.frame_bytes}};
}

void from_json(const Json& json, GpuKernel& kernel) {
  kernel = {json.at("name"),      json.at("mapping"),      json.at("rows"),
            json.at("columns"),   json.at("most_threads"), json.at("merges_block"),
            json.at("is_spread"), json.at("has_tables"),   json.value("frame_bytes", std::uint64_t{0})};
}

// Version 1 lacks the last member of each.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(GpuRegion, kernels, words, total_words, can_fail, inner_word,
                                                inner_count, merge)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(GpuEntry, control, bias, late_slots)

namespace {

constexpr Format gpu_format{"GPU", 2, "code for a GPU"};

// What the driver later indexes or divides by must be in range.
bool is_sound(const GpuRegion& region) {
  const auto has_shape = [](const GpuKernel& kernel) {
    return kernel.rows - 1 < 1024 && kernel.columns - 1 < 1024 && std::has_single_bit(kernel.most_threads) &&
           kernel.frame_bytes <= UINT32_MAX;
  };
  return region.words >= Own && region.total_words <= region.words &&
         region.inner_word < static_cast<std::int64_t>(region.words) &&
         std::ranges::all_of(region.kernels, has_shape) && !std::ranges::all_of(region.kernels, &GpuKernel::is_spread);
}

}  // namespace

std::uint64_t GpuImage::row_words(const GpuRegion& region) const {
  return region.words + (has_added_words ? added_words : 0);
}

std::string encode(const GpuImage& image) {
  std::string payload;
  Json json{{"entries", image.entries},
            {"regions", image.regions},
            {"relocations", image.relocations},
            {"has_added_words", image.has_added_words}};
  json["constants"] = append_blob(image.constants, payload);
  json["control"] = append_blob(image.control, payload);
  json["kernels"] = append_blob(image.kernels, payload);
  return pack(gpu_format, {dump(json), payload});
}

GpuImage decode_gpu_image(std::string_view code) {
  try {
    const auto [metadata, payload] = unpack(gpu_format, code);
    const Json json = parse(metadata);
    GpuImage image{json.at("entries"),
                   json.at("regions"),
                   json.at("relocations"),
                   read_blob(json.at("constants"), payload),
                   read_blob(json.at("control"), payload),
                   read_blob(json.at("kernels"), payload),
                   json.value("has_added_words", false)};
    const auto is_inside = [size = image.constants.size()](std::uint64_t at) { return size >= 8 && at <= size - 8; };
    if (!std::ranges::all_of(image.regions, is_sound) || !std::ranges::all_of(image.relocations, is_inside))
      throw Error("is damaged: a number is out of range");
    return image;
  } catch (const Json::exception& error) {
    throw Error(cat("its code is damaged: ", error.what()));
  } catch (const Error& error) {
    throw Error(cat("its code ", error.what()));
  }
}

}  // namespace vcc::edf
