// The parts of an OpenMP directive, and of the loop or the update that it stands before. They point into the tokens
// that they were read from. Names of operations and tests are those of include/vcc/detail/openmp.hpp.
#pragma once

#include <optional>

#include "frontend/tokens.hpp"

namespace vcc::frontend {

struct ReducedItem {
  std::string operation;
  Tokens name;
  bool is_section = false;
  Tokens first = {};  // empty for 0
  Tokens length = {};
};

struct Clauses {
  explicit Clauses(Tokens tokens, const clang::Preprocessor& preprocessor);

  unsigned collapse = 1;
  std::vector<Tokens> privates;
  std::vector<Tokens> first_privates;
  std::vector<ReducedItem> reductions;
  std::string unknown;  // the name of the first clause that vcc cannot follow
};

// for (start; variable test bound; variable += step)        or        for (declaration : range)
struct LoopHead {
  Tokens start = {};
  Tokens variable = {};
  std::string test = {};
  Tokens bound = {};
  Tokens step = {};  // empty for 1
  bool descends = false;
  Tokens declaration = {};
  Tokens range = {};
};

// From what stands between the brackets.
std::optional<LoopHead> read_loop_head(Tokens tokens, const clang::Preprocessor& preprocessor);

struct AtomicUpdate {
  Tokens cell;
  std::string operation;
  Tokens value = {};  // empty for 1
  bool gives_old = false;
};

// From an expression, with no capture before it.
std::optional<AtomicUpdate> read_update(Tokens tokens, const clang::Preprocessor& preprocessor);

}  // namespace vcc::frontend
