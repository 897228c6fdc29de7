// What an artifact records of one kernel.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "edf/element.hpp"

namespace vcc::edf {

// What tells one function from the others that share its path.
struct Identity {
  std::string name;              // for people: "demo::axpy<float>"
  std::vector<std::string> ids;  // each spelling of the front part of KernelName::id
  std::string type;              // the mangled type of a pointer to it
  std::string unit;              // the source file that was parsed to find it

  bool matches(std::string_view id, std::string_view pointer_type) const;
  bool same_function(const Identity& other) const;
};

struct Source {
  std::string path;      // absolute
  std::string relative;  // to the artifact's folder, if that is inside the source tree
  std::string hash;
};

// A specialisation guard: an argument slot that must hold one value.
struct Guard {
  std::size_t slot = 0;
  std::int64_t value = 0;
};

// A *short* number fits an `int`, with room for small offsets.
inline constexpr std::int64_t longest_short = (std::int64_t{1} << 31) - (1 << 20);
constexpr bool is_short(std::int64_t number) { return number >= -longest_short && number <= longest_short; }

// How one source loop runs.
struct LoopNote {
  std::string location;
  std::string schedule;  // as text, or "" in an artifact of the first release
  unsigned rank = 1;
  std::string reason;  // why the schedule is no faster one
  std::vector<std::string> remarks;
  std::string sentence;  // all that the first release stored
};

struct Variant {
  std::string name;
  std::string symbol;
  std::vector<Guard> guards;
  bool disjoint = false;  // needs every writable tensor to overlap no other argument
  std::vector<LoopNote> loops;
  std::vector<std::size_t> short_slots = {};  // of the arguments, which must hold short numbers

  bool has_preconditions() const { return !guards.empty() || disjoint || !short_slots.empty(); }
};

// Code for one instruction set. The first variant whose preconditions hold is the default, and the last has none.
struct Image {
  std::string target;
  std::string level;
  std::string code;
  std::vector<Variant> variants;
};

// `factor` times the magnitudes of some argument slots.
struct WorkTerm {
  double factor = 0;
  std::vector<std::size_t> slots;
};

// One number in a cell or in a plain value.
struct Field {
  std::int64_t offset = 0;
  Element element = Element::Bool;
  bool is_tag = false;  // only some values are valid, as of an enum
};

// A plain type. Its padding, bit-fields and unions are in no field.
struct Record {
  std::string name;
  std::vector<Field> fields;
  std::string layout = {};  // its members by name, as JSON text
};

struct Entry {
  Identity identity;
  std::string location;
  std::string signature;
  std::vector<std::string> parameter_names;
  std::vector<Record> records;  // one for each element of the signature that is no number, in its order
  std::vector<Source> sources;
  bool fast_math = false;
  bool checked = false;                       // its code takes the hooks of check_abi.hpp
  std::optional<std::vector<WorkTerm>> work;  // their sum bounds a launch's operations; empty if nothing does
  // The first slots of the tensors whose data decides addresses, loop counts or divisors. Empty if that is not known.
  std::optional<std::vector<std::size_t>> controlling;
  // Whether its atomics let the order of iterations show in its results. Empty if that is not known.
  std::optional<bool> depends_on_order;
  std::vector<std::string> formats;  // of printf. If there are any, its code takes the buffer of print_abi.hpp.
  std::string bitcode;
  std::vector<Image> images;
};

// Why a kernel has no entry.
struct Refusal {
  Identity identity;
  std::string reason;
};

}  // namespace vcc::edf
