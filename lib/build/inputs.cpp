#include "build/inputs.hpp"

#include <algorithm>

namespace vcc::build {
namespace {

std::vector<std::string> list(const fs::path& folder) {
  std::vector<std::string> names{".", ".."};
  std::error_code code;
  for (fs::directory_iterator entry(folder, code), end; !code && entry != end; entry.increment(code))
    names.push_back(entry->path().filename());
  return names;
}

}  // namespace

bool Snapshot::still_holds() const {
  const auto same_file = [](const auto& file) { return state_of(file.first) == file.second; };
  const auto same_listing = [&](const auto& listing) {
    std::set<std::string> held;
    for (const std::string& name : list(listing.first))
      if (names.contains(name)) held.insert(name);
    return held == listing.second;
  };
  return std::ranges::all_of(files, same_file) && std::ranges::all_of(listings, same_listing);
}

const std::string& Inputs::state(const std::string& path) {
  const auto [entry, added] = states_.try_emplace(path);
  if (added) entry->second = state_of(path);
  return entry->second;
}

std::optional<std::string> Inputs::read(const fs::path& path) {
  std::string content;
  const std::string state = state_of(path, &content);
  changed_meanwhile_ |= states_.try_emplace(path, state).first->second != state;
  if (state == absent_state || state == unreadable_state) return std::nullopt;
  return content;
}

bool Inputs::confirm(const States& states) {
  return std::ranges::all_of(states, [&](const auto& file) { return state(file.first) == file.second; });
}

void Inputs::note_output(const fs::path& path) { outputs_[path] = state_of(path); }

void Inputs::add_search_folder(const fs::path& folder) {
  if (!folders_.insert(folder).second) return;
  for (const std::string& name : list(folder)) holders_[name].push_back(folder);
}

const std::vector<fs::path>& Inputs::folders_holding(const std::string& name) {
  sought_.insert(name);
  return holders_[name];
}

std::vector<std::string> Inputs::files_read() const {
  std::vector<std::string> files;
  for (const auto& [path, state] : states_)
    if (state != absent_state && state != unreadable_state && !outputs_.contains(path)) files.push_back(path);
  std::ranges::sort(files);
  return files;
}

Snapshot Inputs::snapshot() const {
  Snapshot snapshot{{outputs_.begin(), outputs_.end()}, sought_, {}};
  for (const auto& file : states_)
    if (!outputs_.contains(file.first)) snapshot.files.emplace_back(file);
  std::ranges::sort(snapshot.files);
  for (const std::string& folder : folders_) snapshot.listings[folder];
  for (const std::string& name : sought_)
    for (const fs::path& folder : holders_.at(name)) snapshot.listings[folder].insert(name);
  return snapshot;
}

}  // namespace vcc::build
