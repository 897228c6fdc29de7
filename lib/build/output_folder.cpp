#include "build/output_folder.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <vcc/error.hpp>

#include "build/store.hpp"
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

Location location_of(const edf::Entry& entry) {
  const auto [before_column, column] = llvm::StringRef(entry.location).rsplit(':');
  const auto [file, line] = before_column.rsplit(':');
  Location location{file.str()};
  if (line.getAsInteger(10, location.line) || column.getAsInteger(10, location.column)) return {entry.location};
  return location;
}

// Carries over from the folder what this build has not superseded.
void inherit(const fs::path& path, FolderUpdate& update, std::vector<Diagnostic>& conflicts) {
  PathContent& content = update.paths[path];
  const auto belongs_to_another_build = [&](const std::string& unit) {
    std::error_code ignored;
    return !update.covers_all && !update.units.contains(unit) && fs::exists(unit, ignored);
  };
  const auto stays = [&](const edf::Identity& old) {
    const auto same = [&](const auto& record) { return record.identity.same_function(old); };
    if (llvm::any_of(content.entries, same) || llvm::any_of(content.refusals, same)) return false;
    // A source error can hide a kernel from the parser, and then only the old record says that it was there.
    if (const auto unit = update.units.find(old.unit);
        unit != update.units.end() && !unit->second.empty() && !old.ids.empty())
      content.refusals.push_back({old, unit->second});
    return belongs_to_another_build(old.unit);
  };

  std::vector<edf::Entry> kept;
  for (edf::Entry& entry : read_entries(path)) {
    const auto unit = std::ranges::find(entry.sources, entry.identity.unit, &edf::Source::path);
    edf::Identity here = entry.identity;
    if (unit != entry.sources.end()) here.unit = edf::locate(*unit, path.parent_path());
    const bool is_current = belongs_to_another_build(here.unit) && !edf::changed_source(entry, path.parent_path());
    std::erase_if(content.entries, [&](const edf::Entry& fresh) {
      if (!is_current || !fresh.identity.same_function(here) || !edf::are_different_kernels(fresh, entry)) return false;
      conflicts.push_back({location_of(fresh),
                           cat("another build put a different kernel '", here.name, "' in ", display_path(path),
                               ", which a launch cannot tell from this one; give one another name, or another folder"),
                           {{location_of(entry), "the other definition"}}});
      return true;
    });
    if (stays(here)) kept.push_back(std::move(entry));
  }
  std::ranges::move(kept, std::back_inserter(content.entries));
  for (edf::Refusal& refusal : edf::read_refusals(path))
    if (stays(refusal.identity)) content.refusals.push_back(std::move(refusal));
}

void write_or_remove(const fs::path& path, const std::optional<std::string>& bytes) {
  if (bytes) {
    std::string old;
    if (state_of(path, &old) == absent_state || old != *bytes) write_file_atomically(path, *bytes);
    return;
  }
  std::error_code code;
  fs::remove(path, code);
  if (code && code != std::errc::not_a_directory) throw Error("cannot remove " + path.string() + ": " + code.message());
}

// The paths that builds have written. A user's copy of an artifact is not among them, whatever it holds.
class WrittenList {
 public:
  explicit WrittenList(const fs::path& folder) : folder_(folder), file_(state_folder(folder) / "written") {}

  std::set<fs::path> read() const {
    std::set<fs::path> paths;
    const std::string text = read_file(file_).value_or("");
    const std::set<fs::path> present = artifact_paths(folder_);
    for (const llvm::StringRef line : llvm::split(text, '\n'))
      if (present.contains(folder_ / line.str())) paths.insert(folder_ / line.str());
    return paths;
  }

  void write(const std::map<fs::path, PathContent>& paths) const {
    std::string text;
    for (const auto& [path, content] : paths) text += path.lexically_relative(folder_).string() + '\n';
    write_or_remove(file_, text);
  }

 private:
  const fs::path& folder_;
  fs::path file_;
};

// What a killed build left. The lock shows that no live one is writing it.
void remove_drafts(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder, ignored))
    if (is_draft(file)) fs::remove(file, ignored);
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

std::string encode_entries(std::vector<edf::Entry> entries) {
  const auto order = [](const edf::Entry& entry) {
    return std::tie(entry.identity.ids, entry.identity.type, entry.bitcode);
  };
  llvm::sort(entries, [&](const edf::Entry& a, const edf::Entry& b) { return order(a) < order(b); });
  return edf::encode({"vcc " VCC_VERSION, std::move(entries)});
}

FolderResult update_folder(const fs::path& folder, FolderUpdate update) {
  FolderResult result;
  if (std::error_code ignored; update.paths.empty() && !fs::exists(folder, ignored)) return result;
  const FolderLock lock(state_folder(folder));
  const WrittenList written(folder);
  std::set<fs::path> paths = written.read();
  for (const auto& [path, content] : update.paths) {
    paths.insert(path);
    result.files.insert(result.files.end(), {path, edf::refusals_path(path)});
  }
  std::set<fs::path> packages{state_folder(folder)};
  for (const fs::path& path : paths) {
    inherit(path, update, result.conflicts);
    packages.insert(path.parent_path());
  }

  // First, so that it covers whatever this build gets to write.
  written.write(update.paths);
  for (const auto& [path, content] : update.paths) {
    write_or_remove(edf::refusals_path(path),
                    content.refusals.empty() ? std::nullopt : std::optional(edf::encode_refusals(content.refusals)));
    write_or_remove(path, content.entries.empty() ? std::nullopt : std::optional(encode_entries(content.entries)));
  }
  for (const fs::path& package : packages) {
    remove_drafts(package);
    rmdir(package.c_str());
  }
  return result;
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
