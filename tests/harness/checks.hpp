// What assertions about messages and tensors' cells are written with.
#pragma once

#include <doctest/doctest.h>
#include <vcc/error.hpp>

#include <initializer_list>
#include <ostream>
#include <string>
#include <vector>

namespace vcc::test {

// Equals any text that holds all its words: `CHECK(message == Mentions{"axis", "5"})`.
class Mentions {
 public:
  Mentions(std::initializer_list<std::string> words) : words_(words) {}

  bool operator==(const std::string& text) const {
    for (const std::string& word : words_)
      if (text.find(word) == std::string::npos) return false;
    return true;
  }

  friend std::ostream& operator<<(std::ostream& out, const Mentions& mentions) {
    out << "a text with";
    for (const std::string& word : mentions.words_) out << " '" << word << "'";
    return out;
  }

 private:
  std::vector<std::string> words_;
};

// The text of the vcc::Error that `action` throws, or nothing if it returns.
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

inline int occurrences(const std::string& text, const std::string& word) {
  int count = 0;
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + word.size())) ++count;
  return count;
}

}  // namespace vcc::test

template <class T>
struct doctest::StringMaker<std::vector<T>> {
  static String convert(const std::vector<T>& values) {
    constexpr std::size_t shown = 24;
    String text = "{";
    for (std::size_t i = 0; i < values.size() && i < shown; ++i)
      text += String(i == 0 ? "" : ", ") + toString(T(values[i]));
    return text + (values.size() > shown ? ", ...}" : "}");
  }
};
