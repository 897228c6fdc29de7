// The generator's state. Each of the files that are named below holds one part of the grammar.
//
// The order in which a call's arguments are evaluated depends on the compiler, so no call here has two arguments that
// draw random numbers, unless they stand in a braced list.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel.hpp"

namespace random_kernels {

inline constexpr double exact_float = 1 << 24;
inline constexpr int stored_float = 1000;  // no floating-point variable or output is larger
inline constexpr int most_regions = 4;

bool is_signed(Type type);
// The largest magnitude that a variable of this type may have.
double bound_of(Type type);

// An expression without side effects, of exactly this type, that needs no parentheses around it.
struct Value {
  std::string text;
  Type type;
  double bound;  // on its magnitude
};

struct Piece {
  Piece(std::string words) : text(std::move(words)) {}
  Piece(const char* words) : text(words) {}
  Piece(int number) : text(std::to_string(number)) {}
  Piece(Type type) : text(name_of(type)) {}
  Piece(const Value& value) : text(value.text) {}

  std::string text;
};

using Pieces = std::initializer_list<Piece>;

// Replaces each `$` with the next piece.
std::string fill(std::string_view pattern, Pieces pieces);

// Anything in scope that can be read: a local, a member, an array's elements, or a cell that this iteration owns.
struct Variable {
  std::string pattern;  // each `#` stands for an index below the next of `sizes`
  Type type = Type::I32;
  double bound = bound_of(type);
  std::vector<int> sizes = {};
  std::string guard = {};      // it may be touched only if this holds
  std::string aggregate = {};  // if set, the type of a whole object, which can only be copied
  bool writable = false;
  bool uniform = false;  // likely to be the same in all lanes
  bool is_cell = false;
  char axis = 0;  // if set, this and the next `slack` numbers are indices of that axis
  int slack = 0;
  bool parallel = false;  // the index of a region

  bool is_plain() const { return sizes.empty() && guard.empty() && aggregate.empty(); }
};

inline bool is_assignable(const Variable& variable) { return variable.writable && variable.aggregate.empty(); }

// A tensor that nothing is writing, at least where its `fixed` indices point.
struct Readable {
  std::size_t tensor;
  std::vector<std::string> fixed;  // empty for an axis that may have any index
};

// A small struct, which the calling convention packs into registers in its own way.
struct SmallStruct {
  const char* name;
  std::vector<std::pair<const char*, Type>> members;
};

const std::vector<SmallStruct>& small_structs();

// An lvalue, and the condition under which it exists.
struct Place {
  std::string text;
  Type type;
  double bound;
  std::string guard;
};

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : seed_(seed), random_(seed) {}

  Kernel kernel();

 protected:
  using Filter = std::function<bool(const Variable&)>;
  using Action = std::function<void()>;

  struct Choice {
    int weight;
    Action action;
  };

  // What a block adds is forgotten at its end.
  struct Scope {
    std::vector<Variable> variables;
    std::vector<Readable> readables;
    std::optional<Type> result;
    bool can_return = false;
    bool can_break = false;
    bool can_continue = false;
    bool in_helper = false;  // where there are no tensors
    bool uniform_only = false;
    int depth = 0;
    int trips = 1;  // of the enclosing short loops, together
  };

  // expressions.cpp
  Type any_type();
  Type integer_type();
  Value value(Type type, int depth);
  Value leaf(Type type, int depth, bool may_be_literal = true);
  Value literal(Type type);
  Value cast(const Value& from, Type to);
  Value limited(const Value& from, int bound = stored_float);
  Value arithmetic(const Value& left, const Value& right);
  Value integer_operation(Type type, int depth);
  Value division(Type type, int depth);
  Value float_operation(Type type, int depth);
  std::string condition(int depth);
  std::string index_test();
  std::string below(int count, int depth);

  // loads.cpp
  std::optional<Variable> find(const Filter& filter);
  std::string index_below(int size, int depth);
  Place place_of(const Variable& variable, int depth);
  Value read(const Place& place);
  std::size_t add_tensor(Type type, const std::string& axes, Tensor::Role role);
  std::string extent(char axis);
  std::string permutation(char axis);
  std::string axes_in_scope() const;
  std::string free_axes() const;
  std::string offset();
  std::string subscript(char axis, int depth, std::string& guard);
  Readable any_readable(Type type);
  Place element(Type type, int depth);

  // statements.cpp
  std::string fresh(const char* stem);
  void line(std::string_view pattern, Pieces pieces = {});
  void choose(std::initializer_list<Choice> choices);
  void nested(const Action& body);
  void block();
  void statement();
  void declare(const Value& initial, bool writable);
  void declare_array();
  void declare_record();
  void declare_pointers();
  void assign(const Filter& filter);
  void exchange();
  void copy_whole();
  void branch();
  void select();
  void jump();
  std::string checksum(std::size_t first_variable);

  // loops.cpp
  void open_axis_loop(Variable& counter, bool from_start);
  void loop();
  void plain_loop();

  // helpers.cpp
  void define_helper(const std::string& head, const std::vector<Variable>& parameters, std::optional<Type> result,
                     const Action& body);
  void call_helper();
  std::string struct_value(const SmallStruct& kind);
  void call_struct_helper();

  // regions.cpp
  Variable overlapping_input(std::size_t output, const std::string& subscripts, bool may_be_shifted);
  std::string open_index(char axis, bool innermost, std::vector<Variable>& indices);
  void region_body(const std::vector<Variable>& indices, std::optional<Type> result);
  Variable own_cell(Type type, std::vector<Readable>& written, std::size_t outer_variables);
  void parallel_for();
  void reduction();
  void atomic();
  std::string operand(Type type, std::vector<Variable> indices);
  void contraction();
  void over_rows_and_columns(const std::function<void(const std::vector<Variable>&)>& body);
  void matrix_product();
  void cell_by_cell();
  void control_code();
  void begin_kernel();
  Kernel end_kernel(int most_points);

  std::uint64_t seed_;
  Random random_;
  std::vector<Type> palette_;
  std::vector<Tensor> tensors_;
  std::vector<Readable> inputs_;
  std::string used_axes_;
  std::string helpers_;
  std::string body_;
  Scope scope_;
  int indent_ = 1;
  int names_ = 0;
  int budget_ = 0;  // of statements
  int regions_ = 0;
  int most_trips_ = 1;
  bool allocates_ = false;
};

}  // namespace random_kernels
