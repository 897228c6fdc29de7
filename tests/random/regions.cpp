// Parallel loops, reductions and atomics, and the kernel around them. An iteration writes only its own locals and
// cells that no other iteration has, or else updates a table in a way whose order does not matter.
#include <algorithm>

#include "generator.hpp"
#include "support/text.hpp"

namespace random_kernels {
namespace {

std::string declaration(const Tensor& tensor) {
  std::vector<std::string> axes;
  for (const char axis : tensor.axes) axes.emplace_back(1, axis);
  return fill("View<$$, m<$>> $",
              {tensor.role == Tensor::Role::Output ? "" : "const ", tensor.type, vcc::join(axes, ", "), tensor.name});
}

}  // namespace

// Adds an index to `indices`, and returns how many values it takes.
std::string Generator::open_index(char axis, bool innermost, std::vector<Variable>& indices) {
  Variable& index = indices.emplace_back(
      Variable{.pattern = fresh("j"), .type = Type::I64, .bound = largest_extent, .uniform = !innermost, .axis = axis});
  index.parallel = true;
  std::string size = extent(axis);
  const int kind = random_.between(0, 99);
  if (kind < 72) return size;
  if (kind < 86) return fill("$ - $", {size, index.slack = random_.between(1, 2)});
  if (kind < 91) return fill("std::min<i64>($, $)", {size, random_.pick({1, 4, 16, 37})});
  return fill("std::min<i64>($, $ - 1)", {size, below(64, 0)});
}

// A cell of a new input, which some trials lay over that output.
Variable Generator::overlapping_input(std::size_t output, const std::string& subscripts, bool may_be_shifted) {
  const Tensor written = tensors_[output];
  Tensor& input = tensors_[add_tensor(written.type, written.axes, Tensor::Role::Input)];
  input.overlaps = output;
  input.limit = written.limit;
  input.may_be_shifted = may_be_shifted;
  return {.pattern = fill("$($)", {input.name, subscripts}), .type = input.type, .is_cell = true};
}

// A cell of a new output, placed by a one-to-one function of all the enclosing regions' indices.
Variable Generator::own_cell(Type type, std::vector<Readable>& written, std::size_t outer_variables) {
  Variable cell{.pattern = {}, .type = type, .writable = true, .is_cell = true};
  std::string axes;
  std::vector<std::string> subscripts, fixed;
  for (std::size_t position = 0; position < scope_.variables.size(); ++position) {
    const Variable& index = scope_.variables[position];
    if (!index.parallel) continue;
    const bool is_outer = position < outer_variables;
    const std::string size = extent(index.axis);
    std::string text = index.slack == 0 ? index.pattern : index.pattern + " + 1";
    const int kind = is_outer ? 0 : random_.between(0, 99);
    if (kind >= 92) {
      text = fill("$($)", {permutation(index.axis), text});
    } else if (kind >= 85) {
      text = fill("$ - 1 - ($)", {size, text});
    } else if (kind >= 77 && cell.guard.empty()) {
      text = fill("$ * $ + $", {random_.between(1, 3), index.pattern, random_.between(0, 2)});
      cell.guard = fill("$ < $", {text, size});
    } else if (kind >= 65) {
      text = fill("i32($)", {text});
    }
    axes += index.axis;
    subscripts.push_back(text);
    fixed.push_back(is_outer ? text : "");
  }
  if (random_.chance(10)) {
    std::ranges::reverse(axes);
    std::ranges::reverse(subscripts);
    std::ranges::reverse(fixed);
  }
  const std::size_t tensor = add_tensor(type, axes, Tensor::Role::Output);
  written.push_back({tensor, fixed});
  cell.pattern = fill("$($)", {tensors_[tensor].name, vcc::join(subscripts, ", ")});
  return cell;
}

// The statements of a region's lambda. Afterwards, what it wrote may be read.
void Generator::region_body(const std::vector<Variable>& indices, std::optional<Type> result) {
  ++regions_;
  std::vector<Readable> written;
  nested([&] {
    for (Variable& outer : scope_.variables) outer.writable = false;
    const std::size_t first = scope_.variables.size();
    scope_.variables.insert(scope_.variables.end(), indices.begin(), indices.end());
    scope_.result = result;
    scope_.can_return = true;
    scope_.can_break = scope_.can_continue = false;
    if (random_.chance(result ? 15 : 75) && tensors_.size() < 12) {
      const Variable cell = own_cell(any_type(), written, first);
      scope_.variables.push_back(cell);
      // An update in place: each iteration reads only the cell that it also writes.
      if (random_.chance(30)) {
        const std::size_t open = cell.pattern.find('(');
        const std::string subscripts = cell.pattern.substr(open + 1, cell.pattern.size() - open - 2);
        scope_.variables.push_back(overlapping_input(written.back().tensor, subscripts, false));
        scope_.variables.back().guard = cell.guard;
      }
    }
    if (budget_ > 1) {
      for (int count = random_.between(1, 3); count > 0; --count) {
        scope_.uniform_only = random_.chance(35);
        declare(value(any_type(), 1), true);
      }
      scope_.uniform_only = false;
    }
    if (budget_ > 1 && random_.chance(30)) random_.chance(60) ? declare_array() : declare_record();
    for (int count = axes_in_scope().size() == indices.size() ? 8 : 2; count > 0 && budget_ > 0; --count) statement();

    const bool has_locals = !scope_.variables.back().is_cell && !scope_.variables.back().parallel;
    const Value summary = has_locals ? Value{checksum(first), Type::U64, bound_of(Type::U64)} : value(any_type(), 3);
    if (result) return line("return $;", {limited(cast(summary, *result))});
    const Variable cell = own_cell(has_locals ? random_.pick({Type::U32, Type::I64}) : summary.type, written, first);
    line("$$ = $;",
         {cell.guard.empty() ? "" : "if (" + cell.guard + ") ", cell.pattern, limited(cast(summary, cell.type))});
  });
  scope_.readables.insert(scope_.readables.end(), written.begin(), written.end());
}

void Generator::parallel_for() {
  const std::string free = free_axes();
  const std::size_t rank = std::min(free.size(), random_.pick<std::size_t>({1, 1, 1, 1, 2, 2, 2, 3}));
  const std::string axes = free.substr(random_.chance(50) ? 0 : free.size() - rank, rank);
  std::vector<Variable> indices;
  std::string counts;
  std::vector<std::string> parameters;
  for (const char axis : axes) {
    counts += open_index(axis, axis == axes.back(), indices) + ", ";
    if (random_.chance(20)) indices.back().type = random_.chance(60) ? Type::I32 : Type{random_.between(3, 8)};
    parameters.push_back(fill("$ $", {indices.back().type, indices.back().pattern}));
  }
  line("vcc::parallel_for($[$]($) {", {counts, random_.pick({"&", "&", "&", "="}), vcc::join(parameters, ", ")});
  region_body(indices, std::nullopt);
  line("});");
}

// Every operation here is exactly associative and commutative.
void Generator::reduction() {
  std::vector<Variable> indices;
  const std::string count = open_index(random_.pick(free_axes()), true, indices);
  Type type = any_type();
  if (type == Type::Bool) type = Type::I32;
  const std::string term = fresh("term"), total = fresh("total");
  line("const auto $ = [&](i64 $) -> $ {", {term, indices[0].pattern, type});
  region_body(indices, type);
  line("};");

  const double unbounded = is_float(type) ? 2 * exact_float : bound_of(type);
  const auto custom = [&](const std::string& identity, const std::string& combined, const std::string& item) {
    line("const auto $ = vcc::reduce($, $, [](auto a, auto b) { return $; }, [&](i64 i) { return $; });",
         {total, count, identity, combined, item});
  };
  const std::string top = fill("std::numeric_limits<$>::max()", {type});
  choose({
      {8,
       [&] {
         const double bound = is_float(type) ? stored_float * largest_extent : unbounded;
         declare({fill("$(vcc::reduce_sum($, $))", {type, count, term}), type, bound}, true);
       }},
      {5,
       [&] {
         declare({fill("vcc::reduce_$($, $)", {random_.pick({"min", "max"}), count, term}), type, unbounded}, true);
       }},
      {2,
       [&] {
         custom("u64(0)", "a ^ b", fill("u64(i64($(i)))", {term}));
         declare({total, Type::U64, bound_of(Type::U64)}, true);
       }},
      {3,
       [&] {
         custom(fill("std::tuple<$, i64>($, $)", {type, top, largest_extent}), "b < a ? b : a",
                fill("std::tuple<$, i64>($(i), i)", {type, term}));
         declare({fill("std::get<0>($)", {total}), type, unbounded}, true);
         declare({fill("std::get<1>($)", {total}), Type::I64, largest_extent}, false);
       }},
      {2,
       [&] {
         custom(fill("Range<$>{$, 0}", {type, top}),
                fill("Range<$>{std::min(a.low, b.low), std::max(a.high, b.high)}", {type}),
                fill("[](auto v) { return Range<$>{v, v}; }($(i))", {type, term}));
         for (const char* member : {".low", ".high"}) declare({total + member, type, unbounded}, true);
       }},
  });
}

// Each has a table of its own, which nothing else reads.
void Generator::atomic() {
  const auto table_cell = [&](Type type) {
    const bool large = random_.chance(55);
    const std::string table = tensors_[add_tensor(type, large ? "B" : "C", Tensor::Role::Output)].name;
    if (large) return fill("$($)", {table, cast(value(integer_type(), 1), Type::U8)});
    return fill("$($)", {table, random_.chance(40) ? "1" : below(channels, 0)});
  };
  Type type = any_type();
  if (type == Type::Bool) type = Type::I32;
  const char* update = random_.pick({"add", "add", "min", "max"});
  const auto own = find([](const Variable& each) {
    return each.is_cell && each.writable && each.guard.empty() && each.type != Type::Bool && !is_float(each.type);
  });
  if (own && random_.chance(35)) {
    const std::string old = fill("vcc::atomic_$($, $)", {update, own->pattern, value(own->type, 1)});
    declare({old, own->type, own->bound}, true);
  } else if (random_.chance(20)) {
    // Whoever draws which ticket, the same ones are drawn.
    const std::string sum = tensors_[add_tensor(Type::I64, "C", Tensor::Role::Output)].name;
    line("vcc::atomic_add($(0), vcc::atomic_add($, 1));", {sum, table_cell(integer_type())});
  } else {
    line("vcc::atomic_$($, $);", {update, table_cell(type), limited(value(type, 1), 8)});
  }
}

// An element of a new input that has just these indices, in either order.
std::string Generator::operand(Type type, std::vector<Variable> indices) {
  if (random_.chance(25)) std::ranges::reverse(indices);
  std::string axes;
  std::vector<std::string> subscripts;
  for (const Variable& index : indices) {
    axes += index.axis;
    subscripts.push_back(index.pattern);
  }
  return fill("$($)", {tensors_[add_tensor(type, axes, Tensor::Role::Input)].name, vcc::join(subscripts, ", ")});
}

// The inner loop of a matrix product, or of one of its relatives.
void Generator::contraction() {
  const Variable inner{.pattern = fresh("k"), .axis = random_.pick(free_axes())};
  std::vector<Variable> outer;
  std::ranges::copy_if(scope_.variables, std::back_inserter(outer), [](const Variable& each) { return each.axis; });
  const Type stored = random_.pick({Type::F32, Type::F32, Type::F32, Type::F64, Type::I8, Type::U16, Type::U64});
  const Type type = is_float(stored) || stored == Type::U64 ? stored : stored == Type::I8 ? Type::I32 : Type::U32;
  std::vector<Variable> left_indices{inner}, right_indices{inner};
  if (!outer.empty()) left_indices.insert(left_indices.begin(), outer.front());
  if (outer.size() > 1) right_indices.push_back(outer.back());
  const std::string left = fill("$($)", {type, operand(stored, left_indices)});
  const std::string right = fill("$($)", {type, operand(stored, right_indices)});

  const std::string sum = fresh("sum"), k = inner.pattern;
  std::string count = extent(inner.axis);
  if (!outer.empty() && random_.chance(15))
    count = fill("std::min<i64>($, $ + 1)", {count, random_.pick(outer).pattern});
  const auto accumulate = [&](const std::string& step) {
    line("$ $ = $;", {type, sum, random_.between(0, 2)});
    line("for (i64 $ = 0; $ < $; ++$) $;", {k, k, count, k, step});
  };
  choose({
      {6, [&] { accumulate(fill("$ += $ * $", {sum, left, right})); }},
      {1, [&] { accumulate(fill("$ = std::max($, $ + $)", {sum, sum, left, right})); }},
      {1, [&] { accumulate(fill("$ = $ * $ - $", {sum, left, right, sum})); }},
      {1, [&] { accumulate(fill("if ($ > 3) $ += $", {left, sum, right})); }},
      {3,
       [&] {
         line("const $ $ = vcc::reduce_sum($, [&](i64 $) { return $ * $; });", {type, sum, count, k, left, right});
       }},
  });
  const double bound = is_float(type) ? largest_extent * (largest_input * largest_input + 1) : bound_of(type);
  scope_.variables.push_back({.pattern = sum, .type = type, .bound = bound});
}

// A loop over I and J, as one region or as two. The outer of two may first read a cell, which the inner may overwrite.
void Generator::over_rows_and_columns(const std::function<void(const std::vector<Variable>&)>& body) {
  std::vector<Variable> indices;
  const std::string rows = open_index('I', false, indices), columns = open_index('J', true, indices);
  const std::string i = indices[0].pattern, j = indices[1].pattern;
  const bool is_one_region = random_.chance(60);
  nested([&] {
    scope_.variables.insert(scope_.variables.end(), indices.begin(), indices.end());
    if (is_one_region) {
      line("vcc::parallel_for($, $, [&](i64 $, i64 $) {", {rows, columns, i, j});
      return body(indices);
    }
    line("vcc::parallel_for($, [&](i64 $) {", {rows, i});
    const bool overwrites = random_.chance(30);
    const std::string first = fresh("first");
    const std::string cells = overwrites ? tensors_[add_tensor(Type::U32, "I", Tensor::Role::Output)].name : "";
    if (overwrites) line("const u32 $ = $($);", {first, cells, i});
    if (random_.chance(50)) declare({operand(Type::I16, {indices[0]}), Type::I16, bound_of(Type::I16)}, false);
    line("vcc::parallel_for($, [&](i64 $) {", {columns, j});
    if (overwrites) {
      line("$($, $) = $;", {tensors_[add_tensor(Type::U32, "IJ", Tensor::Role::Output)].name, i, j, first});
      line("if ($ == 0) $($) = $ + 1;", {j, cells, i, first});
    }
    body(indices);
    line("});");
  });
  line("});");
}

// A nest plain enough to be tiled and packed.
void Generator::matrix_product() {
  over_rows_and_columns([&](const std::vector<Variable>&) {
    for (int count = random_.pick({1, 1, 2}); count > 0; --count) {
      contraction();
      const Variable sum = scope_.variables.back();
      std::vector<Readable> written;
      const Variable cell = own_cell(sum.type, written, 0);
      Value result{sum.pattern, sum.type, sum.bound};
      if (random_.chance(40)) result = arithmetic(result, value(sum.type, 1));
      line("if ($) $ = $;", {cell.guard.empty() ? "true" : cell.guard, cell.pattern, result});
    }
  });
}

// A nest plain enough for its rows to run together, as a transpose or as a stencil.
void Generator::cell_by_cell() {
  over_rows_and_columns([&](const std::vector<Variable>& indices) {
    const std::string i = indices[0].pattern, j = indices[1].pattern;
    const Type type = any_type();
    if (random_.chance(65)) {
      const std::string turned = operand(type, {indices[1], indices[0]});
      declare({turned, type, is_float(type) ? largest_input : bound_of(type)}, false);
    } else {
      const Type total = is_float(type) ? type : Type::U32;
      const std::string sum = fresh("sum"), input = tensors_[add_tensor(type, "IJ", Tensor::Role::Input)].name;
      const int height = random_.between(1, 3), width = random_.between(0, 2);
      line("$ $ = 0;", {total, sum});
      line("for (i32 down = -$; down <= $; ++down) for (i32 right = -$; right <= $; ++right)",
           {height, height, width, width});
      line("  if (const i64 r = $ + down, c = $ + right; r >= 0 && r < $ && c >= 0 && c < $)",
           {i, j, extent('I'), extent('J')});
      line("    $ += $($(r, c)) * $(down + 4);", {sum, total, input, total});
      scope_.variables.push_back(
          {.pattern = sum, .type = total, .bound = is_float(total) ? 7 * 35 * largest_input : bound_of(total)});
    }
    const Variable last = scope_.variables.back();
    std::vector<Readable> written;
    const Variable cell = own_cell(last.type, written, 0);
    Value result{last.pattern, last.type, last.bound};
    if (last.type != Type::Bool && random_.chance(50)) result = arithmetic(result, value(last.type, 1));
    line("if ($) $ = $;", {cell.guard.empty() ? "true" : cell.guard, cell.pattern, result});
  });
}

void Generator::control_code() {
  budget_ = random_.pick({0, 1, 3, 6, 9, 12, 12, 16, 22});
  for (int count = random_.pick({1, 1, 1, 2}); count > 0; --count) {
    if (random_.chance(15)) declare_array();
    if (random_.chance(25)) declare(value(any_type(), 1), true);
    choose({
        {15, [&] { parallel_for(); }},
        {4, [&] { reduction(); }},
        {1,
         [&] {
           const std::string step = fresh("t");
           line("for (i32 $ = 0; $ < 2; ++$) {", {step, step, step});
           nested([&] {
             scope_.variables.push_back({.pattern = step, .bound = 2, .uniform = true});
             parallel_for();
           });
           line("}");
         }},
    });
    budget_ = std::max(budget_, 2);
  }
}

void Generator::begin_kernel() {
  for (int count = random_.between(1, 4); count > 0; --count)
    palette_.push_back(random_.chance(30) ? random_.pick({Type::I32, Type::F32}) : Type{random_.between(0, 10)});
  for (const auto& [name, type] : {std::pair{"p", Type::I32}, {"q", Type::I64}, {"x", Type::F32}})
    scope_.variables.push_back({.pattern = name, .type = type, .bound = largest_input, .uniform = true});
}

Kernel Generator::kernel() {
  begin_kernel();
  int most_points = 200'000;
  choose({
      {10, [&] { cell_by_cell(); }},
      {10, [&] { matrix_product(); }},
      {25,
       [&] {
         regions_ = most_regions;
         for (int count = random_.between(1, 3); count > 0; --count) plain_loop();
         most_points = std::max(1500, 8'000 / most_trips_);
       }},
      {55,
       [&] {
         control_code();
         most_points = std::max(1500, 24'000 / most_trips_);
       }},
  });
  line("return $;", {checksum(3)});
  return end_kernel(most_points);
}

Kernel Generator::end_kernel(int most_points) {
  std::string extents;
  for (const char axis : used_axes_) {
    const auto has_axis = [&](const Tensor& each) { return each.axes.find(axis) != std::string::npos; };
    if (std::ranges::none_of(tensors_, has_axis)) add_tensor(Type::U8, {axis}, Tensor::Role::Input);
    extents += fill("  const i64 $ = $.extent($);\n",
                    {extent(axis), std::ranges::find_if(tensors_, has_axis)->name, std::string(1, axis)});
  }
  std::string parameters = "i32 p, i64 q, f32 x";
  for (const Tensor& tensor : tensors_) parameters += ",\n    " + declaration(tensor);
  if (allocates_) parameters += ", vcc::Context& ctx";
  const std::string source = fill("namespace generated::seed_$ {\n\n$[[device]] u64 kernel($) {\n$$}\n\n}\n",
                                  {std::to_string(seed_), helpers_, parameters, extents, body_});
  return {seed_, source, tensors_, most_points};
}

}  // namespace random_kernels
