#include "build/sources.hpp"

#include <llvm/ADT/StringExtras.h>
#include <vcc/error.hpp>

#include <unordered_set>

#include "build/compile_commands.hpp"
#include "frontend/token_scan.hpp"
#include "support/text.hpp"

namespace vcc::build {
namespace {

using frontend::Command;
using Paths = std::unordered_set<std::string>;

Paths read_list(const fs::path& file, const fs::path& folder, Inputs& inputs) {
  if (file.empty()) return {};
  const std::optional<std::string> text = inputs.read(file);
  if (!text) throw Error(cat("cannot read ", display_path(file)));
  Paths paths;
  for (const llvm::StringRef line : llvm::split(*text, '\n'))
    if (!line.rtrim('\r').empty()) paths.insert(resolved_path(folder / line.rtrim('\r').str()));
  return paths;
}

class Lister {
 public:
  Lister(const Selection& selection, const fs::path& ignored, Inputs& inputs)
      : selection_(selection), tree_(selection.tree), ignored_(ignored), inputs_(inputs) {
    for (const fs::path& file : tree_.sources) in_tree_.insert(resolved_path(file));
  }

  SourceList list() {
    const std::vector<ListedCommand> commands = choose_database();
    if (selection_.only) {
      seen_.insert(resolved_path(selection_.only->file));
      list_.sources.push_back({*selection_.only});
    }
    if (selection_.objects.empty()) {
      for (const ListedCommand& listed : commands) add_listed(listed.command, role_by_place(listed.command.file));
      add_tree();
    } else {
      add_objects(commands);
    }

    const std::vector<std::string> flags = expand_response_files(selection_.flags, selection_.folder, inputs_);
    for (Source& source : list_.sources) {
      Command& command = source.command;
      frontend::add_host_flags(command, flags, selection_.folder);
      if (list_.database.empty() && !selection_.only)
        frontend::add_host_flags(command, tree_.include_flags(command.file), "/");
    }
    return std::move(list_);
  }

 private:
  std::vector<ListedCommand> choose_database() {
    for (const fs::path& file : selection_.databases) {
      std::vector<ListedCommand> commands = read_compile_commands(file, inputs_);
      const auto is_ours = [&](const ListedCommand& listed) {
        return in_tree_.contains(resolved_path(listed.command.file));
      };
      if (!selection_.database_is_named && llvm::none_of(commands, is_ours)) continue;
      list_.database = file;
      const fs::path place = file.parent_path().parent_path();
      for (const fs::path& other : selection_.databases)
        if (other != file && other.parent_path().parent_path() == place) list_.rival_databases.push_back(other);
      return commands;
    }
    return {};
  }

  Role role_by_place(const fs::path& file) const {
    if (selection_.whole_database) return Role::Member;
    const fs::path real = resolved_path(file);
    const auto holds = [&](const fs::path& named) { return is_within(real, named); };
    return in_tree_.contains(real) || llvm::any_of(tree_.named, holds) ? Role::Member : Role::Reserve;
  }

  // One file may be listed several times. It is parsed once for each set of flags that matter.
  void add_listed(const Command& command, Role role) {
    const fs::path real = resolved_path(command.file);
    if (real == ignored_ || (selection_.only && real == resolved_path(selection_.only->file))) return;
    seen_.insert(real);
    if (!command.plain_c) models_.try_emplace(real, &command);
    if (selection_.only && role == Role::Member) role = selection_.others;
    if (distinct_.insert(real.string() + '\0' + join(command.flags, {"\0", 1})).second)
      list_.sources.push_back({command, role});
  }

  void add_objects(const std::vector<ListedCommand>& commands) {
    const fs::path folder = list_.database.parent_path();
    for (const auto& [file, role] :
         {std::pair(selection_.objects, Role::Member), {selection_.peer_objects, Role::Peer}}) {
      const Paths objects = read_list(file, folder, inputs_);
      const std::size_t before = list_.sources.size();
      for (const ListedCommand& listed : commands) {
        if (listed.object.empty() || !objects.contains(resolved_path(listed.object))) continue;
        if (resolved_path(listed.command.file) != ignored_ && role == Role::Member &&
            inputs_.state(listed.command.file) == absent_state)
          throw Error(cat(listed.command.file.string(), " is not there; if it is generated, that has to happen first"));
        add_listed(listed.command, role);
      }
      if (role == Role::Member && objects.size() > 1 && list_.sources.size() == before)
        throw Error(cat("no command in ", display_path(list_.database), " makes an object of ", display_path(file)));
    }
  }

  // The flags of the listed file whose path begins most like this one's.
  Command command_for(const fs::path& file, const std::string& real) const {
    Command command = selection_.only.value_or(Command());
    if (!models_.empty()) {
      const auto shared = [&](auto model) { return std::ranges::mismatch(real, model->first).in1 - real.begin(); };
      auto model = models_.lower_bound(real);
      if (model == models_.end() || (model != models_.begin() && shared(std::prev(model)) >= shared(model))) --model;
      command = *model->second;
    }
    command.file = file;
    command.plain_c = file.extension() == ".c";
    if (command.plain_c)
      std::erase_if(command.flags, [](const std::string& flag) { return flag.starts_with("-std="); });
    return command;
  }

  bool marks_a_kernel(const fs::path& header) {
    const std::string text = inputs_.read(header).value_or("");
    return text.find("device") != std::string::npos && frontend::scan_tokens(text).marks;
  }

  void add_tree() {
    const auto add = [&](const fs::path& file, bool if_not_included) {
      const fs::path real = resolved_path(file);
      if (real == ignored_ || !seen_.insert(real).second) return;
      const bool counts = list_.database.empty() || llvm::is_contained(tree_.named, real);
      Role role = counts ? Role::Member : Role::Unlisted;
      if (selection_.only) role = counts ? selection_.others : Role::Reserve;
      list_.sources.push_back({command_for(file, real), role, if_not_included});
    };
    for (const fs::path& file : tree_.sources) add(file, false);
    for (const fs::path& header : tree_.headers)
      if (!selection_.only && marks_a_kernel(header)) add(header, true);
  }

  const Selection& selection_;
  const SourceTree& tree_;
  const fs::path& ignored_;
  Inputs& inputs_;
  Paths in_tree_;
  Paths seen_;
  Paths distinct_;
  std::map<std::string, const Command*> models_;
  SourceList list_;
};

}  // namespace

SourceList list_sources(const Selection& selection, const fs::path& ignored, Inputs& inputs) {
  return Lister(selection, ignored, inputs).list();
}

}  // namespace vcc::build
