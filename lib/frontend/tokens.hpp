// Runs of the preprocessor's tokens: taking them apart at their top level, and writing new ones.
#pragma once

#include <clang/Lex/Preprocessor.h>

#include <vector>

namespace vcc::frontend {

using Tokens = llvm::ArrayRef<clang::Token>;

// Of the first token that is wanted and outside all brackets, or the size if there is none.
std::size_t find_outer(Tokens tokens, llvm::function_ref<bool(const clang::Token&)> wanted);
std::size_t find_outer(Tokens tokens, clang::tok::TokenKind kind);

std::vector<Tokens> split_outer(Tokens tokens, clang::tok::TokenKind separator);

bool spell_alike(Tokens first, Tokens second, const clang::Preprocessor& preprocessor);

// The name or keyword that it is, or "".
llvm::StringRef word_of(const clang::Token& token);

class TokenWriter {
 public:
  TokenWriter(clang::Preprocessor& preprocessor, clang::SourceLocation place)
      : preprocessor_(preprocessor), place_(place) {}

  // Where the text that is written from now on seems to stand.
  void move_to(clang::SourceLocation place) { place_ = place; }

  // Each part is C++ text or tokens.
  template <class... Parts>
  void write(const Parts&... parts) {
    (add(parts), ...);
  }

  Tokens tokens() const { return tokens_; }

  // The preprocessor gives these next.
  void inject();

 private:
  void add(const std::string& text);
  void add(Tokens tokens) { llvm::append_range(tokens_, tokens); }

  clang::Preprocessor& preprocessor_;
  clang::SourceLocation place_;
  std::vector<clang::Token> tokens_;
};

}  // namespace vcc::frontend
