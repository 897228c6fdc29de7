#include "frontend/openmp.hpp"

#include <clang/Lex/Pragma.h>

#include <deque>

#include "frontend/openmp_syntax.hpp"
#include "support/text.hpp"

namespace vcc::frontend {

using namespace clang;

namespace {

// `if (declaration; false) {} else` declares a name for the statement that follows, and leaves no `else` open.
const std::string with = "if (";
const std::string then = "; false) {} else ";
const std::string library = " ::vcc::detail::omp::";

bool is_among(StringRef word, std::initializer_list<StringRef> words) { return llvm::is_contained(words, word); }

// One directive, with what it reads of the statement after it.
class Translator {
 public:
  Translator(Preprocessor& preprocessor, SourceLocation place, Directives& directives)
      : preprocessor_(preprocessor), out_(preprocessor, place), directives_(directives) {}

  void run() {
    Tokens clauses = read_until([](Tokens line) { return line.back().is(tok::eod); }).drop_back();
    std::vector<std::string> words;
    while (!clauses.empty() &&
           (words.empty() || is_among(word_of(clauses.front()), {"for", "simd", "sections", "teams", "distribute",
                                                                 "parallel", "loop", "taskloop", "master", "masked"})))
      words.emplace_back(word_of(clauses.consume_front()));
    if (words.empty()) return;
    const std::string name = join(words, " ");
    const std::string quoted = cat("'#pragma omp ", name, '\'');
    const StringRef next = clauses.empty() ? "" : word_of(clauses.front());

    if (is_among(name, {"parallel for", "parallel for simd", "for simd", "simd"})) {
      translate_loops(Clauses(clauses, preprocessor_), quoted);
    } else if (name == "atomic") {
      translate_atomic(clauses);
    } else if (is_among(name, {"scan", "cancel"}) || (name == "ordered" && is_among(next, {"depend", "doacross"}))) {
      out_.write(call_unknown(quoted, true), ";");
    } else if (is_among(words.front(), {"critical", "ordered"})) {
      out_.write(with, call_unknown(quoted, true), then);
    } else if (is_among(words.front(), {"parallel", "for", "loop", "taskloop", "teams", "distribute", "target"}) &&
               !is_among(next, {"update", "enter", "exit"})) {
      out_.write(with, call_unknown(quoted, false), then);
    }
    out_.inject();
  }

 private:
  struct Level {
    Tokens braces;
    Tokens tokens;  // from `for` to the closing bracket
    LoopHead head;
  };

  static std::string call_unknown(const std::string& what, bool orders_outer_loops) {
    return cat(library, "unknown(\"", what, orders_outer_loops ? "\", true)" : "\", false)");
  }

  Tokens read_until(llvm::function_ref<bool(Tokens)> is_whole) {
    std::vector<Token>& tokens = read_.emplace_back();
    do {
      preprocessor_.Lex(tokens.emplace_back());
    } while (tokens.back().isNot(tok::eof) && !is_whole(tokens));
    return tokens;
  }

  // With the braces before it, if it is not the first. `unread` gets the tokens unless they are a loop's head.
  std::optional<Level> read_level(bool is_first, Tokens& unread) {
    const auto after_braces = [&](Tokens tokens) {
      return is_first ? tokens : tokens.drop_while([](const Token& token) { return token.is(tok::l_brace); });
    };
    unread = read_until([&](Tokens tokens) {
      const Tokens loop = after_braces(tokens);
      return !loop.empty() && (loop.front().isNot(tok::kw_for) ||
                               (loop.back().is(tok::r_paren) && find_outer(loop, tok::r_paren) != loop.size()));
    });
    const Tokens loop = after_braces(unread);
    const auto head = loop.size() > 3 && loop[1].is(tok::l_paren) && loop.back().is(tok::r_paren)
                          ? read_loop_head(loop.drop_front(2).drop_back(), preprocessor_)
                          : std::nullopt;
    if (!head) return std::nullopt;
    return Level{std::exchange(unread, {}).drop_back(loop.size()), loop, *head};
  }

  void translate_loops(const Clauses& clauses, const std::string& quoted) {
    if (!clauses.unknown.empty())
      return out_.write(with, call_unknown(cat("this OpenMP clause '", clauses.unknown, '\''), false), then);
    if (!directives_.translates)
      return out_.write(with, call_unknown(cat("every directive of this file, and so ", quoted), false), then);
    // The inner loops of a chunk share its copy of a section.
    const bool in_chunks = llvm::any_of(clauses.reductions, std::mem_fn(&ReducedItem::is_section));
    std::vector<Level> levels;
    Tokens unread;
    while (levels.size() < (in_chunks ? 1 : std::max(clauses.collapse, 1U)) && unread.empty())
      if (const std::optional<Level> level = read_level(levels.empty(), unread)) levels.push_back(*level);

    if (levels.empty()) out_.write(with, call_unknown(cat(quoted, " on a loop of this form"), false), then);
    for (const Level& level : levels) write_level(level, clauses, in_chunks);
    if (!levels.empty()) write_privates(clauses, levels);
    directives_.has_translated |= !levels.empty();
    out_.write(unread);
  }

  void write_level(const Level& level, const Clauses& clauses, bool in_chunks) {
    const LoopHead& head = level.head;
    const auto write_variable = [&] { head.range.empty() ? out_.write(head.variable) : out_.write("vcc_place"); };
    out_.move_to(level.tokens.front().getLocation());
    out_.write(level.braces);
    if (head.range.empty()) {
      out_.write(with, head.start, then);
    } else {
      out_.write(with, "auto&& vcc_range =", head.range, then, with, "auto vcc_place =", library, "begin_of(vcc_range)",
                 then);
    }

    out_.write(with, "auto vcc_reductions =");
    for (const ReducedItem& item : clauses.reductions) {
      out_.write(library, item.is_section ? "section<" : "variable<", library, "Op::", item.operation, ">(", item.name,
                 ",");
      if (item.is_section) out_.write(item.first.empty() ? "0" : "", item.first, ",", item.length, ",");
    }
    out_.write(library, "End{}", std::string(clauses.reductions.size(), ')'), then);
    out_.write(with, "typename decltype(vcc_reductions)::Total vcc_total", then);

    out_.write("for (auto vcc_loop =", library, in_chunks ? "loop<true>(" : "loop<false>(", library, "steps<", library,
               "Test::", head.test, ">(");
    write_variable();
    head.range.empty() ? out_.write(", (", head.bound, "),") : out_.write(",", library, "end_of(vcc_range),");
    out_.write(head.descends ? "-" : "", "static_cast< ::vcc::Index>(", head.step.empty() ? "1" : "", head.step,
               ")), vcc_reductions, vcc_total); vcc_loop.more();)");
    for (const auto& [place, item] : llvm::enumerate(clauses.reductions))
      out_.write(with, "decltype(auto)", item.name, cat("= vcc_loop.template part<", place, ">()"), then);

    if (in_chunks)
      out_.write(
          "for (auto vcc_next = vcc_loop.position(), vcc_end = vcc_loop.end_of_chunk(); vcc_next < vcc_end; "
          "++vcc_next)");
    out_.write(with, "auto");
    write_variable();
    out_.write(in_chunks ? "= vcc_loop.at(vcc_next)" : "= vcc_loop.at(vcc_loop.position())", then);
    if (!head.range.empty()) out_.write(with, head.declaration, "= *vcc_place", then);
  }

  void write_privates(const Clauses& clauses, llvm::ArrayRef<Level> levels) {
    for (const Tokens name : clauses.privates)
      if (llvm::none_of(levels,
                        [&](const Level& level) { return spell_alike(level.head.variable, name, preprocessor_); }))
        out_.write(with, library, "Own<decltype(", name, ")> vcc_own", then, with, "auto&", name, "= vcc_own.value",
                   then);
    for (const Tokens name : clauses.first_privates)
      out_.write(with, "auto vcc_own =", library, "copy_of(", name, ")", then, with, "auto&", name, "= vcc_own.value",
                 then);
  }

  void translate_atomic(Tokens clauses) {
    const bool captures = clauses.size() == 1 && word_of(clauses.front()) == "capture";
    const bool updates = clauses.empty() || (clauses.size() == 1 && word_of(clauses.front()) == "update");
    const Tokens statement = read_until([](Tokens tokens) {
      return tokens.front().is(tok::l_brace) || find_outer(tokens, tok::semi) != tokens.size();
    });
    const std::size_t start = captures ? std::min(find_outer(statement, tok::equal) + 1, statement.size() - 1) : 0;
    const auto update = (captures || updates) && directives_.translates && statement.back().is(tok::semi)
                            ? read_update(statement.drop_front(start).drop_back(), preprocessor_)
                            : std::nullopt;
    if (!update) return out_.write(with, call_unknown("'#pragma omp atomic' of this form", true), then, statement);
    directives_.has_translated = true;
    out_.move_to(statement.front().getLocation());
    out_.write(statement.take_front(start), library, "atomic<", library, "Op::", update->operation,
               update->gives_old ? ", true>((" : ", false>((", update->cell, "), (", update->value.empty() ? "1" : "",
               update->value, "));");
  }

  Preprocessor& preprocessor_;
  TokenWriter out_;
  Directives& directives_;
  std::deque<std::vector<Token>> read_;
};

// The parser puts in a handler that ignores the directives, and takes it out again by name. This stands in for it from
// the first file on.
class Handler : public PragmaHandler, public PPCallbacks {
 public:
  Handler(Preprocessor& preprocessor, Directives& directives)
      : PragmaHandler("omp"), preprocessor_(preprocessor), directives_(directives) {}

 private:
  void FileChanged(SourceLocation, FileChangeReason, SrcMgr::CharacteristicKind, FileID) override {
    if (std::exchange(is_installed_, true)) return;
    preprocessor_.RemovePragmaHandler(this);
    preprocessor_.AddPragmaHandler(this);
  }

  // Without -fopenmp, many programs define it as 0.
  void MacroDefined(const Token& name, const MacroDirective* directive) override {
    if (word_of(name) != "omp_get_thread_num" || !directive->getMacroInfo()->isFunctionLike()) return;
    TokenWriter call(preprocessor_, name.getLocation());
    call.write(library, "thread_number()");
    MacroInfo* macro = preprocessor_.AllocateMacroInfo(name.getLocation());
    macro->setDefinitionEndLoc(name.getLocation());
    macro->setIsFunctionLike();
    macro->setTokens(call.tokens(), preprocessor_.getPreprocessorAllocator());
    preprocessor_.appendDefMacroDirective(name.getIdentifierInfo(), macro);
  }

  void HandlePragma(Preprocessor& preprocessor, PragmaIntroducer, Token& name) override {
    Translator(preprocessor, name.getLocation(), directives_).run();
  }

  Preprocessor& preprocessor_;
  Directives& directives_;
  bool is_installed_ = false;
};

}  // namespace

void handle_openmp(Preprocessor& preprocessor, Directives& directives) {
  if (preprocessor.getLangOpts().CPlusPlus20)
    preprocessor.addPPCallbacks(std::make_unique<Handler>(preprocessor, directives));
}

}  // namespace vcc::frontend
