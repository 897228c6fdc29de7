#include "build/compile_commands.hpp"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>
#include <vcc/error.hpp>

#include "edf/metadata.hpp"
#include "support/text.hpp"

namespace vcc::build {
namespace {

using Words = std::vector<std::string>;

constexpr const char* database_name = "compile_commands.json";

// As many as GCC takes. One that names itself gets there at once.
constexpr unsigned most_response_files = 2000;

struct RawEntry {
  fs::path folder;
  fs::path file;
  fs::path object;
  Words words;
  std::string problem;
};

std::string text_at(const edf::Json& entry, const char* key) {
  const auto value = entry.find(key);
  if (value == entry.end() || !value->is_string()) throw Error(cat("it needs \"", key, "\", as a string"));
  return *value;
}

RawEntry read_entry(const edf::Json& json, const fs::path& database_folder, Inputs& inputs) {
  if (!json.is_object()) throw Error("it is not an object");
  RawEntry entry;
  entry.folder = tidy_path(database_folder / text_at(json, "directory"));
  entry.file = tidy_path(entry.folder / text_at(json, "file"));
  if (const auto words = json.find("arguments"); words != json.end()) {
    if (!words->is_array() || !std::ranges::all_of(*words, &edf::Json::is_string))
      throw Error("its \"arguments\" are not a list of strings");
    words->get_to(entry.words);
  } else {
    entry.words = split_command(text_at(json, "command"));
  }
  try {
    entry.words = expand_response_files(entry.words, entry.folder, inputs);
  } catch (const Error& error) {
    // That matters only if this file has to be parsed.
    entry.problem = error.what();
  }
  for (std::size_t i = 0; i + 1 < entry.words.size(); ++i)
    if (entry.words[i] == "-o") entry.object = tidy_path(entry.folder / entry.words[i + 1]);
  return entry;
}

// g++ compiles a .c file as C++. Launchers may come before its name.
bool names_a_cpp_driver(const Words& words) {
  for (const std::string& word : words) {
    if (word.starts_with('-')) break;
    if (fs::path(word).filename().string().find("++") != std::string::npos) return true;
  }
  return false;
}

bool names_our_language(const Words& words) {
  for (std::size_t i = 0; i < words.size(); ++i)
    if (llvm::is_contained({"-xc", "-xc++"}, words[i] == "-x" && i + 1 < words.size() ? "-x" + words[i + 1] : words[i]))
      return true;
  return false;
}

std::vector<RawEntry> read_entries(const fs::path& file, Inputs& inputs) {
  const std::optional<std::string> text = inputs.read(file);
  if (!text) throw Error(cat("cannot read ", display_path(file)));
  edf::Json list;
  try {
    list = edf::parse(*text);
  } catch (const std::exception& error) {
    const std::string_view cause = error.what();
    throw Error(cat(display_path(file), " is not valid JSON: ", cause.substr(cause.find("] ") + 2)));
  }
  if (!list.is_array()) throw Error(cat(display_path(file), " is not a list of commands"));

  std::vector<RawEntry> entries;
  const fs::path folder = resolved_path(file).parent_path();
  for (const edf::Json& json : list) {
    try {
      entries.push_back(read_entry(json, folder, inputs));
    } catch (const Error& error) {
      throw Error(cat(display_path(file), ": entry ", entries.size() + 1, ": ", error.what()));
    }
  }
  return entries;
}

}  // namespace

std::vector<std::string> split_command(std::string_view text) {
  Words words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (quote == 0 && llvm::StringRef(" \t\r\n").contains(letter)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (letter == '\\' && next != '\0' && (quote == 0 || (quote == '"' && llvm::StringRef("\"\\$`").contains(next)))) {
      words.back() += text[++at];
      // CMake leaves in the second '$' that it wrote for Make or Ninja.
      if (text.substr(at).starts_with("$$")) ++at;
    } else if (letter == quote) {
      quote = 0;
    } else if (quote == 0 && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else {
      words.back() += letter;
    }
  }
  return words;
}

Words expand_response_files(const Words& words, const fs::path& folder, Inputs& inputs) {
  Words expanded;
  Words pending(words.rbegin(), words.rend());
  for (unsigned files = 0; !pending.empty();) {
    std::string word = std::move(pending.back());
    pending.pop_back();
    if (!word.starts_with('@')) {
      expanded.push_back(std::move(word));
      continue;
    }
    // CMake writes these for C++ modules, and only while it builds.
    if (word.ends_with(".modmap")) continue;
    const fs::path file = tidy_path(folder / word.substr(1));
    const std::optional<std::string> text = inputs.read(file);
    if (!text) throw Error(cat("cannot read the response file ", file.string()));
    if (++files > most_response_files) throw Error(cat("the response file ", file.string(), " leads back to itself"));
    llvm::BumpPtrAllocator allocator;
    llvm::StringSaver saver(allocator);
    llvm::SmallVector<const char*> inner;
    llvm::StringRef content = *text;
    content.consume_front("\xef\xbb\xbf");
    llvm::cl::TokenizeGNUCommandLine(content, saver, inner);
    pending.insert(pending.end(), inner.rbegin(), inner.rend());
  }
  return expanded;
}

std::vector<ListedCommand> read_compile_commands(const fs::path& file, Inputs& inputs) {
  const std::vector<RawEntry> entries = read_entries(file, inputs);
  std::map<fs::path, fs::path> precompiled;
  for (const RawEntry& entry : entries)
    if (entry.object.extension() == ".gch" || entry.object.extension() == ".pch")
      precompiled[entry.object] = entry.file;
  // CMake precompiles an empty source, and names the real header in each command.
  const auto header_of = [&](const fs::path& path) {
    const auto found = precompiled.find(path);
    return found != precompiled.end() && !is_source(found->second) ? found->second : fs::path();
  };

  std::vector<ListedCommand> commands;
  for (const RawEntry& entry : entries) {
    if ((!is_source(entry.file) && !names_our_language(entry.words)) || precompiled.contains(entry.object)) continue;
    frontend::Command command;
    command.file = entry.file;
    command.plain_c = entry.file.extension() == ".c" && !names_a_cpp_driver(entry.words);
    command.problem = entry.problem;
    command.has_default_standard = true;
    frontend::add_host_flags(command, entry.words, entry.folder, header_of);
    commands.push_back({std::move(command), entry.object});
  }
  return commands;
}

fs::path compile_commands_in(const fs::path& given) {
  std::error_code ignored;
  const fs::path file = fs::is_directory(given, ignored) ? given / database_name : given;
  if (!fs::exists(file, ignored))
    throw Error(cat("there is no ", file.string(),
                    file == given ? "" : "; with CMake, -DCMAKE_EXPORT_COMPILE_COMMANDS=ON writes one"));
  return tidy_path(fs::absolute(file));
}

std::vector<fs::path> find_compile_commands(const SourceTree& tree) {
  std::vector<fs::path> found;
  std::error_code ignored;
  const auto consider = [&](const fs::path& folder) {
    const fs::path file = resolved_path(folder / database_name);
    if (fs::is_regular_file(file, ignored) && !llvm::is_contained(found, file)) found.push_back(file);
  };
  for (fs::path folder = tree.roots.front();; folder = folder.parent_path()) {
    consider(folder);
    consider(folder / "build");
    if (folder == tree.roots.front())
      for (const fs::path& build_folder : tree.build_folders) consider(build_folder);
    if (!folder.has_relative_path() || fs::exists(folder / ".git", ignored)) return found;
  }
}

}  // namespace vcc::build
