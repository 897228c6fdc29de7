// What a file's tokens alone say of it, a thousand times faster than a parse. Every #if counts as taken, and a guess
// errs on the side of "yes".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vcc::frontend {

// The hash of an identifier. That of an operator's name is made from its first character: "operator+".
using Word = std::uint64_t;
Word word(std::string_view identifier);

struct Include {
  std::string name;
  bool angled = false;
};

struct TokenScan {
  std::vector<Include> includes;
  bool has_computed_include = false;
  bool marks = false;     // [[device]]
  bool launches = false;  // launch<
  bool pastes = false;    // ##

  // These are sorted.
  std::vector<Word> words;
  std::vector<Word> definitions;  // of functions, and of variables outside them
  std::vector<Word> macros;

  bool mentions(Word word) const;
};

inline bool is_utf16(std::string_view text) { return text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"); }

TokenScan scan_tokens(const std::string& source);

}  // namespace vcc::frontend
