// EDF, the container that `vcc build` writes and the runtime reads. docs/edf.md describes the bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "edf/entry.hpp"
#include "support/files.hpp"

namespace vcc::edf {

inline constexpr std::uint32_t format_version = 2;

struct Artifact {
  std::string compiler;
  std::vector<Entry> entries;
};

std::string encode(const Artifact& artifact);

// Throws vcc::Error, whose text completes "the file ...": "is truncated", say.
Artifact decode(std::string_view bytes);

bool controls(const std::optional<std::vector<std::size_t>>& controlling, std::size_t first_slot);

// The image for the first of `levels` that has one, or null.
const Image* best_image(const Entry& entry, std::string_view target, const std::vector<std::string>& levels);

// Whether an entry of the same identity is another function, and not one definition compiled twice.
bool are_different_kernels(const Entry& first, const Entry& second);

// A kernel has an entry for each kind of processor. This drops those that a device has no use for, and keeps one
// without code for it only to explain that.
void keep_entries_for(std::vector<Entry>& entries, std::string_view target, const std::vector<std::string>& levels);

// Where a source is now. `folder` holds the artifact.
fs::path locate(const Source& source, const fs::path& folder);

// The first source of `entry` that still exists and has changed.
std::optional<fs::path> changed_source(const Entry& entry, const fs::path& folder);

// Refusals are kept beside the artifact's path, for the runtime's warning.
fs::path refusals_path(const fs::path& artifact_path);
std::string encode_refusals(const std::vector<Refusal>& refusals);
// A missing or damaged file holds none.
std::vector<Refusal> read_refusals(const fs::path& artifact_path);

}  // namespace vcc::edf
