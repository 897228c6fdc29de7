#include "errors/marked_tree.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <sstream>

namespace vcc::test {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string lowered(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

bool has_words(const std::string& text, const std::string& words) {
  return std::ranges::all_of(split(lowered(words), ' '), [searched = lowered(text)](const std::string& choices) {
    return std::ranges::any_of(split(choices, '|'),
                               [&](const std::string& word) { return searched.find(word) != std::string::npos; });
  });
}

}  // namespace

MarkedTree::MarkedTree(const std::map<std::string, std::string>& files) {
  for (const auto& [file, source] : files) project_.write(file, take_marks(file, source));
  outcome_ = project_.run("vcc build");
  read_diagnostics();
}

std::string MarkedTree::take_marks(const std::string& file, const std::string& source) {
  std::string plain;
  int number = 0;
  for (std::string line : split(source, '\n')) {
    ++number;
    for (const std::string opening : {"// error: ", "// via: "}) {
      const std::size_t start = line.find(opening);
      if (start == std::string::npos) continue;
      Mark mark{{file, number}, opening == "// via: ", line.substr(start + opening.size())};
      line.resize(start);
      if (const std::size_t caret = line.find('^'); caret != std::string::npos) {
        mark.place.column = static_cast<int>(caret) + 1;
        line.erase(caret, 1);
      }
      marks_.push_back(mark);
    }
    plain += line + '\n';
  }
  return plain;
}

void MarkedTree::read_diagnostics() {
  for (const std::string& line : split(outcome_.err, '\n')) {
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() < 5) continue;
    const auto number = [&](std::size_t field) {
      return static_cast<int>(std::strtol(fields[field].c_str(), nullptr, 10));
    };
    const Place place{fs::path(fields[0]).filename(), number(1), number(2)};
    if (place.line == 0 || place.column == 0) continue;
    if (fields[3].ends_with(" error")) {
      diagnostics_.emplace_back();
    } else if (fields[3] != " note" || diagnostics_.empty()) {
      continue;
    }
    diagnostics_.back().places.push_back(place);
    // Without its own place, so that a file's name cannot pass for a word of the message.
    diagnostics_.back().messages += line.substr(line.find(fields[3] + ':')) + '\n';
  }
}

bool MarkedTree::meets(const Diagnostic& diagnostic, const Mark& mark) {
  const auto is_marked = [&](const Place& place) {
    return place.file == mark.place.file && place.line == mark.place.line &&
           (mark.place.column == 0 || place.column == mark.place.column);
  };
  return (mark.may_be_note ? std::ranges::any_of(diagnostic.places, is_marked) : is_marked(diagnostic.places[0])) &&
         has_words(diagnostic.messages, mark.words);
}

void MarkedTree::check(const std::string& file) const {
  std::string reported;
  for (const std::string& line : split(outcome_.err, '\n'))
    if (line.find(file + ':') != std::string::npos) reported += line + '\n';
  INFO(reported);
  REQUIRE(project_.has(file));
  CHECK(outcome_.status == 1);

  for (const Mark& mark : marks_) {
    if (mark.place.file != file) continue;
    const bool met = std::ranges::any_of(diagnostics_, [&](const Diagnostic& each) { return meets(each, mark); });
    CHECK_MESSAGE(met, "nothing says '", mark.words, "' at ", file, ":", mark.place.line, ":", mark.place.column);
  }
  for (const Diagnostic& diagnostic : diagnostics_) {
    if (std::ranges::find(diagnostic.places, file, &Place::file) == diagnostic.places.end()) continue;
    const bool marked = std::ranges::any_of(marks_, [&](const Mark& mark) { return meets(diagnostic, mark); });
    CHECK_MESSAGE(marked, "no mark expects", diagnostic.messages);
  }
}

}  // namespace vcc::test
