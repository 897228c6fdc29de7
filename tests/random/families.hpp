// The families of shapes. A shape is written out from a pattern, and the general grammar supplies its conditions and
// its arithmetic. Each shape has a block to itself, so its locals can have fixed names.
#pragma once

#include "generator.hpp"

namespace random_kernels {

// A tensor as a shape sees it.
struct Cells {
  std::size_t tensor;
  std::string opening;  // the name and the parenthesis, and the row's index if the shape has rows
  Type type;
  double bound;
  int flat_fields = 0;  // if set, records of this many cells lie along one axis

  Value operator()(const Piece& subscripts) const { return {opening + subscripts.text + ')', type, bound}; }
  Value field(const Piece& record, const Piece& number) const;
};

class FamilyGenerator : protected Generator {
 public:
  using Generator::Generator;

  Kernel kernel_of(Family family);

 protected:
  using Role = Tensor::Role;

  // families.cpp
  Type cell_type();
  Type index_type();
  char derived_axis(DerivedAxis axis);
  char fixed_axis(int size);
  char table_axis(int fraction);
  Cells cells(Type type, const std::string& axes, Role role);
  Cells input(Type type, const std::string& axes = "I") { return cells(type, axes, Role::Input); }
  Cells output(Type type, const std::string& axes = "I") { return cells(type, axes, Role::Output); }
  Cells index_cells(Type type, const std::string& axes, Role role, char target);
  Cells record_cells(Type type, char axis, int fields, Role role, int unused_at_end = 0);
  Cells overlapping(const Cells& written, bool may_be_shifted);
  int field_count();
  std::vector<int> some_fields(int fields);
  Value named(const Value& initial);
  Value combined(const std::vector<Value>& values, Type type);
  void store(const Value& cell, const Value& stored);
  void accumulate(const Value& total, const Value& term);
  std::string test_of(const Value& tested);
  std::string lane_test();
  void braces(const std::string& head, const Action& body, const std::string& tail = "");
  void for_each_index(const Action& body, int channel_count = 0);

  std::vector<DerivedAxis> derived_axes_;

 private:
  struct SmallValue;
  struct AppendPlan;

  // small_values.cpp
  SmallValue define_small_value();
  void define_operations(const SmallValue& kind);
  void define_load(const SmallValue& kind);
  void change_small_values(const SmallValue& kind);
  void small_values();

  // records.cpp
  void moved_fields();
  void packed_fields();
  void channels_alike();
  void records();

  // indices.cpp
  void divided_loads();
  void divided_stores();
  void periodic_accesses();
  void indices();

  // gathers.cpp
  std::string gathered_index(char axis, std::string& guard);
  void gather();
  void scatter();
  void small_table();
  void gathers();

  // walks.cpp
  void maybe_leave(const Value& tested, std::initializer_list<const char*> jumps);
  void walk_range(const Value& key, const Value& total);
  void walk_list(const Value& key, const Value& total);
  void search(const Value& key, const Value& total);
  void descend(const Value& key, const Value& total);
  void walk_depth_first(const Value& key, const Value& total);
  void walks();

  // appends.cpp
  AppendPlan plan_appends();
  void append_loop(const AppendPlan& plan, const std::string& trips, const Value& item);
  void append_to_locals();
  void append_to_tensors(bool in_region);
  void append_atomically();
  void running_sums();
  void scanned();
  void appends();

  // updates.cpp
  void conditional_update();
  void power();
  void updates();

  Type index_ = Type::I64;  // of `i`, the index of the axis I
  bool has_rows_ = false;   // the shape is repeated for each `row` of the axis K, which its tensors then have too
};

}  // namespace random_kernels
