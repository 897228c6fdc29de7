#include "frontend/tokens.hpp"

#include <clang/Lex/Lexer.h>

namespace vcc::frontend {

using namespace clang;

std::size_t find_outer(Tokens tokens, llvm::function_ref<bool(const Token&)> wanted) {
  int depth = 0;
  for (const auto& [place, token] : llvm::enumerate(tokens)) {
    if (token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace)) --depth;
    if (depth == 0 && wanted(token)) return place;
    if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) ++depth;
  }
  return tokens.size();
}

std::size_t find_outer(Tokens tokens, tok::TokenKind kind) {
  return find_outer(tokens, [&](const Token& token) { return token.is(kind); });
}

std::vector<Tokens> split_outer(Tokens tokens, tok::TokenKind separator) {
  std::vector<Tokens> parts;
  for (std::size_t end = find_outer(tokens, separator); end != tokens.size(); end = find_outer(tokens, separator)) {
    parts.push_back(tokens.take_front(end));
    tokens = tokens.drop_front(end + 1);
  }
  parts.push_back(tokens);
  return parts;
}

bool spell_alike(Tokens first, Tokens second, const Preprocessor& preprocessor) {
  return std::ranges::equal(first, second, [&](const Token& one, const Token& other) {
    return !one.isAnnotation() && !other.isAnnotation() &&
           preprocessor.getSpelling(one) == preprocessor.getSpelling(other);
  });
}

StringRef word_of(const Token& token) {
  return !token.isAnnotation() && token.getIdentifierInfo() != nullptr ? token.getIdentifierInfo()->getName() : "";
}

// The user's macros do not apply to it.
void TokenWriter::add(const std::string& text) {
  Lexer lexer(SourceLocation(), preprocessor_.getLangOpts(), text.data(), text.data(), text.data() + text.size());
  for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    if (token.isLiteral()) {
      preprocessor_.CreateString({token.getLiteralData(), token.getLength()}, token, place_, place_);
    } else {
      if (token.is(tok::raw_identifier)) preprocessor_.LookUpIdentifierInfo(token);
      token.setLocation(place_);
    }
    tokens_.push_back(token);
  }
}

void TokenWriter::inject() {
  if (tokens_.empty()) return;
  auto stream = std::make_unique<Token[]>(tokens_.size());
  llvm::copy(tokens_, stream.get());
  preprocessor_.EnterTokenStream(std::move(stream), static_cast<unsigned>(tokens_.size()), true, false);
}

}  // namespace vcc::frontend
