// EDF, the container that `vcc build` writes and the runtime reads. docs/edf.md describes the bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace vcc::edf {

inline constexpr std::uint32_t format_version = 1;

// What tells one function from the others that share its path.
struct Identity {
  std::string name;              // for people: "demo::axpy<float>"
  std::vector<std::string> ids;  // each spelling of the front part of KernelName::id
  std::string type;              // the mangled type of a pointer to it
  std::string unit;              // the source file that was parsed to find it

  bool matches(std::string_view id, std::string_view pointer_type) const;
  bool same_function(const Identity& other) const;
};

struct Source {
  std::string path;      // absolute
  std::string relative;  // to the artifact's folder, if that is inside the source tree
  std::string hash;
};

// An argument slot that must hold one value.
struct Pin {
  std::size_t slot = 0;
  std::int64_t value = 0;
};

// How one source loop was mapped.
struct LoopNote {
  std::string location;
  std::string mapping;
};

struct Variant {
  std::string name;
  std::string symbol;
  std::vector<Pin> pins;
  bool disjoint = false;  // needs every writable tensor to overlap no other argument
  std::vector<LoopNote> loops;
};

// Code for one instruction set. The first variant whose preconditions hold is the default, and the last has none.
struct Image {
  std::string target;
  std::string level;
  std::string code;
  std::vector<Variant> variants;
};

// `factor` times the magnitudes of some argument slots.
struct WorkTerm {
  double factor = 0;
  std::vector<std::size_t> slots;
};

struct Entry {
  Identity identity;
  std::string location;
  std::string signature;
  std::vector<std::string> parameter_names;
  std::vector<Source> sources;
  bool fast_math = false;
  bool checked = false;                       // its code takes the hooks of check_abi.hpp
  std::optional<std::vector<WorkTerm>> work;  // their sum bounds a launch's operations; empty if nothing does
  // The first slots of the tensors whose data decides addresses, loop counts or divisors. Empty if that is not known.
  std::optional<std::vector<std::size_t>> steering;
  // Whether its atomics let the order of iterations show in its results. Empty if that is not known.
  std::optional<bool> depends_on_order;
  std::string bitcode;
  std::vector<Image> images;
};

struct Artifact {
  std::string compiler;
  std::vector<Entry> entries;
};

std::string encode(const Artifact& artifact);

// Throws vcc::Error, whose text completes "the file ...": "is truncated", say.
Artifact decode(std::string_view bytes);

bool steers(const std::optional<std::vector<std::size_t>>& steering, std::size_t first_slot);

// A parameter's name, or else its position from "1".
std::string parameter_key(const std::vector<std::string>& names, std::size_t parameter);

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

// Why a kernel has no entry. These are kept beside the artifact's path, for the runtime's warning.
struct Refusal {
  Identity identity;
  std::string reason;
};

fs::path refusals_path(const fs::path& artifact_path);
std::string encode_refusals(const std::vector<Refusal>& refusals);
// A missing or damaged file holds none.
std::vector<Refusal> read_refusals(const fs::path& artifact_path);

}  // namespace vcc::edf
