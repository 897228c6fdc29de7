// Loops whose path depends on data, so that lanes part and meet again. Each walk is short: a range has a limit, a link
// at least halves the index, and a child in an implicit tree at least doubles it.
#include "families.hpp"

namespace random_kernels {

void FamilyGenerator::maybe_leave(const Value& tested, std::initializer_list<const char*> jumps) {
  for (const char* jump : jumps)
    if (random_.chance(25)) line("if ($ && $) $;", {test_of(tested), test_of({"key", tested.type, 0}), jump});
}

// Several lanes often have the same range.
void FamilyGenerator::walk_range(const Value& key, const Value& total) {
  const bool is_looked_up = random_.chance(50);
  const int sharers = random_.pick({5, 5, 1, 16});
  const char ranges = is_looked_up ? table_axis(random_.pick({4, 64}))
                                   : derived_axis({.base = 'I', .plus = sharers - 1, .over = sharers});
  const char items = derived_axis({.base = ranges, .times = 3});
  const Cells starts = index_cells(index_type(), {derived_axis({.base = ranges, .plus = 1})}, Role::Starts, items);
  line("const $ c = $;", {index_type(), is_looked_up ? index_cells(index_type(), "I", Role::Indices, ranges)("i").text
                                                     : fill("i / $", {sharers})});
  const Value end = random_.chance(50) ? named(starts("c + 1")) : starts("c + 1");
  braces(fill("for ($ t = $; t < $; ++t)", {starts.type, starts("c"), end}), [&] {
    std::vector<Value> terms{named(input(key.type, {items})("t")), key};
    maybe_leave(terms[0], {"continue", "break", "return total"});
    if (random_.chance(35))
      terms.push_back(input(key.type, "B")(index_cells(Type::I32, {items}, Role::Indices, 'B')("t")));
    accumulate(total, combined(terms, key.type));
  });
}

void FamilyGenerator::walk_list(const Value& key, const Value& total) {
  const char nodes = table_axis(random_.pick({1, 16}));
  const Type link = random_.pick({Type::I16, Type::I32, Type::I32, Type::I64});
  const Value head = index_cells(link, "I", Role::Indices, nodes)("i");
  const Value next = index_cells(link, {nodes}, Role::Links, nodes)("node");
  braces(fill("for ($ node = $; node $; node = $)", {link, head, random_.pick({">= 0", "!= -1"}), next}), [&] {
    const Value item = named(input(key.type, {nodes})("node"));
    maybe_leave(item, {"continue", "break", "return total"});
    accumulate(total, arithmetic(item, key));
  });
}

// It ends whether or not the cells are sorted.
void FamilyGenerator::search(const Value& key, const Value& total) {
  const char axis = table_axis(random_.pick({1, 16, 128}));
  const Cells sorted = random_.chance(60) ? index_cells(Type::I32, {axis}, Role::Starts, 'B') : input(key.type, {axis});
  const Value wanted = named(cast(key, sorted.type));
  const Type type = index_type();
  if (random_.chance(60)) {
    line("$ low = 0, high = $;", {type, extent(axis)});
    braces("while (low < high)", [&] {
      line("const $ middle = $;", {type, random_.pick({"(low + high) / 2", "low + ((high - low) >> 1)"})});
      if (random_.chance(30)) line("if ($ == $) return $(middle % 100);", {sorted("middle"), wanted, total.type});
      line("if ($ $ $) low = middle + 1; else high = middle;", {sorted("middle"), random_.pick({"<", "<="}), wanted});
    });
  } else {
    line("$ low = 0;", {type});
    line("for ($ left = $; left > 1; left -= left / 2)", {type, extent(axis)});
    line("  low += $ < $ ? left / 2 : 0;", {sorted("low + left / 2"), wanted});
  }
  accumulate(total, {"low", type, 2 * largest_extent});
}

void FamilyGenerator::descend(const Value& key, const Value& total) {
  const char nodes = table_axis(random_.pick({1, 16}));
  const bool is_stored = random_.chance(50);
  const std::string size = extent(nodes);
  const Type type = is_stored ? random_.pick({Type::I32, Type::I64}) : index_type();
  line("$ node = $;", {type, is_stored ? size + " - 1" : "0"});
  braces(is_stored ? "while (node >= 0)" : fill("while (node < $)", {size}), [&] {
    const Value split = named(input(key.type, {nodes})("node"));
    maybe_leave(split, {"break", "return total"});
    if (random_.chance(50)) accumulate(total, split);
    const std::string side = fill("($ < $ ? 0 : 1)", {key, split});
    if (!is_stored) return line("node = 2 * node + 1 + $;", {side});
    line("node = $;", {index_cells(type, {nodes, fixed_axis(2)}, Role::Links, nodes).field("node", side)});
  });
  accumulate(total, {"node", type, 4 * largest_extent});
}

// The tree has fewer than 128 nodes, so it has at most 8 levels, and the stack holds at most one node more.
void FamilyGenerator::walk_depth_first(const Value& key, const Value& total) {
  const char nodes = derived_axis({.base = 'I', .plus = 64 * random_.pick({1, 7, 20, 31}), .over = 64});
  const std::string size = extent(nodes);
  const bool is_stored = random_.chance(50), has_structs = random_.chance(40);
  const Type type = random_.pick({Type::I16, Type::I32, Type::I32, Type::I64});
  const std::string root = is_stored ? size + " - 1" : "0";
  const auto push = [&](const std::string& node, const char* depth) {
    return fill("stack[top++] = $;", {has_structs ? fill("{$($), $}", {type, node, depth}) : node});
  };
  if (has_structs) line("struct Visit { $ node; $ depth; };", {type, random_.pick({Type::I32, Type::F32})});
  line("$ stack[$];", {has_structs ? "Visit" : name_of(type), random_.pick({10, 16, 32, 64})});
  line("$ top = 0;", {index_type()});
  line("$", {push(root, "0")});
  braces("while (top > 0)", [&] {
    line("const auto $ = stack[--top];", {has_structs ? "[node, depth]" : "node"});
    const Value item = named(input(key.type, {nodes})("node"));
    line("if ($ $ $ && $) continue;", {item, random_.pick({"<", ">"}), key, random_.pick({"true", "node % 3 == 1"})});
    maybe_leave(item, {"break", "return total"});
    if (is_stored) {
      const Cells children = index_cells(type, {nodes, fixed_axis(2)}, Role::Links, nodes);
      line("$ near = $, far = $;", {type, children.field("node", 0), children.field("node", 1)});
    } else {
      line("$ near = 2 * node + 1, far = near + 1;", {type});
    }
    const auto exists = [&](const char* child) { return fill(is_stored ? "$ >= 0" : "$ < $", {child, size}); };
    braces(fill("if (!($))", {exists("near")}), [&] {
      if (has_structs) accumulate(total, {"i32(depth)", Type::I32, 8});
      const int fields = random_.between(2, 4);
      const std::string count =
          random_.chance(50) ? std::to_string(fields) : fill("$ % $", {input(Type::U8, {nodes})("node"), fields + 1});
      braces(fill("for (i32 t = 0; t < $; ++t)", {count}), [&] {
        const Value part = named(record_cells(key.type, nodes, fields, Role::Input).field("node", "t"));
        maybe_leave(part, {"continue", "break", "return total"});
        accumulate(total, arithmetic(part, key));
      });
      line("continue;");
    });
    if (random_.chance(40)) accumulate(total, item);
    // Lanes that order the children differently no longer have the same stack.
    if (random_.chance(30)) line("if ($) std::swap(near, far);", {test_of(random_.pick({key, item}))});
    for (const char* child : {"far", "near"}) line("if ($) $", {exists(child), push(child, "depth + 1")});
  });
}

void FamilyGenerator::walks() {
  for_each_index([&] {
    const Cells keys = input(cell_type());
    const Type type = random_.chance(50) ? keys.type : random_.pick({Type::U32, Type::U64});
    const Value key{"key", keys.type, keys.bound}, total{"total", type, 0};
    line("const $ key = $;", {key.type, keys("i")});
    const Action walk = [&] {
      line("$ total = 1;", {type});
      choose({
          {3, [&] { walk_range(key, total); }},
          {1, [&] { walk_list(key, total); }},
          {1, [&] { search(key, total); }},
          {1, [&] { descend(key, total); }},
          {4, [&] { walk_depth_first(key, total); }},
      });
      line("return total;");
    };
    braces(fill("$ = [&]() -> $", {output(type)("i"), type}), walk, "();");
  });
}

}  // namespace random_kernels
