#include "build/source_index.hpp"

#include <llvm/ADT/StringExtras.h>

#include <unordered_set>

#include "frontend/command_line.hpp"
#include "support/machine.hpp"

namespace vcc::build {

using frontend::Word;

SourceIndex::SourceIndex(const std::vector<Source>& sources, const SourceNumbers& chosen,
                         const std::vector<fs::path>& system_folders, Inputs& inputs)
    : inputs_(inputs), system_folders_(system_folders) {
  // One search path serves every file. That finds more than a compiler would, and so never less.
  for (const std::size_t number : chosen)
    for (const std::string& folder : sources[number].command.include_folders) inputs.add_search_folder(folder);
  for (const char* variable : frontend::include_variables) {
    const std::string folders = environment(variable).value_or("");
    for (const llvm::StringRef folder : llvm::split(folders, ':'))
      if (!folder.empty()) inputs.add_search_folder(fs::absolute(folder.str()));
  }
  for (const fs::path& folder : system_folders)
    if (!frontend::is_standard_library(folder)) inputs.add_search_folder(folder);

  for (const std::size_t number : chosen) {
    const frontend::Command& command = sources[number].command;
    File* file = open(command.file);
    if (file == nullptr && inputs.state(command.file) == absent_state) continue;
    // The parse says why it cannot be read.
    if (file == nullptr) (file = &files_.emplace_back(File{command.file, {}}))->tokens.marks = true;
    file->sources.push_back(number);
    for (const std::string& header : command.forced_includes) file->tokens.includes.push_back({header});
    for (const std::string& flag : command.flags)
      if (flag.starts_with("-D") && flag.find("device") != std::string::npos)
        file->tokens.marks |= frontend::scan_tokens("#define " + flag.substr(2)).marks;
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (std::size_t i = 0; i < files_.size(); ++i) {
    File& file = files_[i];
    for (const Word word : file.tokens.definitions) definers_[word].push_back(&file);
    for (const frontend::Include& include : file.tokens.includes) {
      if (include.name.starts_with("vcc/") && include.angled) {
        file.includes_vcc = true;
        continue;
      }
      file.includes_vcc |= include.name.find("vcc/") != std::string::npos;
      for (File* included : resolve(include, file.path.parent_path())) included->includers.push_back(&file);
    }
  }
}

SourceIndex::File* SourceIndex::open(const fs::path& path) {
  if (const auto known = by_path_.find(path); known != by_path_.end()) return known->second;
  std::optional<std::string> text = inputs_.read(path);
  if (!text) return by_path_[path] = nullptr;

  // A file is known by its real folder, or a symbolic link's loop would give it ever more names.
  const auto [folder, added] = real_folders_.try_emplace(path.parent_path());
  if (added) folder->second = resolved_path(path.parent_path());
  const fs::path real = folder->second / path.filename();
  File*& file = by_path_[real];
  if (file == nullptr) {
    const auto holds = [&](const fs::path& system) { return real.native().starts_with(system.native() + '/'); };
    // The parse refuses UTF-16, which it must get to do if the file has a kernel.
    if (frontend::is_utf16(*text)) std::erase(*text, '\0');
    file = &files_.emplace_back(File{real, frontend::scan_tokens(*text), llvm::any_of(system_folders_, holds)});
  }
  return by_path_[path] = file;
}

std::vector<SourceIndex::File*> SourceIndex::resolve(const frontend::Include& include, const fs::path& beside) {
  const fs::path name = include.name;
  if (name.empty()) return {};
  if (!include.angled || name.is_absolute())
    if (File* neighbour = open(beside / name)) return {neighbour};
  std::vector<File*> found;
  for (const fs::path& folder : inputs_.folders_holding(*name.begin()))
    if (File* file = open(folder / name)) found.push_back(file);
  return found;
}

template <class Test>
SourceIndex::Files SourceIndex::files_where(Test test) const {
  Files found;
  for (const File& file : files_)
    if (test(file)) found.push_back(&file);
  return found;
}

SourceIndex::Files SourceIndex::with_includers(Files files) {
  std::unordered_set<const File*> seen(files.begin(), files.end());
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (std::size_t i = 0; i < files.size(); ++i)
    for (const File* includer : files[i]->includers)
      if (seen.insert(includer).second) files.push_back(includer);
  return files;
}

SourceNumbers SourceIndex::sources_among(const Files& files) {
  SourceNumbers numbers;
  for (const File* file : files) numbers.insert(file->sources.begin(), file->sources.end());
  return numbers;
}

template <class Test>
SourceNumbers SourceIndex::including(Test test) const {
  return sources_among(with_includers(files_where(test)));
}

SourceNumbers SourceIndex::reaching_kernels() const {
  const SourceNumbers using_vcc = including([](const File& file) { return file.includes_vcc; });
  const SourceNumbers launching = including([](const File& file) { return file.tokens.launches; });
  SourceNumbers reaching = including([](const File& file) { return file.tokens.marks; });
  std::ranges::set_intersection(using_vcc, launching, std::inserter(reaching, reaching.end()));
  return reaching;
}

// Libraries name their headers by macros so often that a header which does counts only beside another sign.
SourceNumbers SourceIndex::hiding_includes() const {
  const SourceNumbers hiding =
      including([](const File& file) { return file.tokens.has_computed_include && !file.is_system; });
  SourceNumbers found = sources_among(files_where([](const File& file) { return file.tokens.has_computed_include; }));
  for (const std::size_t number : including([](const File& file) { return file.includes_vcc || file.tokens.launches; }))
    if (hiding.contains(number)) found.insert(number);
  return found;
}

SourceIndex::Files SourceIndex::likely_definers(const frontend::Symbol& symbol) const {
  const auto candidates = definers_.find(symbol.words.front());
  if (candidates == definers_.end()) return {};
  Files found;
  for (const File* file : candidates->second) {
    const frontend::TokenScan& tokens = file->tokens;
    if (file->is_system || !llvm::all_of(symbol.words, [&](Word word) { return tokens.mentions(word); })) continue;
    const bool is_known = symbol.defined && file->path.native() == symbol.location.file;
    if (!file->sources.empty()) found.push_back(file);

    // A header's definition is compiled where it is used, or where a macro turns it on. One user stands for the rest.
    bool needs_a_user = !is_known;
    for (const File* user : with_includers({file})) {
      if (user == file || user->sources.empty()) continue;
      const bool uses = user->tokens.mentions(symbol.words.front());
      const bool configures = llvm::any_of(user->tokens.macros, [&](Word macro) { return tokens.mentions(macro); });
      if (symbol.defined ? uses && (configures || std::exchange(needs_a_user, false)) : configures)
        found.push_back(user);
    }
  }
  return found;
}

SourceNumbers SourceIndex::defining(const frontend::Symbol& symbol, Search search) const {
  if (symbol.words.empty()) return {};
  if (search == Search::Likely) return sources_among(likely_definers(symbol));
  const Files mentioning = files_where([&](const File& file) {
    return file.tokens.mentions(symbol.words.front()) ||
           (search == Search::Possible && file.tokens.pastes && !file.is_system);
  });
  return sources_among(search == Search::Mentioned ? mentioning : with_includers(mentioning));
}

}  // namespace vcc::build
