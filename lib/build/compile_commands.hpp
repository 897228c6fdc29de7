// compile_commands.json, as CMake, Meson and Bear write it.
#pragma once

#include <string>
#include <vector>

#include "build/inputs.hpp"
#include "build/source_tree.hpp"
#include "frontend/host_flags.hpp"

namespace vcc::build {

struct ListedCommand {
  frontend::Command command;
  fs::path object;  // may be empty
};

// Those for C and C++ sources. Throws vcc::Error, which names the file and the entry.
std::vector<ListedCommand> read_compile_commands(const fs::path& file, Inputs& inputs);

// What `-p` names: the file, or its folder. Throws vcc::Error if it is not there.
fs::path compile_commands_in(const fs::path& given);

// Those that may describe a tree, the likeliest first: in its root, in the build folders there, and further up.
std::vector<fs::path> find_compile_commands(const SourceTree& tree);

// As a shell would, but with nothing expanded.
std::vector<std::string> split_command(std::string_view text);

// Replaces each @FILE. Throws vcc::Error if one cannot be read.
std::vector<std::string> expand_response_files(const std::vector<std::string>& words, const fs::path& folder,
                                               Inputs& inputs);

}  // namespace vcc::build
