#include "build/depfile.hpp"

#include <vcc/error.hpp>

namespace vcc::build {
namespace {

// As GCC does: backslashes are doubled only before a space. No escape of ';' or '|' suits both Make and Ninja, so each
// becomes a wildcard. Make then finds the file, and Ninja runs vcc every time, which does nothing unless it must.
std::string escaped(const std::string& path) {
  if (path.find('\n') != std::string::npos) throw Error("a depfile cannot name a path with a line break: " + path);
  std::string text;
  std::size_t backslashes = 0;
  for (const char letter : path) {
    if (letter == ' ' || letter == '\t') text.append(backslashes + 1, '\\');
    if (letter == '#' || letter == ':') text += '\\';
    if (letter == '$') text += '$';
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    text += letter == ';' || letter == '|' ? '?' : letter;
  }
  return text;
}

}  // namespace

std::string depfile_text(const std::string& target, const std::vector<std::string>& files) {
  std::string text = escaped(target) + ':';
  for (const std::string& file : files) text += " \\\n  " + escaped(file);
  // As with -MP, so that Make goes on when one of them is renamed.
  for (const std::string& file : files) text += '\n' + escaped(file) + ':';
  return text + '\n';
}

}  // namespace vcc::build
