#include "runtime/program.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace vcc::detail {
namespace {

// In scalar operations. Vector code does this many in a few microseconds.
constexpr double small_work = 200'000;

// The command that rebuilds the artifacts in `folder`.
std::string remedy(const fs::path& folder, const DeviceListing& device) {
  const std::string target =
      device.info.target == std::string_view("native") ? "" : cat(" --target ", device.info.target);
  return cat("run `vcc build -o ", shell_quoted(display_path(folder)), target, "` in the source tree");
}

struct ByteRange {
  std::uint64_t begin;
  std::uint64_t end;
};

ByteRange byte_range(const edf::TensorUse& tensor, std::span<const Slot> arguments) {
  const auto begin = static_cast<std::uint64_t>(arguments[tensor.first_slot].bits);
  Index last = 0;
  for (std::size_t axis = 0; axis < tensor.axes.size(); ++axis) {
    const Index extent = arguments[tensor.extent_slot(axis)].bits;
    if (extent == 0) return {0, 0};
    last += (extent - 1) * arguments[tensor.stride_slot(axis)].bits;
  }
  return {begin, begin + static_cast<std::uint64_t>((last + 1) * tensor.cell_size)};
}

}  // namespace

Program::Program(const Kernel& kernel, const Device& device, const Settings& settings)
    : kernel_(kernel), device_(device), module_(nullptr, Unload{&device}) {
  if (device.listing().info.target == nullptr) return;
  std::vector<std::string> searched;
  std::string first_fault;
  for (const fs::path& folder : settings.kernel_folders) {
    const fs::path path = kernel.name.artifact_path(folder.string());
    try {
      if (load_from(path)) break;
      searched.push_back(display_path(path));
    } catch (const Error& error) {
      if (first_fault.empty()) first_fault = cat(error.what(), "; ", remedy(folder, device.listing()));
    }
  }
  if (module_) {
    prefer(settings.variant);
    return;
  }
  problem_ = !first_fault.empty() ? first_fault
                                  : cat("there is no artifact at ", join(searched, " or "), "; ",
                                        remedy(settings.kernel_folders.front(), device.listing()));
}

void Program::prefer(const std::string& variant) {
  if (variant.empty()) return;
  std::vector<std::string> known;
  for (const edf::Variant& each : variants_) {
    if (each.name == variant) preferred_ = static_cast<std::uint32_t>(known.size());
    known.push_back(each.name);
  }
  if (!preferred_) kernel_.fail(cat("VCC_VARIANT is '", variant, "', which is not one of: ", join(known, ", ")));
}

// False if nothing is there. Throws if something is there that cannot be used.
bool Program::load_from(const fs::path& artifact_path) {
  const auto is_this_kernel = [&](const auto& record) {
    return record.identity.matches(kernel_.name.id, kernel_.type);
  };
  const auto bytes = read_file(artifact_path);
  edf::Artifact artifact;
  try {
    if (bytes) artifact = edf::decode(*bytes);
    const auto entry = std::ranges::find_if(artifact.entries, is_this_kernel);
    if (entry != artifact.entries.end()) {
      if (const auto changed = edf::changed_source(*entry, artifact_path.parent_path()))
        throw Error(cat("is stale: ", display_path(*changed), " has changed since it was built"));
      load(*entry);
      return true;
    }
  } catch (const Error& error) {
    throw Error(cat(display_path(artifact_path), ' ', error.what()));
  }

  // A file with a source error may have yielded no more than the kernel's path.
  for (const edf::Refusal& refusal : edf::read_refusals(artifact_path))
    if (refusal.identity.ids.empty() || is_this_kernel(refusal))
      throw Error(cat("the last build refused it with \"", refusal.reason, "\"; mend that"));
  if (!bytes) return false;
  throw Error(cat(display_path(artifact_path), " has no entry with the name and signature ",
                  kernel_.signature.declaration(kernel_.name.qualified())));
}

void Program::load(const edf::Entry& entry) {
  if (entry.signature != kernel_.signature_text)
    throw Error(cat("was built for the signature ",
                    edf::parse_signature(entry.signature).declaration(entry.identity.name), ", but the program's is ",
                    kernel_.signature.declaration(kernel_.name.qualified())));
  parameter_names_ = entry.parameter_names;

  const DeviceListing& device = device_.listing();
  for (const std::string& level : device.levels()) {
    const auto image = std::ranges::find_if(
        entry.images, [&](const edf::Image& each) { return each.target == device.info.target && each.level == level; });
    if (image == entry.images.end()) continue;
    std::vector<const char*> symbols;
    symbols.reserve(image->variants.size());
    for (const edf::Variant& variant : image->variants) symbols.push_back(variant.symbol.c_str());
    try {
      module_.reset(device_.load({entry.identity.name.c_str(), image->code.data(), image->code.size(), symbols.data(),
                                  static_cast<std::uint32_t>(symbols.size())}));
    } catch (const Error& error) {
      throw Error(cat("cannot be loaded on ", device.name, ": ", error.what()));
    }
    variants_ = image->variants;
    work_ = entry.work;
    return;
  }
  throw Error(cat("has no code that the device ", device.name, " can run"));
}

std::string Program::describe_parameter(std::size_t parameter) const {
  const bool named = parameter < parameter_names_.size() && !parameter_names_[parameter].empty();
  return named ? cat('\'', parameter_names_[parameter], '\'') : cat("argument ", parameter + 1);
}

bool Program::writes_are_disjoint(std::span<const Slot> arguments) const {
  const auto& tensors = kernel_.signature.parameters.tensors;
  for (const edf::TensorUse& written : tensors) {
    if (!written.writable) continue;
    const ByteRange a = byte_range(written, arguments);
    for (const edf::TensorUse& other : tensors) {
      if (&other == &written) continue;
      const ByteRange b = byte_range(other, arguments);
      if (a.begin < b.end && b.begin < a.end) return false;
    }
  }
  return true;
}

std::uint32_t Program::choose_variant(std::span<const Slot> arguments) const {
  const bool disjoint = variants_.size() > 1 && writes_are_disjoint(arguments);
  const auto applies = [&](const edf::Variant& variant) {
    return (disjoint || !variant.disjoint) && std::ranges::all_of(variant.pins, [&](const edf::Pin& pin) {
             return arguments[pin.slot].bits == pin.value;
           });
  };
  if (preferred_ && applies(variants_[*preferred_])) return *preferred_;
  return static_cast<std::uint32_t>(std::ranges::find_if(variants_, applies) - variants_.begin());
}

bool Program::is_small(std::span<const Slot> arguments) const {
  if (!work_) return false;
  double total = 0;
  for (const edf::WorkTerm& term : *work_) {
    double product = term.factor;
    for (const std::size_t slot : term.slots) product *= std::abs(static_cast<double>(arguments[slot].bits));
    total += product;
  }
  return total <= small_work;
}

}  // namespace vcc::detail
