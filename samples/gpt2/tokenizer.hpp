// GPT-2's byte-level byte-pair encoding.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "files.hpp"

namespace gpt2 {

class Tokenizer {
 public:
  // From tokenizer.json, or else from vocab.json and merges.txt.
  explicit Tokenizer(const Path& folder);

  std::vector<int> encode(std::string_view text) const;

  // A token's bytes, which may begin or end inside a character.
  std::string decode(int token) const;

 private:
  void read_combined(const Json& json);
  void read_vocabulary(const Json& json);
  void add_merge(const std::string& left, const std::string& right);
  void add_merge(const std::string& line);
  void add_special(const std::string& text, int token);
  int token_of(const std::string& spelling) const;
  void encode_word(std::string_view word, std::vector<int>& tokens) const;

  struct Merge {
    std::size_t rank;
    int result;
  };

  std::unordered_map<std::string, int> tokens_;  // by their spelling in the files
  std::unordered_map<int, std::string> bytes_;
  std::map<std::pair<int, int>, Merge> merges_;
  std::map<std::string, int> special_;  // never split
};

// Takes the whole characters from the front of `bytes`, or with `all`, everything. What is not UTF-8 becomes U+FFFD.
std::string take_text(std::string& bytes, bool all);

}  // namespace gpt2
