#include "build/embed.hpp"

#include <vcc/error.hpp>

#include <cctype>

#include "support/text.hpp"

namespace vcc::build {
namespace {

constexpr std::string_view embedding_mark = "// Written by `vcc build --embed`.";

// Compilers read a string far faster than a list of numbers. An octal escape ends after three digits, whatever follows.
std::string as_literal(std::string_view bytes) {
  std::string text = "\"";
  std::size_t line = 0;
  for (const unsigned char byte : bytes) {
    if (text.size() - line > 110) line = text.append("\"\n     \"").size();
    if (byte < 0x80 && (std::isalnum(byte) != 0 || byte == '/' || byte == '.' || byte == '_')) {
      text += static_cast<char>(byte);
    } else {
      text += {'\\', static_cast<char>('0' + byte / 64), static_cast<char>('0' + byte / 8 % 8),
               static_cast<char>('0' + byte % 8)};
    }
  }
  return text + '"';
}

std::string without_paths(std::vector<edf::Entry> entries, const fs::path& root) {
  for (edf::Entry& entry : entries) {
    entry.sources.clear();
    entry.identity.unit.clear();
    const fs::path location = entry.location;
    entry.location = is_within(location, root) ? location.lexically_relative(root) : location.filename();
  }
  return encode_entries(std::move(entries));
}

std::string anchor_of(const fs::path& file) {
  std::string name = "vcc_" + file.stem().string();
  std::ranges::replace_if(name, [](unsigned char letter) { return letter >= 0x80 || std::isalnum(letter) == 0; }, '_');
  return name;
}

}  // namespace

void check_embedding_place(const fs::path& file) {
  if (const auto old = read_file(file); old && !old->empty() && !old->starts_with(embedding_mark))
    throw Error(cat("--embed would replace ", display_path(file), ", which vcc did not write"));
}

void write_embedding(const fs::path& file, const std::map<fs::path, PathContent>& paths, const fs::path& output,
                     const fs::path& root) {
  std::string source = cat(embedding_mark, R"( Link it into the program.
#include <vcc/detail/embedded.hpp>

#pragma GCC diagnostic ignored "-Woverlength-strings"

// A linker takes this file from a static library only if it is asked for a symbol, with -u.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] const char )",
                           anchor_of(file), R"(;
const char )",
                           anchor_of(file), R"( = 0;

namespace {

const vcc::detail::EmbeddedArtifact artifacts[] = {
)");
  for (const auto& [path, content] : paths) {
    if (content.entries.empty()) continue;
    const std::string bytes = without_paths(content.entries, root);
    source += cat("    {", as_literal(path.lexically_relative(output).string()), ",\n     ", as_literal(bytes),
                  ",\n     ", bytes.size(), "},\n");
  }
  source += R"(    {nullptr, nullptr, 0}};

// Before the program's own constructors, which may launch, and after its destructors.
[[gnu::constructor(102)]] void add() { vcc::detail::add_embedded(artifacts); }
[[gnu::destructor(102)]] void remove() { vcc::detail::remove_embedded(artifacts); }

}  // namespace
)";
  if (read_file(file) != source) save_file(file, {source});
}

}  // namespace vcc::build
