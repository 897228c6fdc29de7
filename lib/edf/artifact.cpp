#include "edf/artifact.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "edf/container.hpp"
#include "edf/metadata.hpp"
#include "edf/print_abi.hpp"
#include "edf/signature.hpp"
#include "support/hash.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::edf {
namespace {

constexpr Format artifact_format{"EDF", format_version, "a vcc artifact"};

// What the runtime later indexes by must be in range.
void validate(const Entry& entry) {
  const std::size_t slots = signature_of(entry).parameters.slots;
  const auto check_slot = [&](std::size_t slot) {
    if (slot >= slots) throw Error("it names an argument slot that the kernel does not have");
  };
  if (entry.identity.ids.empty() || std::ranges::any_of(entry.identity.ids, &std::string::empty))
    throw Error("an entry has no identity");
  for (const WorkTerm& term : entry.work.value_or(std::vector<WorkTerm>()))
    std::ranges::for_each(term.slots, check_slot);
  std::ranges::for_each(entry.formats, parse_format);
  for (const Image& image : entry.images) {
    if (image.variants.empty() || image.variants.back().has_preconditions())
      throw Error("an image has no variant for all arguments");
    for (const Variant& variant : image.variants) {
      for (const Guard& guard : variant.guards) check_slot(guard.slot);
      std::ranges::for_each(variant.short_slots, check_slot);
    }
  }
}

}  // namespace

std::string encode(const Artifact& artifact) {
  std::string payload;
  Json entries = Json::array();
  for (const Entry& entry : artifact.entries) entries.push_back(entry_to_json(entry, payload));
  // A reader of version 1 would give a kernel that prints no buffer.
  Format format = artifact_format;
  if (std::ranges::all_of(artifact.entries, [](const Entry& entry) { return entry.formats.empty(); }))
    format.version = 1;
  return pack(format, {dump({{"compiler", artifact.compiler}, {"entries", entries}}), payload});
}

Artifact decode(std::string_view bytes) {
  const auto [metadata, payload] = unpack(artifact_format, bytes);
  try {
    const Json json = parse(metadata);
    Artifact artifact{json.at("compiler"), {}};
    for (const Json& entry : json.at("entries"))
      validate(artifact.entries.emplace_back(entry_from_json(entry, payload)));
    return artifact;
  } catch (const std::exception& error) {
    throw Error(cat("is damaged: ", error.what()));
  }
}

bool controls(const std::optional<std::vector<std::size_t>>& controlling, std::size_t first_slot) {
  return !controlling || std::ranges::count(*controlling, first_slot) != 0;
}

const Image* best_image(const Entry& entry, std::string_view target, const std::vector<std::string>& levels) {
  for (const std::string& level : levels)
    for (const Image& image : entry.images)
      if (image.target == target && image.level == level) return &image;
  return nullptr;
}

bool are_different_kernels(const Entry& first, const Entry& second) {
  return first.location != second.location && first.bitcode != second.bitcode;
}

void keep_entries_for(std::vector<Entry>& entries, std::string_view target, const std::vector<std::string>& levels) {
  // An accelerator's code, and the bitcode, have the meaning of the host that they were parsed for.
  if (target != "native") {
    const std::vector<std::string> x86{"x86-64-v2", "x86-64-v3", "x86-64-v4"};
    keep_entries_for(entries, "native",
                     host_architecture == std::string_view("x86_64") ? x86 : std::vector<std::string>{"aarch64"});
  }
  std::vector<Identity> served;
  for (const Entry& entry : entries)
    if (best_image(entry, target, levels) != nullptr) served.push_back(entry.identity);
  std::erase_if(entries, [&](const Entry& entry) {
    return best_image(entry, target, levels) == nullptr &&
           std::ranges::any_of(served, [&](const Identity& other) { return other.same_function(entry.identity); });
  });
}

// A tree that was copied with its artifacts is judged by its own files, not by the original's.
fs::path locate(const Source& source, const fs::path& folder) {
  std::error_code ignored;
  if (source.relative.empty() || !fs::is_regular_file(folder / source.relative, ignored)) return source.path;
  return fs::weakly_canonical(folder / source.relative, ignored);
}

std::optional<fs::path> changed_source(const Entry& entry, const fs::path& folder) {
  for (const Source& source : entry.sources) {
    fs::path path = locate(source, folder);
    try {
      const auto content = read_file(path);
      if (content && hash_text(*content) != source.hash) return path;
    } catch (const Error&) {
      // A deployed program often may not read the builder's files. That is no sign of a change.
      continue;
    }
  }
  return std::nullopt;
}

fs::path refusals_path(const fs::path& artifact_path) { return fs::path(artifact_path).replace_extension(".refused"); }

std::string encode_refusals(const std::vector<Refusal>& refusals) {
  return dump({{"version", 1}, {"refusals", refusals}}, 2) + '\n';
}

std::vector<Refusal> read_refusals(const fs::path& artifact_path) {
  try {
    const auto text = read_file(refusals_path(artifact_path));
    if (!text) return {};
    return parse(*text).at("refusals");
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace vcc::edf
