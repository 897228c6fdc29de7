// A kernel's parameters and result as trees, which values from C are matched against.
#pragma once

#include <optional>

#include "c_api/cells.hpp"

namespace vcc::c_api {

struct Type {
  enum Kind { Nothing, Number, Struct, List, Cells };

  Kind kind = Nothing;
  Cell cell = {};
  std::size_t slot = 0;
  std::vector<Type> items = {};
  bool fills_slot = false;  // an integer is extended to 64 bits, unless it is an enum

  // Of Cells.
  std::size_t tensor = 0;  // its place in the SlotRow
  bool is_plain = true;    // each term of its mapping is an axis
  bool may_be_null = false;
  std::optional<Cell> item = {};  // if a cell is an array of numbers
};

struct Parameter {
  std::string name;
  std::string spelling;
  Type type;
};

struct Prototype {
  explicit Prototype(const edf::Entry& entry);

  edf::Signature signature;
  std::vector<Parameter> parameters;  // those that take an argument
  Type result;
  std::string records;  // as vcc_kernel_records gives them
};

}  // namespace vcc::c_api
