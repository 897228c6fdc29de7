#include "tokenizer.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <sstream>

namespace gpt2 {
namespace {

// The files spell a printable byte as that Latin-1 character, and the others as the characters from U+0100 on.
const std::array<std::string, 256> spellings = [] {
  std::array<std::string, 256> all;
  unsigned next = 256;
  for (unsigned byte = 0; byte < all.size(); ++byte) {
    const bool printable = (byte > ' ' && byte < 0x7f) || (byte > 0xa0 && byte != 0xad);
    const unsigned code = printable ? byte : next++;
    all[byte] = code < 0x80 ? std::string{static_cast<char>(code)}
                            : std::string{static_cast<char>(0xc0 | code >> 6), static_cast<char>(0x80 | (code & 0x3f))};
  }
  return all;
}();

std::size_t character_length(char first) {
  return static_cast<std::size_t>(std::max(std::countl_one(static_cast<unsigned char>(first)), 1));
}

std::string bytes_of(std::string_view spelling) {
  static const auto bytes = [] {
    std::unordered_map<std::string_view, char> all;
    for (std::size_t byte = 0; byte < spellings.size(); ++byte) all[spellings[byte]] = static_cast<char>(byte);
    return all;
  }();
  std::string result;
  while (!spelling.empty()) {
    const std::string_view character = spelling.substr(0, character_length(spelling.front()));
    const auto found = bytes.find(character);
    result += found != bytes.end() ? std::string_view(&found->second, 1) : character;
    spelling.remove_prefix(character.size());
  }
  return result;
}

// Merges never cross the edge of a word.
std::vector<std::string_view> words_of(std::string_view text) {
  // PCRE2's \s also matches U+180E, which Unicode no longer counts as space.
  const std::string space = R"(\t-\r\x{85}\p{Z})";
  const std::string pattern = R"('(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\p{L}\p{N})" + space + "]+|[" + space +
                              "]+(?![^" + space + "])|[" + space + "]+";
  const auto units = [](std::string_view view) { return reinterpret_cast<PCRE2_SPTR>(view.data()); };
  int error = 0;
  PCRE2_SIZE place = 0;
  const std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code(
      pcre2_compile(units(pattern), pattern.size(), PCRE2_UTF | PCRE2_UCP, &error, &place, nullptr), pcre2_code_free);
  if (!code) throw std::runtime_error("this build of PCRE2 has no Unicode support");
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(pcre2_match_data_create(1, nullptr),
                                                                                  pcre2_match_data_free);
  std::vector<std::string_view> words;
  for (std::size_t begin = 0; begin < text.size(); begin += words.back().size()) {
    // The first match checks the whole text.
    const std::uint32_t options = begin == 0 ? 0 : PCRE2_NO_UTF_CHECK;
    if (pcre2_match(code.get(), units(text), text.size(), begin, options, match.get(), nullptr) < 0)
      throw std::runtime_error("the prompt is not valid UTF-8");
    words.push_back(text.substr(begin, pcre2_get_ovector_pointer(match.get())[1] - begin));
  }
  return words;
}

void refuse_options(const Json& json, std::initializer_list<const char*> options) {
  for (const char* option : options)
    if (json.contains(option) && json[option] == true)
      throw std::runtime_error(std::string(option) + " is not supported");
}

bool adds_tokens(const Json& processor) {
  if (processor.is_null() || processor.at("type") == "ByteLevel") return false;
  if (processor["type"] == "Sequence") return std::ranges::any_of(processor.at("processors"), adds_tokens);
  return processor["type"] != "TemplateProcessing" || processor.at("single").size() != 1;
}

}  // namespace

Tokenizer::Tokenizer(const Path& folder) {
  if (const Path file = folder / "tokenizer_config.json"; std::filesystem::exists(file))
    reading(file, [&] {
      refuse_options(Json::parse(read_text(file)), {"add_prefix_space", "add_bos_token", "add_eos_token"});
    });
  if (const Path file = folder / "tokenizer.json"; std::filesystem::exists(file)) {
    reading(file, [&] { read_combined(Json::parse(read_text(file))); });
    return;
  }
  const Path vocabulary = folder / "vocab.json";
  reading(vocabulary, [&] { read_vocabulary(Json::parse(read_text(vocabulary))); });
  const Path merges = folder / "merges.txt";
  reading(merges, [&] {
    std::istringstream lines(read_text(merges));
    for (std::string line; std::getline(lines, line);) {
      line.erase(line.find_last_not_of(" \t\r") + 1);
      if (!line.empty() && !line.starts_with("#version")) add_merge(line);
    }
    if (merges_.empty() && tokens_.size() > spellings.size() + 1) throw std::runtime_error("it is empty");
  });
  if (const std::string end = "<|endoftext|>"; tokens_.contains(end)) add_special(end, tokens_.at(end));
}

void Tokenizer::read_combined(const Json& json) {
  if (json.value(Json::json_pointer("/pre_tokenizer/type"), "") != "ByteLevel" ||
      !json.value("normalizer", Json()).is_null())
    throw std::runtime_error("it does not prepare text as GPT-2 does");
  refuse_options(json["pre_tokenizer"], {"add_prefix_space"});
  if (adds_tokens(json.value("post_processor", Json())))
    throw std::runtime_error("a post_processor that adds tokens is not supported");
  read_vocabulary(json.at("model").at("vocab"));
  for (const Json& merge : json["model"].at("merges"))
    merge.is_string() ? add_merge(merge) : add_merge(merge.at(0), merge.at(1));
  for (const Json& added : json.value("added_tokens", Json::array())) {
    refuse_options(added, {"lstrip", "rstrip", "single_word"});
    add_special(added.at("content"), added.at("id"));
  }
}

void Tokenizer::read_vocabulary(const Json& json) {
  json.get_to(tokens_);
  for (const auto& [spelling, token] : tokens_) bytes_[token] = bytes_of(spelling);
}

void Tokenizer::add_merge(const std::string& left, const std::string& right) {
  merges_.try_emplace({token_of(left), token_of(right)}, Merge{merges_.size(), token_of(left + right)});
}

void Tokenizer::add_merge(const std::string& line) {
  const std::size_t space = line.find(' ');
  if (space == std::string::npos) throw std::runtime_error("the merge '" + line + "' is not two tokens");
  add_merge(line.substr(0, space), line.substr(space + 1));
}

void Tokenizer::add_special(const std::string& text, int token) {
  if (!text.empty()) special_[text] = token;
  bytes_[token] = text;
}

int Tokenizer::token_of(const std::string& spelling) const {
  const auto found = tokens_.find(spelling);
  if (found == tokens_.end()) throw std::runtime_error("the vocabulary has no token '" + spelling + "'");
  return found->second;
}

std::vector<int> Tokenizer::encode(std::string_view text) const {
  std::vector<int> tokens;
  while (!text.empty()) {
    // The first special token, and of those that begin there, the longest.
    std::size_t place = text.size();
    const std::string* special = nullptr;
    for (const auto& [candidate, token] : special_) {
      if (text.find(candidate) > place) continue;
      place = text.find(candidate);
      special = &candidate;
    }
    for (const std::string_view word : words_of(text.substr(0, place))) encode_word(word, tokens);
    if (special == nullptr) break;
    tokens.push_back(special_.at(*special));
    text.remove_prefix(place + special->size());
  }
  return tokens;
}

void Tokenizer::encode_word(std::string_view word, std::vector<int>& tokens) const {
  // Each piece is filed under its first byte, and each possible merge under its rank and its left piece.
  std::map<std::size_t, int> pieces;
  std::map<std::pair<std::size_t, std::size_t>, std::pair<int, int>> waiting;
  const auto pair_at = [&](auto left) {
    return std::next(left) == pieces.end() ? std::pair(-1, -1) : std::pair(left->second, std::next(left)->second);
  };
  const auto offer = [&](auto left) {
    if (const auto merge = merges_.find(pair_at(left)); merge != merges_.end())
      waiting[{merge->second.rank, left->first}] = merge->first;
  };
  for (std::size_t i = 0; i < word.size(); ++i) pieces[i] = token_of(spellings[static_cast<unsigned char>(word[i])]);
  for (auto piece = pieces.begin(); piece != pieces.end(); ++piece) offer(piece);
  while (!waiting.empty()) {
    const auto best = waiting.extract(waiting.begin());
    const auto left = pieces.find(best.key().second);
    if (left == pieces.end() || pair_at(left) != best.mapped()) continue;
    left->second = merges_.at(best.mapped()).result;
    pieces.erase(std::next(left));
    offer(left);
    if (left != pieces.begin()) offer(std::prev(left));
  }
  for (const auto& [place, token] : pieces) tokens.push_back(token);
}

std::string Tokenizer::decode(int token) const { return bytes_.contains(token) ? bytes_.at(token) : ""; }

std::string take_text(std::string& bytes, bool all) {
  std::size_t end = bytes.size();
  for (std::size_t back = 1; !all && back < 4 && back <= bytes.size(); ++back)
    if (character_length(bytes[bytes.size() - back]) > back) end = bytes.size() - back;
  const Json text = bytes.substr(0, end);
  bytes.erase(0, end);
  return Json::parse(text.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace gpt2
