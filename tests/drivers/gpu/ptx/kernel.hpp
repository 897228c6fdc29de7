// A PTX kernel, decoded for the interpreter. It covers what LLVM writes for vcc, as NVIDIA's "Parallel Thread Execution
// ISA" defines it, and refuses the rest.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace vcc::ptx {

// What a register holds, with zeros above its width.
using Word = std::uint64_t;

inline constexpr unsigned warp_size = 32;

// A breach of PTX's rules, or something that the interpreter lacks.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Type {
  char kind = 'b';  // b, s, u, f or p
  unsigned bits = 0;

  Word mask() const { return bits == 64 ? ~Word{0} : (Word{1} << bits) - 1; }
  std::int64_t as_signed(Word word) const { return static_cast<std::int64_t>(word << (64 - bits)) >> (64 - bits); }
  Word extended(Word word) const { return kind == 's' ? static_cast<Word>(as_signed(word)) : word & mask(); }
};

// The words of "ld.global.v2.b32".
class Opcode {
 public:
  explicit Opcode(std::string_view text);

  const std::string& name() const { return words_.front(); }
  bool has(std::string_view word) const;
  // Of the last word, or of the one that many before it.
  Type type(std::size_t from_end = 0) const;
  // Throws unless each word between the name and the types is one of these.
  void allow_only(std::initializer_list<std::string_view> known) const;

  const std::vector<std::string>& words() const { return words_; }

 private:
  std::vector<std::string> words_;
};

// Of one thread's operands, in their order. Only `addc` and its kin see more: the carry, as the third.
using Function = std::function<Word(Word, Word, Word)>;

enum class Space { Generic, Global, Shared, Local, Parameter };

// A shared or local variable's addresses begin at its number, from 1, times this, so a stray access is in none.
inline constexpr Word variable_pitch = Word{1} << 20;
// Where the generic addresses of those two spaces begin. No memory of the host's is there.
inline constexpr Word shared_window = Word{1} << 60, local_window = Word{2} << 60;

// An operand is the number of a row, which has a word for each lane. The special registers come first.
enum Special : unsigned {
  ThreadIndex = 0,
  BlockSize = 3,
  BlockIndex = 6,
  GridSize = 9,
  Carry = 12,
  Sink,
  FirstRegister
};

struct Row {
  unsigned number = Sink;
  bool is_constant = false;
  Word mask = ~Word{0};  // of a register's width

  bool operator==(const Row&) const = default;
};

enum class Action { Compute, Load, Store, Atomic, Shuffle, WarpBarrier, Barrier, Branch, Switch, Exit };

struct Instruction {
  Action action = Action::Compute;
  std::string text;
  std::vector<Row> results = {};
  std::vector<Row> sources = {};  // an address comes first
  // One for each result. For an atomic, of the cell and the operands; for a shuffle, of the lane and two operands.
  std::vector<Function> functions = {};

  bool is_guarded = false;
  bool runs_if = true;
  Row guard = {};

  Space space = Space::Generic;
  Type type = {};  // of each cell that it accesses
  std::int64_t offset = 0;
  // A load that a compare-and-swap will check. It may meet atomics, as in the loops of CUDA's own manual.
  bool is_guess = false;
  std::vector<std::size_t> targets = {};

  unsigned bytes() const {
    return type.bits / 8 *
           static_cast<unsigned>(action == Action::Load    ? results.size()
                                 : action == Action::Store ? sources.size() - 1
                                                           : 1);
  }
};

struct Kernel {
  std::string name;
  unsigned parameters = 0;  // of 64 bits each
  unsigned most_threads = 1024;
  unsigned rows = FirstRegister;
  std::vector<Word> constants;
  std::vector<Word> shared_sizes, local_sizes;  // of each variable
  std::vector<Instruction> code;
};

using Module = std::map<std::string, Kernel, std::less<>>;

Module parse(std::string_view text);

}  // namespace vcc::ptx
