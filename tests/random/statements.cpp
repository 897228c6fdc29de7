// Locals, assignments and branches.
#include <algorithm>
#include <utility>

#include "generator.hpp"
#include "support/text.hpp"

namespace random_kernels {
namespace {

constexpr int deepest_block = 4;

}  // namespace

std::string Generator::fresh(const char* stem) { return stem + std::to_string(names_++); }

void Generator::line(std::string_view pattern, Pieces pieces) {
  body_ += std::string(static_cast<std::size_t>(2 * indent_), ' ') + fill(pattern, pieces) + '\n';
}

void Generator::choose(std::initializer_list<Choice> choices) {
  int total = 0;
  for (const Choice& choice : choices) total += choice.weight;
  int ticket = random_.between(0, total - 1);
  for (const Choice& choice : choices) {
    ticket -= choice.weight;
    if (ticket < 0) return choice.action();
  }
}

void Generator::nested(const Action& body) {
  const Scope outer = scope_;
  scope_.uniform_only = false;
  ++scope_.depth;
  ++indent_;
  body();
  --indent_;
  scope_ = outer;
}

// Ends with an assignment, which lets what the block computed escape from it.
void Generator::block() {
  for (int count = random_.between(0, 3); count > 0 && budget_ > 0; --count) statement();
  scope_.uniform_only = random_.chance(15);
  assign(is_assignable);
  scope_.uniform_only = false;
}

void Generator::statement() {
  --budget_;
  const bool was_uniform = std::exchange(scope_.uniform_only, random_.chance(22));
  const int compound = scope_.depth < deepest_block && budget_ > 0 ? 1 : 0;
  const int tensors = scope_.in_helper ? 0 : 1;
  const int axes = free_axes().empty() ? 0 : 1;
  const int regions = regions_ < most_regions ? compound * axes : 0;
  const bool can_jump = scope_.can_return || scope_.can_break || scope_.can_continue;
  const bool has_whole =
      find([](const Variable& each) { return each.writable && !each.aggregate.empty(); }).has_value();
  choose({
      {7, [&] { declare(value(any_type(), 2), true); }},
      {3, [&] { declare(value(any_type(), 2), false); }},
      {7, [&] { declare_array(); }},
      {5, [&] { declare_record(); }},
      {4, [&] { declare_pointers(); }},
      {12, [&] { assign(is_assignable); }},
      {6, [&] { assign([](const Variable& each) { return each.writable && each.is_cell; }); }},
      {6, [&] { assign([](const Variable& each) { return is_assignable(each) && !each.sizes.empty(); }); }},
      {8, [&] { exchange(); }},
      {has_whole ? 25 : 0, [&] { copy_whole(); }},
      {16 * compound, [&] { branch(); }},
      {5 * compound, [&] { select(); }},
      {18 * compound, [&] { loop(); }},
      {scope_.can_continue ? 20
       : can_jump          ? 5
                           : 0,
       [&] { jump(); }},
      {4 * compound * tensors, [&] { call_helper(); }},
      {3 * compound * tensors, [&] { call_struct_helper(); }},
      {tensors_.size() < 12 ? 4 * tensors : 0, [&] { atomic(); }},
      {tensors_.size() < 12 ? 2 * axes : 0, [&] { contraction(); }},
      {3 * regions, [&] { parallel_for(); }},
      {5 * regions, [&] { reduction(); }},
  });
  scope_.uniform_only = was_uniform;
}

void Generator::declare(const Value& initial, bool writable) {
  const std::string name = fresh("v");
  const Value kept = limited(initial);
  line("$$ $ = $;", {writable ? "" : "const ", kept.type, name, kept});
  scope_.variables.push_back({.pattern = name,
                              .type = kept.type,
                              .bound = writable ? bound_of(kept.type) : kept.bound,
                              .writable = writable,
                              .uniform = scope_.uniform_only});
}

void Generator::declare_array() {
  const std::string name = fresh("a");
  const Type type = any_type();
  const int size = random_.pick({2, 3, 4, 4, 5, 8, 16, 19});
  Variable cells{
      .pattern = name + "[#]", .type = type, .sizes = {size}, .writable = true, .uniform = scope_.uniform_only};
  const auto list = [&](int count, const std::function<Value()>& item) {
    std::vector<std::string> items(static_cast<std::size_t>(count));
    for (std::string& text : items) text = item().text;
    return vcc::join(items, ", ");
  };
  const auto any_item = [&] { return limited(leaf(type, 0)); };
  choose({
      {2, [&] { line("$ $[$] = {};", {type, name, size}); }},
      {2, [&] { line("$ $[$] = {$};", {type, name, size, list(std::min(size, 3), any_item)}); }},
      {1, [&] { line("$ $[$] = {$};", {type, name, size, list(size, [&] { return literal(type); })}); }},
      {1,
       [&] {
         line("$ $[2][$] = {};", {type, name, size});
         cells.pattern += "[#]";
         cells.sizes = {2, size};
       }},
      {2,
       [&] {
         const std::string counter = fresh("t");
         line("$ $[$];", {type, name, size});
         line("for (i32 $ = 0; $ < $; ++$)", {counter, counter, size, counter});
         nested([&] {
           scope_.variables.push_back({.pattern = counter, .bound = static_cast<double>(size), .uniform = true});
           line("$[$] = $;", {name, counter, limited(value(type, 1))});
         });
       }},
      {2,
       [&] {
         const std::string whole = fill("std::array<$, $>", {type, size}), twin = fresh("a");
         line("$ $ = {$}, $ = $;", {whole, name, list(2, any_item), twin, name});
         for (const std::string& each : {name, twin})
           scope_.variables.push_back({.pattern = each, .aggregate = whole, .writable = true});
         scope_.variables.push_back({.pattern = twin + "[#]", .type = type, .sizes = {size}, .writable = true});
       }},
      {2,
       [&] {
         line("$ $ $[$] = {$};", {random_.pick({"const", "static constexpr"}), type, name, size,
                                  list(size, [&] { return literal(type); })});
         cells.writable = false;
         cells.uniform = true;
       }},
      {3,
       [&] {
         helpers_ += fill("constexpr $ $[$] = {$};\n\n", {type, name, size, list(size, [&] { return literal(type); })});
         cells.writable = false;
         cells.uniform = true;
       }},
  });
  scope_.variables.push_back(cells);
}

void Generator::declare_record() {
  const std::string name = fresh("r");
  const auto source = find([](const Variable& each) { return each.aggregate == "Record"; });
  std::vector<int> sizes;
  if (random_.chance(45)) {
    sizes = {random_.between(2, 3)};
    line("Record $[$] = {};", {name, sizes[0]});
  } else if (source) {
    line("Record $ = $;", {name, place_of(*source, 0).text});
  } else {
    line("Record $ = {$, $, {}, $};", {name, leaf(Type::U8, 0), limited(leaf(Type::F32, 0)), leaf(Type::I64, 0)});
  }
  const std::string whole = sizes.empty() ? name : name + "[#]";
  scope_.variables.push_back({.pattern = whole, .sizes = sizes, .aggregate = "Record", .writable = true});
  for (const auto& [member, type] : {std::pair{".tag", Type::U8}, {".weight", Type::F32}, {".total", Type::I64}})
    scope_.variables.push_back({.pattern = whole + member, .type = type, .sizes = sizes, .writable = true});
  sizes.push_back(3);
  scope_.variables.push_back({.pattern = whole + ".parts[#]", .type = Type::I16, .sizes = sizes, .writable = true});
}

// What they point at is already in scope, and so outlives them.
void Generator::declare_pointers() {
  const bool writable = scope_.in_helper || random_.chance(60);
  const auto is_target = [&](const Variable& each) {
    return each.aggregate.empty() && each.guard.empty() && (each.writable || (!writable && !each.sizes.empty()));
  };
  const auto first = find(is_target);
  if (!first) return declare_array();
  const Type type = first->type;
  const auto local = [&] {
    return "&" + place_of(*find([&](const Variable& each) { return is_target(each) && each.type == type; }), 0).text;
  };
  const auto address = [&] {
    if (writable || random_.chance(40)) return local();
    const Place cell = element(type, 0);
    if (cell.type != type) return local();
    return cell.guard.empty() ? "&" + cell.text : fill("($ ? &$ : $)", {cell.guard, cell.text, local()});
  };

  const std::string name = fresh("p"), pointer = fill("$$*", {writable ? "" : "const ", type});
  if (random_.chance(25)) {
    line("$ $ = $ ? $ : nullptr;", {pointer, name, condition(0), address()});
    scope_.variables.push_back({.pattern = "(*" + name + ")", .type = type, .guard = name, .writable = writable});
    return;
  }
  line("$ $[3] = {$, $, $};", {pointer, name, address(), address(), address()});
  if (random_.chance(40)) line("if ($) $[$] = $;", {condition(0), name, below(3, 0), address()});
  scope_.variables.push_back({.pattern = "(*" + name + "[#])", .type = type, .sizes = {3}, .writable = writable});
}

void Generator::assign(const Filter& filter) {
  auto target = find(filter);
  if (!target) target = find(is_assignable);
  if (!target) return declare(value(any_type(), 1), true);
  const Place place = place_of(*target, 0);
  Value result = value(place.type, random_.between(0, 2));
  if (random_.chance(60)) result = arithmetic({place.text, place.type, place.bound}, result);
  line("$$ = $;", {place.guard.empty() ? "" : "if (" + place.guard + ") ", place.text, limited(result)});
}

// The old value is used after the store, so nothing may read the place again in its stead.
void Generator::exchange() {
  auto first = find([](const Variable& each) { return each.writable && each.is_cell; });
  if (!first || random_.chance(25)) first = find(is_assignable);
  if (!first) return declare(value(any_type(), 1), true);
  const auto is_partner = [&](const Variable& each) {
    return is_assignable(each) && each.type == first->type && each.pattern != first->pattern;
  };
  if (!find(is_partner)) declare(value(first->type, 1), true);
  const Place one = place_of(*first, 0), other = place_of(*find(is_partner), 0);
  std::string test = random_.chance(85) ? condition(0) : "true";
  for (const std::string& guard : {one.guard, other.guard})
    if (!guard.empty()) test = fill("$ && $", {guard, test});
  choose({
      {3, [&] { line("if ($) std::swap($, $);", {test, other.text, one.text}); }},
      {2, [&] { line("if ($) $ = std::exchange($, $);", {test, other.text, one.text, limited(value(one.type, 1))}); }},
      {1,
       [&] {
         line("if ($) { $ &left = $, &right = $; const $ old = left; left = $; right = old; }",
              {test, one.type, one.text, other.text, one.type, limited(value(one.type, 0))});
       }},
  });
}

void Generator::copy_whole() {
  const auto target = find([](const Variable& each) { return each.writable && !each.aggregate.empty(); });
  const auto like_target = [&](bool writable) {
    const auto fits = [&](const Variable& each) {
      return each.aggregate == target->aggregate && (each.writable || !writable);
    };
    return place_of(*find(fits), 0).text;
  };
  const std::string place = place_of(*target, 0).text;
  choose({
      {3, [&] { line("$ = $;", {place, like_target(false)}); }},
      {1, [&] { line("if ($) $ = {};", {condition(0), place}); }},
      {1, [&] { line("$ = $ ? $ : $;", {place, condition(0), like_target(false), like_target(false)}); }},
      {1, [&] { line("std::swap($, $);", {place, like_target(true)}); }},
  });
}

void Generator::branch() {
  const auto arm = [&] {
    block();
    if (scope_.can_continue && random_.chance(20)) line(random_.pick({"break;", "continue;"}));
  };
  line("if ($) {", {condition(random_.between(0, 2))});
  nested(arm);
  if (random_.chance(20)) {
    line("} else if ($) {", {condition(1)});
    nested(arm);
  }
  if (random_.chance(50)) {
    line("} else {");
    nested(arm);
  }
  line("}");
}

void Generator::select() {
  line("switch ($) {", {below(random_.between(4, 8), 1)});
  const int arms = random_.between(2, 4), default_arm = random_.between(0, arms);
  for (int arm = 0, label = 0; arm < arms; ++arm) {
    if (random_.chance(25)) line("case $:", {label++});
    line("$: {", {arm == default_arm ? "default" : fill("case $", {label++})});
    nested([&] {
      scope_.can_break = true;
      block();
      if (random_.chance(65)) line("break;");
    });
    line("}");
  }
  line("}");
}

void Generator::jump() {
  std::string action;
  choose({
      {scope_.can_break ? 4 : 0, [&] { action = "break"; }},
      {scope_.can_continue ? 4 : 0, [&] { action = "continue"; }},
      {scope_.can_return ? 2 : 0,
       [&] { action = scope_.result ? "return " + limited(value(*scope_.result, 1)).text : "return"; }},
  });
  // Seldom taken, or little of what follows would run.
  line("if ($ && $ == 0) $;", {condition(0), below(2, 0), action});
}

// A u64 that depends on the locals from `first_variable` on, so that none of them is dead.
std::string Generator::checksum(std::size_t first_variable) {
  std::vector<std::string> parts;
  for (std::size_t position = first_variable; position < scope_.variables.size(); ++position) {
    const Variable variable = scope_.variables[position];
    if (!variable.aggregate.empty() || variable.is_cell || variable.parallel) continue;
    for (int count = variable.sizes.empty() ? 1 : 2; count > 0; --count)
      parts.push_back(read(place_of(variable, -2)).text);
  }
  return fill("mix($)", {vcc::join(parts, ", ")});
}

}  // namespace random_kernels
