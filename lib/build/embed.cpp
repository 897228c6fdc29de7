#include "build/embed.hpp"

#include <cctype>
#include <set>

#include "support/text.hpp"

namespace vcc::build {
namespace {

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

}  // namespace

std::string embedding_source(const Report& report, const fs::path& output) {
  std::set<fs::path> paths;
  for (const KernelOutcome& kernel : report.kernels)
    if (kernel.refusal.empty()) paths.insert(kernel.artifact);

  std::string source = std::string(embedding_mark) + R"( Link it into the program.
#include <vcc/detail/embedded.hpp>

#pragma GCC diagnostic ignored "-Woverlength-strings"

namespace {

const vcc::detail::EmbeddedArtifact artifacts[] = {
)";
  for (const fs::path& path : paths) {
    const std::string bytes = read_file(path).value_or("");
    source += cat("    {", as_literal(path.lexically_relative(output).string()), ",\n     ", as_literal(bytes),
                  ",\n     ", bytes.size(), "},\n");
  }
  return source + R"(    {nullptr, nullptr, 0}};

// Before the program's own constructors, which may launch, and after its destructors.
[[gnu::constructor(102)]] void add() { vcc::detail::add_embedded(artifacts); }
[[gnu::destructor(102)]] void remove() { vcc::detail::remove_embedded(artifacts); }

}  // namespace
)";
}

}  // namespace vcc::build
