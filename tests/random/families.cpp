// What the families share: their tensors, the loop around a shape, and the kernel around the shapes.
#include "families.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace random_kernels {
namespace {

constexpr std::string_view free_letters = "DEFGHLMNOPQRSTUVWXYZ";

}  // namespace

Value Cells::field(const Piece& record, const Piece& number) const {
  return (*this)(flat_fields == 0 ? fill("$, $", {record, number})
                                  : fill("($) * $ + $", {record, flat_fields, number}));
}

Type FamilyGenerator::cell_type() {
  const Type type = any_type();
  return type == Type::Bool ? Type::U8 : type;
}

Type FamilyGenerator::index_type() { return random_.pick({Type::I32, Type::U32, Type::I64}); }

char FamilyGenerator::derived_axis(DerivedAxis axis) {
  if (axis.base != 0 && axis.times == axis.over && axis.plus == 0) return axis.base;
  for (const DerivedAxis& known : derived_axes_) {
    axis.name = known.name;
    if (axis == known && axis.most == 0) return axis.name;
  }
  axis.name = free_letters.at(derived_axes_.size());
  derived_axes_.push_back(axis);
  const std::string name{axis.name};
  helpers_ +=
      fill("inline constexpr vcc::Axis<\"$\"$> $;\n", {name, axis.is_fixed() ? fill(", $", {axis.plus}) : "", name});
  return axis.name;
}

char FamilyGenerator::fixed_axis(int size) { return derived_axis({.plus = size}); }

// Never empty. It has at most 16 more indices than that fraction of I.
char FamilyGenerator::table_axis(int fraction) {
  // Its `times` keeps it apart from the fixed axis of a record, since a tensor cannot have one axis twice.
  if (random_.chance(20)) return derived_axis({.times = 0, .plus = random_.between(2, 16)});
  return derived_axis({.base = 'I', .plus = fraction * random_.pick({1, 2, 9}), .over = fraction});
}

// Some inputs have no rows, so that the rows share them.
Cells FamilyGenerator::cells(Type type, const std::string& axes, Role role) {
  const bool has_rows = has_rows_ && (role == Role::Output || (axes.size() < 3 && random_.chance(65)));
  const std::size_t tensor = add_tensor(type, has_rows ? 'K' + axes : axes, role);
  return {tensor, tensors_[tensor].name + (has_rows ? "(row, " : "("), type,
          is_float(type) && role == Role::Input ? largest_input : bound_of(type)};
}

Cells FamilyGenerator::index_cells(Type type, const std::string& axes, Role role, char target) {
  const std::size_t tensor = add_tensor(type, axes, role);
  tensors_[tensor].target = target;
  return {tensor, tensors_[tensor].name + '(', type, bound_of(type)};
}

// A flat tensor lacks the unused fields of its last record, so that to read the whole of that record faults.
Cells FamilyGenerator::record_cells(Type type, char axis, int fields, Role role, int unused_at_end) {
  if (random_.chance(55)) return cells(type, {axis, fixed_axis(fields)}, role);
  Cells flat = cells(type, {derived_axis({.base = axis, .times = fields, .plus = -unused_at_end})}, role);
  flat.flat_fields = fields;
  return flat;
}

// A new input, which some trials lay over that output.
Cells FamilyGenerator::overlapping(const Cells& written, bool may_be_shifted) {
  overlapping_input(written.tensor, "", may_be_shifted);
  Cells twin = written;
  twin.tensor = tensors_.size() - 1;
  twin.opening.replace(0, twin.opening.find('('), tensors_.back().name);
  return twin;
}

int FamilyGenerator::field_count() {
  return random_.chance(70) ? random_.pick({2, 3, 3, 4, 4, 8}) : random_.between(2, 16);
}

// At least one, and none twice.
std::vector<int> FamilyGenerator::some_fields(int fields) {
  std::vector<int> chosen(static_cast<std::size_t>(fields));
  std::iota(chosen.begin(), chosen.end(), 0);
  for (int last = fields - 1; last > 0; --last) std::swap(chosen[last], chosen[random_.between(0, last)]);
  if (random_.chance(45)) chosen.resize(static_cast<std::size_t>(random_.between(1, fields)));
  if (random_.chance(50)) std::ranges::sort(chosen);
  return chosen;
}

Value FamilyGenerator::named(const Value& initial) {
  const std::string name = fresh("v");
  line("const $ $ = $;", {initial.type, name, initial});
  return {name, initial.type, initial.bound};
}

Value FamilyGenerator::combined(const std::vector<Value>& values, Type type) {
  Value result = cast(values.front(), type);
  for (std::size_t next = 1; next < values.size(); ++next) result = arithmetic(result, cast(values[next], type));
  return result;
}

void FamilyGenerator::store(const Value& cell, const Value& stored) {
  line("$ = $;", {cell, limited(cast(stored, cell.type))});
}

// An integer total depends on the order of its terms. A floating-point total is exact for 16,000 terms.
void FamilyGenerator::accumulate(const Value& total, const Value& term) {
  const Value added = limited(cast(term, total.type));
  if (is_float(total.type)) return line("$ += $;", {total, added});
  const Type wrapping = size_of(total.type) == 8 ? Type::U64 : Type::U32;
  line("$ = $($($) * $ + $($));", {total, total.type, wrapping, total, random_.pick({1, 3, 3}), wrapping, added});
}

std::string FamilyGenerator::test_of(const Value& tested) {
  if (!is_float(tested.type) && random_.chance(35)) return fill("($ & $) != 0", {tested, random_.pick({1, 3, 4})});
  return fill("$ $ $", {tested, random_.pick({"<", ">", ">", "!="}), random_.between(1, 7)});
}

std::string FamilyGenerator::lane_test() {
  return random_.chance(70) ? test_of(input(cell_type())("i")) : condition(0);
}

void FamilyGenerator::braces(const std::string& head, const Action& body, const std::string& tail) {
  line("$${", {head, head.empty() ? "" : " "});
  nested(body);
  line("}$", {tail});
}

// Runs `body` for each `i`, or only for some. With a `channel_count`, the loop has `c` as its last index.
void FamilyGenerator::for_each_index(const Action& body, int channel_count) {
  const Action iteration = [&] {
    if (has_rows_)
      scope_.variables.push_back({.pattern = "row", .type = Type::I64, .bound = largest_extent, .axis = 'K'});
    scope_.variables.push_back({.pattern = "i", .type = index_, .bound = largest_extent, .axis = 'I'});
    if (random_.chance(35)) return braces(fill("if ($)", {lane_test()}), body);
    body();
  };
  std::string counts = extent('I'), parameters = fill("$ i", {index_});
  if (!has_rows_ && channel_count == 0 && random_.chance(12))
    return braces(fill("for ($ = 0; i < $; ++i)", {parameters, counts}), iteration);
  if (has_rows_) {
    counts = fill("$, $", {extent('K'), counts});
    parameters = "i64 row, " + parameters;
  }
  if (channel_count != 0) {
    counts += fill(", $", {channel_count});
    parameters += fill(", $ c", {index_});
  }
  braces(fill("vcc::parallel_for($, [&]($)", {counts, parameters}), iteration, ");");
}

Kernel FamilyGenerator::kernel_of(Family family) {
  begin_kernel();
  line("u64 result = 0;");
  for (int count = random_.pick({1, 2, 2}); count > 0; --count) {
    index_ = index_type();
    has_rows_ = random_.chance(20);
    braces("", [&] {
      switch (family) {
        case Family::SmallValues: return small_values();
        case Family::Records: return records();
        case Family::Indices: return indices();
        case Family::Gathers: return gathers();
        case Family::Walks: return walks();
        case Family::Appends: return appends();
        case Family::Updates: return updates();
        default: throw std::logic_error("a loop nest has its own generator");
      }
    });
  }
  line("return result;");
  Kernel kernel = end_kernel(family == Family::Walks ? 1000 : 4000);
  kernel.derived_axes = derived_axes_;
  return kernel;
}

}  // namespace random_kernels
