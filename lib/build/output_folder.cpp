#include "build/output_folder.hpp"

#include <llvm/ADT/STLExtras.h>
#include <vcc/error.hpp>

#include "support/text.hpp"

namespace vcc::build {
namespace {

std::vector<edf::Entry> read_entries(const fs::path& path) {
  try {
    return edf::decode(read_file(path).value_or("")).entries;
  } catch (const Error&) {
    return {};
  }
}

// Carries over from the folder what this build has not superseded.
void inherit(const fs::path& path, FolderUpdate& update) {
  std::vector<edf::Entry> entries = read_entries(path);
  std::vector<edf::Refusal> refusals = edf::read_refusals(path);
  if (entries.empty() && refusals.empty()) return;

  PathContent& content = update.paths[path];
  const auto superseded = [&](const edf::Identity& old) {
    const auto same = [&](const auto& record) { return record.identity.same_function(old); };
    return llvm::any_of(content.entries, same) || llvm::any_of(content.refusals, same);
  };
  // A source error can hide a kernel from the parser, and then only the old record says that it was there.
  const auto stays = [&](const edf::Identity& old) {
    if (superseded(old)) return false;
    const auto unit = update.units.find(old.unit);
    std::error_code ignored;
    if (unit == update.units.end()) return fs::exists(old.unit, ignored);
    if (!unit->second.empty() && !old.ids.empty()) content.refusals.push_back({old, unit->second});
    return false;
  };
  for (edf::Entry& entry : entries) {
    const auto unit = std::ranges::find(entry.sources, entry.identity.unit, &edf::Source::path);
    edf::Identity here = entry.identity;
    if (unit != entry.sources.end()) here.unit = edf::locate(*unit, path.parent_path());
    if (stays(here)) content.entries.push_back(std::move(entry));
  }
  for (edf::Refusal& refusal : refusals)
    if (stays(refusal.identity)) content.refusals.push_back(std::move(refusal));
}

void write_or_remove(const fs::path& path, const std::optional<std::string>& bytes) {
  if (bytes) return write_file_atomically(path, *bytes);
  std::error_code code;
  fs::remove(path, code);
  if (code && code != std::errc::not_a_directory) throw Error("cannot remove " + path.string() + ": " + code.message());
}

}  // namespace

std::set<fs::path> artifact_paths(const fs::path& folder) {
  std::set<fs::path> paths;
  std::error_code ignored;
  for (const auto& package : fs::directory_iterator(folder, ignored))
    for (const auto& file : fs::directory_iterator(package, ignored))
      if (file.path().extension() == ".bin" || file.path() == edf::refusals_path(file))
        paths.insert(fs::path(file).replace_extension(".bin"));
  return paths;
}

void update_folder(const fs::path& folder, FolderUpdate update) {
  for (const fs::path& path : artifact_paths(folder)) inherit(path, update);
  for (auto& [path, content] : update.paths) {
    llvm::sort(content.entries, [](const edf::Entry& a, const edf::Entry& b) {
      return std::tie(a.identity.ids, a.identity.type) < std::tie(b.identity.ids, b.identity.type);
    });
    write_or_remove(edf::refusals_path(path),
                    content.refusals.empty() ? std::nullopt : std::optional(edf::encode_refusals(content.refusals)));
    const edf::Artifact artifact{"vcc " VCC_VERSION, std::move(content.entries)};
    write_or_remove(path, artifact.entries.empty() ? std::nullopt : std::optional(edf::encode(artifact)));
  }
}

std::set<fs::path> find_artifacts(const fs::path& path) {
  if (!fs::exists(path) && !fs::exists(edf::refusals_path(path)))
    throw Error(cat("there is no file or folder ", path.string()));
  if (!fs::is_directory(path)) return {path};
  std::set<fs::path> found = artifact_paths(fs::is_directory(path / "vcc-out") ? path / "vcc-out" : path);
  for (const fs::path& file : fs::directory_iterator(path))
    if (file.extension() == ".bin") found.insert(file);
  if (found.empty()) throw Error(cat("there are no artifacts in ", path.string(), "; `vcc build` makes them"));
  return found;
}

}  // namespace vcc::build
