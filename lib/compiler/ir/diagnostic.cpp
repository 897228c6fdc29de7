#include "compiler/ir/diagnostic.hpp"

#include <fstream>
#include <iomanip>

#include "support/files.hpp"
#include "support/text.hpp"

namespace vcc {
namespace {

constexpr std::size_t longest_excerpt = 400;

std::string excerpt(const Location& location) {
  std::ifstream file(location.file);
  std::string line;
  for (unsigned number = 0; number < location.line; ++number)
    if (!std::getline(file, line)) return "";
  if (line.ends_with('\r')) line.pop_back();
  if (location.column == 0 || location.column > line.size() || line.size() > longest_excerpt) return "";

  // Columns count bytes. The caret keeps the line's tabs, and skips the continuation bytes of UTF-8.
  std::string indent;
  for (const char letter : line.substr(0, location.column - 1))
    if ((letter & 0xc0) != 0x80) indent += letter == '\t' ? '\t' : ' ';
  return cat(std::setw(5), location.line, " | ", line, "\n      | ", indent, "^\n");
}

}  // namespace

std::string Location::text() const {
  return line == 0 ? display_path(file) : cat(display_path(file), ':', line, ':', column);
}

std::string Diagnostic::summary() const { return cat(location.text(), ": ", severity, ": ", message); }

std::string Diagnostic::render() const {
  std::string text = cat(summary(), '\n', excerpt(location));
  for (const Note& note : notes)
    text += cat(note.location.text(), ": note: ", note.message, '\n', excerpt(note.location));
  return text;
}

}  // namespace vcc
