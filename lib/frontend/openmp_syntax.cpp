#include "frontend/openmp_syntax.hpp"

#include <llvm/ADT/StringSwitch.h>

namespace vcc::frontend {

using namespace clang;

namespace {

bool is_name(Tokens tokens) { return tokens.size() == 1 && tokens.front().is(tok::identifier); }

std::optional<ReducedItem> read_item(const std::string& operation, Tokens item) {
  if (is_name(item)) return ReducedItem{operation, item};
  if (item.size() < 4 || !is_name(item.take_front()) || item[1].isNot(tok::l_square) ||
      find_outer(item, tok::r_square) + 1 != item.size())
    return std::nullopt;
  const std::vector<Tokens> ends = split_outer(item.drop_front(2).drop_back(), tok::colon);
  if (ends.size() != 2 || ends[1].empty()) return std::nullopt;
  return ReducedItem{operation, item.take_front(), true, ends[0], ends[1]};
}

bool read_reductions(Tokens tokens, std::vector<ReducedItem>& reductions, const Preprocessor& preprocessor) {
  if (tokens.size() < 3 || tokens[1].isNot(tok::colon)) return false;
  const std::string operation = llvm::StringSwitch<const char*>(preprocessor.getSpelling(tokens.front()))
                                    .Cases({"+", "-"}, "Add")
                                    .Case("*", "Multiply")
                                    .Case("&", "And")
                                    .Case("|", "Or")
                                    .Case("^", "Xor")
                                    .Case("&&", "Both")
                                    .Case("||", "Either")
                                    .Case("min", "Minimum")
                                    .Case("max", "Maximum")
                                    .Default("");
  return !operation.empty() && llvm::all_of(split_outer(tokens.drop_front(2), tok::comma), [&](Tokens each) {
    const std::optional<ReducedItem> item = read_item(operation, each);
    if (item) reductions.push_back(*item);
    return item.has_value();
  });
}

bool read_names(Tokens tokens, std::vector<Tokens>& names) {
  llvm::append_range(names, split_outer(tokens, tok::comma));
  return llvm::all_of(names, is_name);
}

bool read_clause(StringRef name, Tokens inside, Clauses& clauses, const Preprocessor& preprocessor) {
  if (name == "private") return read_names(inside, clauses.privates);
  if (name == "firstprivate") return read_names(inside, clauses.first_privates);
  if (name == "reduction") return read_reductions(inside, clauses.reductions, preprocessor);
  if (name == "collapse")
    return inside.size() == 1 && llvm::to_integer(preprocessor.getSpelling(inside.front()), clauses.collapse);
  // Variables are shared unless a clause says otherwise.
  if (name == "default") return inside.size() == 1 && llvm::is_contained({"shared", "none"}, word_of(inside.front()));
  return llvm::is_contained({"schedule", "num_threads", "if", "shared"}, name);
}

const char* operation_of(const Token& token) {
  if (token.isOneOf(tok::plus, tok::plusequal, tok::plusplus)) return "Add";
  if (token.isOneOf(tok::minus, tok::minusequal, tok::minusminus)) return "Subtract";
  if (token.isOneOf(tok::amp, tok::ampequal)) return "And";
  if (token.isOneOf(tok::pipe, tok::pipeequal)) return "Or";
  return token.isOneOf(tok::caret, tok::caretequal) ? "Xor" : nullptr;
}

// Of the operators that bind less tightly than the one that `tokens` stand beside.
bool has_looser_operator(Tokens tokens, bool than_comparison) {
  return find_outer(tokens, [&](const Token& token) {
           return token.isOneOf(tok::ampamp, tok::pipepipe, tok::question, tok::comma, tok::pipe, tok::caret,
                                tok::equalequal, tok::equal) ||
                  (!than_comparison && token.isOneOf(tok::lessless, tok::greatergreater, tok::amp));
         }) != tokens.size();
}

const char* test_of(const Token& token, bool is_mirrored) {
  if (token.isOneOf(tok::less, tok::greater)) return token.is(tok::less) != is_mirrored ? "Less" : "Greater";
  if (token.isOneOf(tok::lessequal, tok::greaterequal))
    return token.is(tok::lessequal) != is_mirrored ? "LessEqual" : "GreaterEqual";
  return token.is(tok::exclaimequal) ? "NotEqual" : nullptr;
}

}  // namespace

Clauses::Clauses(Tokens tokens, const Preprocessor& preprocessor) {
  while (!tokens.empty() && unknown.empty()) {
    const Token& name = tokens.consume_front();
    if (name.is(tok::comma)) continue;
    const bool has_brackets = !tokens.empty() && tokens.front().is(tok::l_paren);
    const std::size_t end = has_brackets ? find_outer(tokens, tok::r_paren) : tokens.size();
    if (end == tokens.size() || !read_clause(word_of(name), tokens.slice(1, end - 1), *this, preprocessor)) {
      unknown = word_of(name).empty() ? "?" : word_of(name);
    } else {
      tokens = tokens.drop_front(end + 1);
    }
  }
}

std::optional<AtomicUpdate> read_update(Tokens tokens, const Preprocessor& preprocessor) {
  if (tokens.size() < 2 || find_outer(tokens, tok::comma) != tokens.size()) return std::nullopt;
  const std::size_t place = find_outer(tokens, [](const Token& token) {
    return token.isOneOf(tok::equal, tok::plusequal, tok::minusequal, tok::ampequal, tok::pipeequal, tok::caretequal,
                         tok::starequal, tok::slashequal, tok::percentequal, tok::lesslessequal,
                         tok::greatergreaterequal);
  });
  if (place == tokens.size()) {
    if (tokens.front().isOneOf(tok::plusplus, tok::minusminus))
      return AtomicUpdate{tokens.drop_front(), operation_of(tokens.front())};
    if (tokens.back().isOneOf(tok::plusplus, tok::minusminus) && tokens.front().isNot(tok::star))
      return AtomicUpdate{tokens.drop_back(), operation_of(tokens.back()), {}, true};
    return std::nullopt;
  }
  const Tokens cell = tokens.take_front(place);
  const Tokens right = tokens.drop_front(place + 1);
  if (right.empty()) return std::nullopt;
  if (const char* operation = operation_of(tokens[place])) return AtomicUpdate{cell, operation, right};
  if (tokens[place].isNot(tok::equal) || right.size() < cell.size() + 2) return std::nullopt;

  // x = x + e, x = x - e, or x = e + x.
  const Tokens rest = right.drop_front(cell.size() + 1);
  const bool has_more_terms =
      find_outer(rest, [](const Token& token) { return token.isOneOf(tok::plus, tok::minus); }) != rest.size();
  if (spell_alike(right.take_front(cell.size()), cell, preprocessor) && !has_looser_operator(rest, false) &&
      (right[cell.size()].is(tok::plus) || (right[cell.size()].is(tok::minus) && !has_more_terms)))
    return AtomicUpdate{cell, operation_of(right[cell.size()]), rest};
  const Tokens front = right.drop_back(cell.size() + 1);
  if (spell_alike(right.take_back(cell.size()), cell, preprocessor) && right[front.size()].is(tok::plus) &&
      !has_looser_operator(front, false))
    return AtomicUpdate{cell, "Add", front};
  return std::nullopt;
}

std::optional<LoopHead> read_loop_head(Tokens tokens, const Preprocessor& preprocessor) {
  const std::vector<Tokens> parts = split_outer(tokens, tok::semi);
  if (const std::size_t colon = find_outer(tokens, tok::colon); parts.size() == 1 && colon != tokens.size())
    return LoopHead{.test = "Less", .declaration = tokens.take_front(colon), .range = tokens.drop_front(colon + 1)};
  const std::optional<AtomicUpdate> step = parts.size() == 3 ? read_update(parts[2], preprocessor) : std::nullopt;
  if (!step || !is_name(step->cell) || (step->operation != "Add" && step->operation != "Subtract") ||
      parts[1].size() < 3)
    return std::nullopt;

  const Tokens condition = parts[1];
  const bool is_mirrored = !spell_alike(condition.take_front(), step->cell, preprocessor);
  const char* test = test_of(condition[is_mirrored ? condition.size() - 2 : 1], is_mirrored);
  const Tokens bound = is_mirrored ? condition.drop_back(2) : condition.drop_front(2);
  const auto names_variable = [&](Tokens part) {
    return llvm::any_of(part, [&](const Token& token) { return spell_alike(token, step->cell, preprocessor); });
  };
  if (test == nullptr || (is_mirrored && !names_variable(condition.take_back())) || has_looser_operator(bound, true) ||
      names_variable(step->value))
    return std::nullopt;
  return LoopHead{parts[0], step->cell, test, bound, step->value, step->operation == "Subtract"};
}

}  // namespace vcc::frontend
