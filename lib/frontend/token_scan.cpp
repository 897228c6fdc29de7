#include "frontend/token_scan.hpp"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

#include <algorithm>

#include "support/hash.hpp"

namespace vcc::frontend {

using namespace clang;

namespace {

// How far a declaration's template arguments, or what stands before its body, are followed. In tokens.
constexpr std::size_t longest_lookaround = 200;

struct Piece {
  tok::TokenKind kind;
  Word word;  // 0 unless it is an identifier
};

const LangOptions& language() {
  static const LangOptions options = [] {
    LangOptions cpp;
    std::vector<std::string> includes;
    LangOptions::setLangDefaults(cpp, Language::CXX, llvm::Triple(), includes, LangStandard::lang_gnucxx23);
    cpp.RawStringLiterals = true;
    return cpp;
  }();
  return options;
}

class Scanner {
 public:
  explicit Scanner(const std::string& source)
      : source_(source), lexer_({}, language(), source.data(), source.data(), source.data() + source.size()) {}

  TokenScan scan() {
    for (advance(); token_.isNot(tok::eof);) {
      if (token_.is(tok::hash) && token_.isAtStartOfLine()) {
        read_directive();
      } else {
        take();
      }
    }
    find_marks();
    find_definitions();
    for (std::vector<Word>* words : {&found_.words, &found_.definitions, &found_.macros}) {
      std::ranges::sort(*words);
      words->erase(std::unique(words->begin(), words->end()), words->end());
      words->shrink_to_fit();
    }
    return std::move(found_);
  }

 private:
  void advance() { lexer_.LexFromRawLexer(token_); }
  bool on_same_line() const { return token_.isNot(tok::eof) && !token_.isAtStartOfLine(); }

  // Without the backslashes that continue a line.
  std::string identifier() const {
    std::string name = token_.is(tok::raw_identifier) ? token_.getRawIdentifier().str() : "";
    if (token_.needsCleaning()) std::erase_if(name, [](char letter) { return StringRef("\\\r\n").contains(letter); });
    return name;
  }

  void take() {
    std::string name = identifier();
    const tok::TokenKind kind = token_.getKind();
    found_.pastes |= kind == tok::hashhash;
    advance();
    if (name == "operator") {
      if (const char* symbol = tok::getPunctuatorSpelling(token_.getKind())) name += symbol[0];
      found_.definitions.push_back(word(name));
    }
    pieces_.push_back({kind, name.empty() ? 0 : word(name)});
    if (!name.empty()) found_.words.push_back(pieces_.back().word);
  }

  void read_directive() {
    advance();
    const std::string directive = on_same_line() ? identifier() : "";
    if (on_same_line()) advance();
    if (directive == "include" || directive == "include_next" || directive == "import") read_include();
    if (directive == "define" && on_same_line()) {
      found_.macros.push_back(word(identifier()));
      const std::size_t name = pieces_.size();
      while (on_same_line()) take();
      // A macro may stand for either word, whose use then cannot be seen.
      const bool is_alias = pieces_.size() == name + 2 || kind_at(pieces_.size() - 2) == tok::coloncolon;
      found_.marks |= is_alias && pieces_.back().word == device_;
      found_.launches |= is_alias && pieces_.back().word == launch_;
      pieces_.push_back({tok::semi, 0});
    }
    while (on_same_line()) advance();
  }

  void read_include() {
    if (token_.is(tok::string_literal)) {
      found_.includes.push_back({{token_.getLiteralData() + 1, token_.getLength() - 2}, false});
    } else if (token_.is(tok::less)) {
      const auto start = static_cast<std::size_t>(lexer_.getBufferLocation() - source_.data());
      const std::size_t end = std::min(source_.find_first_of(">\n", start), source_.size());
      found_.includes.push_back({source_.substr(start, end - start), true});
      lexer_.seek(static_cast<unsigned>(end), false);
      advance();
    } else {
      found_.has_computed_include = true;
    }
  }

  tok::TokenKind kind_at(std::size_t place) const { return place < pieces_.size() ? pieces_[place].kind : tok::eof; }

  void find_marks() {
    bool in_attribute = false;
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
      if (kind_at(i) == kind_at(i + 1) && (kind_at(i) == tok::l_square || kind_at(i) == tok::r_square))
        in_attribute = kind_at(i) == tok::l_square;
      found_.marks |= in_attribute && pieces_[i].word == device_;
      found_.launches |= pieces_[i].word == launch_ && kind_at(i + 1) == tok::less;
    }
  }

  // Whether a function's body follows these parentheses, after its specifiers.
  bool body_follows(std::size_t closing) const {
    int depth = 0;
    for (std::size_t i = closing + 1; i < closing + longest_lookaround; ++i) {
      const tok::TokenKind kind = kind_at(i);
      if (kind == tok::l_paren || kind == tok::l_square) ++depth;
      if (kind == tok::r_paren || kind == tok::r_square) --depth;
      if (depth < 0 || kind == tok::semi || kind == tok::eof) return false;
      if (depth > 0) continue;
      if (llvm::is_contained({tok::l_brace, tok::colon, tok::arrow, tok::equal}, kind)) return true;
      if (!llvm::is_contained({tok::raw_identifier, tok::amp, tok::ampamp, tok::r_paren, tok::r_square}, kind))
        return false;
    }
    return false;
  }

  // The `Class` of `Class::name(...) {` counts too, for the sake of its virtual table.
  void define_name_before(std::size_t opening) {
    std::size_t at = opening - 1;
    for (int depth = 0; opening - at < longest_lookaround && at < opening; --at) {
      if (kind_at(at) == tok::greater) ++depth;
      if (kind_at(at) == tok::greatergreater) depth += 2;
      if (depth <= 0) break;
      if (kind_at(at) == tok::less) --depth;
    }
    if (kind_at(at) != tok::raw_identifier) return;
    found_.definitions.push_back(pieces_[at].word);
    if (kind_at(at - 1) == tok::coloncolon && kind_at(at - 2) == tok::raw_identifier)
      found_.definitions.push_back(pieces_[at - 2].word);
  }

  bool starts_variable(std::size_t place) const {
    static const std::vector<Word> others{word("struct"), word("class"), word("union"),    word("enum"),
                                          word("public"), word("using"), word("typename"), word("namespace")};
    return place > 0 && kind_at(place) == tok::raw_identifier &&
           llvm::is_contained({tok::equal, tok::l_brace, tok::l_square}, kind_at(place + 1)) &&
           !llvm::is_contained(others, pieces_[place - 1].word);
  }

  void find_definitions() {
    std::vector<std::size_t> parentheses;
    bool body_is_next = false;
    std::size_t depth_in_body = 0;
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
      const tok::TokenKind kind = kind_at(i);
      if (kind == tok::l_paren) parentheses.push_back(i);
      if (kind == tok::r_paren && !parentheses.empty()) {
        if (body_follows(i)) {
          define_name_before(parentheses.back());
          body_is_next = true;
        }
        parentheses.pop_back();
      }
      if (kind == tok::l_brace && (body_is_next || depth_in_body > 0)) ++depth_in_body;
      if (kind == tok::r_brace && depth_in_body > 0) --depth_in_body;
      if (kind == tok::l_brace || kind == tok::semi) body_is_next = false;
      if (depth_in_body == 0 && parentheses.empty() && starts_variable(i))
        found_.definitions.push_back(pieces_[i].word);
    }
  }

  const Word device_ = word("device");
  const Word launch_ = word("launch");
  const std::string& source_;
  Lexer lexer_;
  Token token_{};
  std::vector<Piece> pieces_;
  TokenScan found_;
};

}  // namespace

Word word(std::string_view identifier) { return hash_bytes(identifier); }

bool TokenScan::mentions(Word word) const { return std::ranges::binary_search(words, word); }

TokenScan scan_tokens(const std::string& source) { return Scanner(source).scan(); }

}  // namespace vcc::frontend
