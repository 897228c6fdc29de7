#include "build/units.hpp"

#include <llvm/ADT/STLExtras.h>

#include "build/records.hpp"
#include "frontend/command_line.hpp"
#include "frontend/parse.hpp"
#include "support/hash.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::build {

Units::Units(Session& session, const std::vector<Source>& sources, frontend::ParseOptions options)
    : session_(session),
      sources_(sources),
      options_(std::move(options)),
      system_folders_(frontend::system_include_folders(options_.architecture)) {}

SourceIndex& Units::index(bool reserve) {
  std::optional<SourceIndex>& index = reserve ? reserve_index_ : index_;
  if (index) return *index;
  SourceNumbers chosen;
  for (std::size_t i = 0; i < sources_.size(); ++i)
    if ((sources_[i].role == Role::Reserve) == reserve) chosen.insert(i);
  return index.emplace(sources_, chosen, system_folders_, session_.inputs);
}

bool Units::add(const SourceNumbers& numbers) {
  const bool lacks_library =
      options_.architecture != host_architecture && llvm::none_of(system_folders_, frontend::is_standard_library);
  std::vector<std::size_t> added;
  std::vector<Task> tasks;
  for (const std::size_t number : numbers) {
    if (units_.contains(number)) continue;
    added.push_back(number);
    const frontend::Command& command = sources_[number].command;
    frontend::Unit& unit = units_[number];
    const auto holds = [this, &unit](const std::string& record) {
      unit = from_bytes<frontend::Unit>(record);
      return session_.inputs.confirm(unit.inputs);
    };
    tasks.push_back(
        {to_bytes(options_) + to_bytes(command) + resolved_path(command.file).string() + join(system_folders_, ":"),
         "parsing " + display_path(command.file),
         [this, &command] { return to_bytes(frontend::parse_unit(command, options_)); }, holds});
  }

  for (const auto& [number, result] : llvm::zip(added, session_.perform(tasks))) {
    Unit& unit = units_[number];
    if (result.failed) {
      unit = {};
      unit.file = resolved_path(sources_[number].command.file);
      unit.errors = cat(unit.file.string(), ": error: ", result.text, '\n');
    }
    if (lacks_library && unit.errors.find("file not found") != std::string::npos)
      unit.errors += cat(unit.file.string(), ": note: there is no C++ library for ", options_.architecture,
                         "; install g++ for it (on Debian, g++-aarch64-linux-gnu or g++-x86-64-linux-gnu), or give "
                         "--sysroot after --\n");
    unit.inputs = {};
    unit.role = sources_[number].role;
    unit.digest = hash_text(result.text);
    parsed_afresh_ += result.fresh ? 1 : 0;
  }
  return !added.empty();
}

void Units::add_kernels() {
  SourceNumbers files;
  SourceNumbers headers;
  const SourceNumbers sure = index(false).reaching_kernels();
  for (const std::size_t number : llvm::concat<const std::size_t>(sure, index(false).hiding_includes()))
    if (sources_[number].role != Role::Peer) (sources_[number].if_not_included ? headers : files).insert(number);
  add(files);

  std::set<std::string_view> included;
  for (const auto& [number, unit] : units_)
    for (const auto& [file, hash] : unit.sources) included.insert(file);
  std::erase_if(headers, [&](std::size_t number) {
    return included.contains(resolved_path(sources_[number].command.file).native());
  });
  add(headers);
  for (auto& [number, unit] : units_) unit.reaches_a_kernel = sure.contains(number) || !unit.kernels.empty();
}

SourceNumbers Units::defining(const frontend::Symbol& symbol, Search search, bool in_program) {
  SourceNumbers numbers = index(false).defining(symbol, search);
  if (!in_program) numbers.merge(index(true).defining(symbol, search));
  std::erase_if(numbers, [&](std::size_t number) {
    return sources_[number].if_not_included || is_in_program(sources_[number].role) != in_program;
  });
  return numbers;
}

bool Units::add_definers(const std::vector<const frontend::Symbol*>& symbols, Search search, bool in_program) {
  SourceNumbers numbers;
  for (const frontend::Symbol* symbol : symbols)
    if (!symbol->words.empty() &&
        sought_.emplace(symbol->name + symbol->location.file, symbol->defined, search, in_program).second)
      numbers.merge(defining(*symbol, search, in_program));
  return add(numbers);
}

std::vector<const Unit*> Units::broken_definers(const frontend::Symbol& symbol) {
  std::vector<const Unit*> broken;
  for (const Search search : {Search::Likely, Search::Mentioned}) {
    for (const bool in_program : {true, false})
      for (const std::size_t number : defining(symbol, search, in_program))
        if (const auto unit = units_.find(number); unit != units_.end() && !unit->second.errors.empty())
          broken.push_back(&unit->second);
    if (!broken.empty()) break;
  }
  return broken;
}

std::vector<const Unit*> Units::all() const {
  std::vector<const Unit*> units;
  units.reserve(units_.size());
  for (const auto& [number, unit] : units_) units.push_back(&unit);
  return units;
}

}  // namespace vcc::build
