// The man page and the shells' completions. Commands and options come from the parser's own definitions.
#pragma once

#include <string>
#include <vector>

namespace vcc::cli {

struct OptionHelp {
  std::vector<std::string> names;  // "-o", "--output"; or one in capitals, for an argument by position
  std::string value;               // "DIR", or empty if it takes none
  std::string description;

  bool is_positional() const { return !names.front().starts_with('-'); }
};

struct CommandHelp {
  std::string name;
  std::string description;
  std::string footer;
  std::vector<OptionHelp> options;
  std::vector<CommandHelp> commands;
};

std::string man_page(const CommandHelp& vcc);
std::string bash_completion(const CommandHelp& vcc);
std::string zsh_completion(const CommandHelp& vcc);

}  // namespace vcc::cli
