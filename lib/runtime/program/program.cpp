#include "runtime/program/program.hpp"

#include <vcc/error.hpp>
#include <vcc/runtime_kind.hpp>

#include <algorithm>
#include <cmath>

#include "runtime/program/embedded.hpp"
#include "runtime/program/finalized.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

// In scalar operations. Vector code does this many in a few microseconds.
constexpr double small_work = 200'000;

// The artifact is whole and current, and the device or the system will not have it. Another build would be the same.
struct LoadFailure : Error {
  using Error::Error;
};

// The command that rebuilds the artifacts in `folder`.
std::string remedy(const fs::path& folder, const DeviceListing& device) {
  const bool takes_any = device.info.target == std::string_view("native") || device.driver->finalize != nullptr;
  const std::string target = takes_any ? "" : cat(" --target native,", device.info.target);
  return cat("run `vcc build -o ", shell_quoted(display_path(folder)), target, "` in the source tree");
}

}  // namespace

Program::Program(const Kernel& kernel, const Device& device, const Settings& settings)
    : kernel_(kernel), device_(device), settings_(settings), name_(kernel.name.qualified()) {
  if (device.listing().info.target == nullptr) return;
  std::string first_fault;
  if (load_embedded(first_fault)) return;
  if (runtime_kind() == RuntimeKind::NoStd) {
    problem_ = !first_fault.empty() ? first_fault
                                    : "the runtime kind NoStd uses only embedded artifacts, and there is none for it; "
                                      "link the file from `vcc build --embed FILE`";
    return;
  }
  std::vector<std::string> searched;
  for (const fs::path& folder : settings.kernel_folders) {
    const fs::path path = kernel.name.artifact_path(folder.string());
    try {
      if (load_from(path)) break;
      searched.push_back(display_path(path));
    } catch (const LoadFailure& error) {
      if (first_fault.empty()) first_fault = cat(display_path(path), ' ', error.what());
    } catch (const Error& error) {
      if (first_fault.empty()) first_fault = cat(error.what(), "; ", remedy(folder, device.listing()));
    }
  }
  if (module_) return;
  problem_ = !first_fault.empty() ? first_fault
                                  : cat("there is no artifact at ", join(searched, " or "), "; ",
                                        remedy(settings.kernel_folders.front(), device.listing()));
}

Program::Program(const Kernel& kernel, const Device& device, const Settings& settings, const edf::Entry& entry)
    : kernel_(kernel), device_(device), settings_(settings) {
  try {
    load(entry);
  } catch (const Error& error) {
    throw Error(cat("its artifact ", error.what()));
  }
}

std::optional<edf::Entry> Program::entry_in(std::string_view bytes) const {
  std::vector<edf::Entry> entries = edf::decode(bytes).entries;
  std::erase_if(entries,
                [&](const edf::Entry& entry) { return !entry.identity.matches(kernel_.name.id, kernel_.type); });
  edf::keep_entries_for(entries, device_.listing().info.target, device_.listing().levels());
  return entries.empty() ? std::nullopt : std::optional(std::move(entries.front()));
}

// Two libraries may each have a static kernel of one name. Each then gets its own, if they are shared libraries.
bool Program::load_embedded(std::string& fault) {
  const std::string path = fs::path(kernel_.name.artifact_path("out")).lexically_relative("out");
  for (const bool beside : {true, false}) {
    try {
      std::optional<edf::Entry> found;
      for (const std::string& bytes :
           embedded_artifacts(path, reinterpret_cast<const void*>(kernel_.original), beside)) {
        std::optional<edf::Entry> entry = entry_in(bytes);
        if (entry && found && edf::are_different_kernels(*entry, *found)) {
          fault = cat("the program embeds two different kernels of this name and type, from ", found->location, " and ",
                      entry->location, ", which a launch cannot tell apart; give one another name or namespace");
          return false;
        }
        if (!found) found = std::move(entry);
      }
      if (!found) continue;
      load(*found);
      return true;
    } catch (const LoadFailure& error) {
      fault = cat("the embedded ", path, ' ', error.what());
      return false;
    } catch (const Error& error) {
      fault = cat("the embedded ", path, ' ', error.what(), "; run `vcc build --embed` and link again");
      return false;
    }
  }
  return false;
}

// False if nothing is there. Throws if something is there that cannot be used.
bool Program::load_from(const fs::path& artifact_path) {
  const auto bytes = read_file(artifact_path);
  try {
    if (const std::optional<edf::Entry> entry = bytes ? entry_in(*bytes) : std::nullopt) {
      if (const auto changed = edf::changed_source(*entry, artifact_path.parent_path()))
        throw Error(cat("is stale: ", display_path(*changed), " has changed since it was built"));
      load(*entry);
      return true;
    }
  } catch (const LoadFailure&) {
    throw;
  } catch (const Error& error) {
    throw Error(cat(display_path(artifact_path), ' ', error.what()));
  }

  // A file with a source error may have yielded no more than the kernel's path.
  for (const edf::Refusal& refusal : edf::read_refusals(artifact_path))
    if (refusal.identity.ids.empty() || refusal.identity.matches(kernel_.name.id, kernel_.type))
      throw Error(cat("the last build refused it with \"", refusal.reason, "\"; mend that"));
  if (!bytes) return false;
  throw Error(cat(display_path(artifact_path), " has no entry with the name and signature ",
                  kernel_.signature.declaration(kernel_.name.qualified())));
}

void Program::load(const edf::Entry& entry) {
  if (entry.signature != kernel_.signature_text) {
    if (!entry.records.empty())
      throw Error(cat("was built for another layout of the types in ",
                      edf::signature_of(entry).declaration(entry.identity.name)));
    throw Error(cat("was built for the signature ", edf::signature_of(entry).declaration(entry.identity.name),
                    ", but the program's is ", kernel_.signature.declaration(kernel_.name.qualified())));
  }
  signature_ = edf::signature_of(entry);
  name_ = entry.identity.name;
  parameter_names_ = entry.parameter_names;

  const DeviceListing& device = device_.listing();
  std::optional<edf::Image> image;
  try {
    image = image_for(entry, device, settings_);
    if (image) module_.emplace(device_, settings_, name_, *image, entry.formats);
  } catch (const Error& error) {
    throw LoadFailure(cat("cannot be loaded on ", device.name, ": ", error.what()));
  }
  if (!image) throw Error(cat("has no code that the device ", device.name, " can run"));
  keys_.emplace(entry, *image, device.info);
  checked_ = entry.checked;
  work_ = entry.work;
  controlling_ = entry.controlling;
  depends_on_order_ = entry.depends_on_order;
}

std::string Program::describe_parameter(std::size_t parameter) const {
  const bool named = parameter < parameter_names_.size() && !parameter_names_[parameter].empty();
  return named ? cat('\'', parameter_names_[parameter], '\'') : cat("argument ", parameter + 1);
}

bool Program::is_controlled_by(const edf::TensorUse& tensor, std::span<const Slot> arguments) const {
  // Anything may reach a controlling tensor through another argument that overlaps it.
  const auto& tensors = signature_.parameters.tensors;
  for (const edf::TensorUse& controlling : tensors) {
    if (!edf::controls(controlling_, controlling.first_slot)) continue;
    if (&controlling == &tensor) return true;
    for (const edf::TensorUse& other : tensors)
      if (&other != &controlling && other.writable && other.bytes(arguments).overlaps(controlling.bytes(arguments)))
        return true;
  }
  return false;
}

bool Program::is_small(std::span<const Slot> arguments) const { return does_at_most(small_work, arguments); }

bool Program::does_at_most(double work, std::span<const Slot> arguments) const {
  if (!work_) return false;
  double total = 0;
  for (const edf::WorkTerm& term : *work_) {
    double product = term.factor;
    for (const std::size_t slot : term.slots) product *= std::abs(static_cast<double>(arguments[slot].bits));
    total += product;
  }
  return total <= work;
}

}  // namespace vcc::detail
