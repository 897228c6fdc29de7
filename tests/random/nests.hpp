// The families of large loop nests. A kernel is one nest, in one of the many ways that people spell it, and now and
// then with a small change that forbids the transformation which the nest invites. Limits on the cells keep every sum
// exact.
#pragma once

#include "families.hpp"

namespace random_kernels {

class NestGenerator : FamilyGenerator {
 public:
  using FamilyGenerator::FamilyGenerator;

  Kernel nest_of(Family family);

 private:
  // An index, and how many values it takes.
  struct Count {
    std::string index;
    std::string count;
  };

  // A loop around the terms of a sum.
  struct Loop {
    std::string counter;
    std::string begin;
    std::string end;
    std::string local = {};      // a declaration that opens the body
    std::string condition = {};  // on the rest of the body
    int unrolled = 0;            // if set, the body is written out this many times
  };

  struct Terms {
    std::vector<Loop> loops;
    std::string term;
  };

  // The type of a factor's cells, and their limit, or 0 for the type's whole range.
  struct Factor {
    Type type;
    int limit;
  };

  // What a read outside an image gives. With `None` there is no such read, and with `Skipped` its term is left out.
  enum class Border { None, Skipped, Zero, Clamped, Mirrored, Wrapped };

  struct Matrices;
  struct Product;
  struct Image;
  struct Pipeline;

  // nests.cpp
  std::string one_of(Pieces choices) { return random_.pick(choices).text; }
  char chosen_axis(int least, int most);
  char same_size(char axis, int copy = 1);
  Cells bounded(Type type, const std::string& axes, Role role, int limit);
  void parallel(const std::vector<Count>& counts, const Action& body);
  void parallel_nest(const std::vector<Count>& counts, const Action& body);
  void guarded(const std::string& condition, const Action& body, const char* jump = nullptr);
  void plain_loops(const std::vector<Loop>& loops, const Action& body, std::size_t depth = 0);
  void reductions(const Terms& terms, const std::string& opening, std::size_t depth = 0);
  void add_terms(const std::string& total, const char* operation, const Terms& terms);

  // products.cpp
  std::pair<Factor, Factor> choose_factors();
  Cells factor_cells(const Factor& factor, const std::string& axes);
  std::string widened(const Value& cell);
  Matrices choose_matrices();
  std::string matrix_factor(const Matrices& shape, const Factor& factor, const std::string& index, Loop& loop);
  Loop steps_of(const Matrices& shape);
  std::string domain_test(const Matrices& shape);
  Product plan_matrix_product(const Matrices& shape);
  void near_miss(const Product& product);
  void sum_and_store(Product product);
  void multiply_matrices();
  void convolve();
  void update_trailing_block();
  void products();

  // nested_loops.cpp
  void add_rows();
  void nested_triangle();
  void nested_loops();

  // pipelines.cpp
  Image new_image(Pipeline& pipeline, const std::string& axes, bool is_last);
  std::string read_at(Pipeline& pipeline, const Image& image, const std::vector<std::string>& at, Border border);
  int filter(Pipeline& pipeline, const Image& from, const std::vector<std::string>& centre, int reach, Border border);
  void stage(Pipeline& pipeline, bool is_last);
  void pipelines();

  // columns.cpp
  void row_pass(const Cells& matrix, const Cells& factors, const Cells& weights, const std::string& axes);
  void column_sum(const Cells& matrix, const Cells& sums, const std::string& weight, const std::string& axes);
  void columns();

  // plain_loops.cpp
  std::string blend(const std::string& a, const std::string& b);
  void count_up_or_down(const std::string& name, const std::string& begin, const std::string& end, const Action& body);
  std::string flat_cell(const Cells& tensor, const std::string& subscript) const;
  std::string flat_subscript(bool has_rows);
  std::string nearby(const std::string& subscript, bool has_rows);
  void flat_accesses();
  void grid_accesses(const std::string& axes);
  void carry(const std::string& name, const Value& cell, const Value& own);
  void carried_values(const std::string& axes);
  void shared_sums(const std::string& axes);
  void scratch_array(const std::string& axes);
  void directed_loop(const std::string& axes);
  void ordinary_loops();

  bool through_pointers_ = false;
  Type sum_ = Type::F32;  // of the nest's arithmetic
  int most_points_ = 0;
};

// The axes of a product of matrices, whose indices are `i`, `j`, `k` and `b`.
struct NestGenerator::Matrices {
  char rows = 0;
  char columns = 0;
  char steps = 0;
  std::string batch = {};  // its axis, if there is one
  bool is_square = false;  // the first three have one size
  bool is_plain = false;   // there are no conditions, and the loop's bounds are the same for every cell
};

// The body of a parallel loop that computes one sum of products.
struct NestGenerator::Product {
  std::vector<Terms> parts;  // one after the other
  std::string axes;          // of the result
  std::string cell;          // the subscripts of the result
  std::string bias_axis;
  std::string bias_index;
  std::string mirror = {};  // if set, the subscripts of another cell that this iteration owns
};

}  // namespace random_kernels
