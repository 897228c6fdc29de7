// Records: a few neighbouring cells for each index. An iteration writes only the fields of its own record.
#include <algorithm>

#include "families.hpp"

namespace random_kernels {
namespace {

int unused_at_end(const std::vector<int>& used, int fields) { return fields - 1 - std::ranges::max(used); }

std::string in_channel(std::string pattern, const std::string& channel) {
  for (std::size_t at = pattern.find('@'); at != std::string::npos; at = pattern.find('@'))
    pattern.replace(at, 1, channel);
  return pattern;
}

}  // namespace

void FamilyGenerator::moved_fields() {
  const bool is_in_place = random_.chance(40);
  const int fields = field_count(), source_fields = is_in_place || random_.chance(50) ? fields : field_count();
  std::vector<int> stores = some_fields(fields);
  const std::vector<int> loads = some_fields(source_fields);
  const int unused = unused_at_end(stores, fields), source_unused = unused_at_end(loads, source_fields);
  const Cells target =
      record_cells(cell_type(), 'I', fields, Role::Output, is_in_place ? std::min(unused, source_unused) : unused);
  Cells source = target;
  if (!is_in_place) {
    source = record_cells(cell_type(), 'I', source_fields, Role::Input, source_unused);
  } else if (random_.chance(50)) {
    source = overlapping(target, false);
  }
  const auto any_record = [&] { return random_.chance(20) ? fill("$(ni) - 1 - i", {index_}) : "i"; };
  const std::string to = any_record(), from = is_in_place ? to : any_record();
  const int early_stores = random_.pick({0, 0, 40});

  for_each_index([&] {
    std::vector<Value> loaded;
    std::size_t stored = 0;
    const auto store_next = [&] {
      Value result = loaded[stored % loaded.size()];
      if (random_.chance(60)) result = combined({result, random_.pick(loaded)}, target.type);
      const Action write = [&] { store(target.field(to, stores[stored++]), result); };
      random_.chance(8) ? braces(fill("if ($)", {test_of(random_.pick(loaded))}), write) : write();
    };
    for (const int field : loads) {
      loaded.push_back(named(source.field(from, field)));
      if (stored < stores.size() && random_.chance(early_stores)) store_next();
    }
    while (stored < stores.size()) store_next();
    if (loaded.size() > stores.size()) store(output(source.type)("i"), combined(loaded, source.type));
  });
}

// Fields of mixed widths, at any alignment. Where the bytes are strided, a copy covers gaps, but stays in its record.
void FamilyGenerator::packed_fields() {
  const int bytes = random_.between(3, 16);
  const Cells source = record_cells(Type::U8, 'I', bytes, Role::Input);
  const auto for_some_fields = [&](const std::function<void(Type, int)>& visit) {
    for (int offset = random_.pick({0, 0, 1}); offset < bytes; offset += random_.pick({0, 0, 0, 1, 2})) {
      Type type{random_.between(1, 8)};
      while (offset + size_of(type) > bytes) type = Type{random_.between(1, 8)};
      visit(type, offset);
      offset += size_of(type);
    }
  };
  for_each_index([&] {
    std::vector<Value> loaded;
    for_some_fields([&](Type type, int offset) {
      const Value& field = loaded.emplace_back(Value{fresh("v"), type, bound_of(type)});
      line("$ $;", {type, field});
      line("std::memcpy(&$, &$, $);", {field, source.field("i", offset), size_of(type)});
    });
    const Type total = random_.pick({Type::U32, Type::U64});
    store(output(total)("i"), combined(loaded, total));
    if (random_.chance(50)) return;
    const Cells target = record_cells(Type::U8, 'I', bytes, Role::Output);
    for_some_fields([&](Type type, int offset) {
      line("std::memcpy(&$, &$, $);",
           {target.field("i", offset), named(cast(random_.pick(loaded), type)), size_of(type)});
    });
  });
}

// One expression for all the channels, in which `@` stands for the channel.
void FamilyGenerator::channels_alike() {
  enum class Form { Loop, LastIndex, NestedRegion, WrittenOut };
  const Form form = random_.pick({Form::Loop, Form::LastIndex, Form::NestedRegion, Form::WrittenOut});
  const int fields = field_count(), used = fields > 2 && random_.chance(15) ? fields - 1 : fields;
  const int taps = random_.chance(30) ? random_.between(2, 5) : 0;
  const int odd_channel = random_.chance(25) ? random_.between(0, used - 1) : -1;
  const Cells target = record_cells(cell_type(), 'I', fields, Role::Output, fields - used);
  const Type type = random_.chance(70) ? target.type : cell_type();
  Cells source = target;
  if (taps != 0 || random_.chance(65)) {
    const char axis = derived_axis({.base = 'I', .plus = std::max(taps - 1, 0)});
    source = record_cells(random_.chance(70) ? target.type : cell_type(), axis, fields, Role::Input, fields - used);
  } else if (random_.chance(50)) {
    source = overlapping(target, false);
  }

  const Value sum{"sum", type, is_float(type) ? taps * stored_float : bound_of(type)};
  std::vector<Value> operands{taps == 0 ? source.field("i", "@") : sum};
  if (random_.chance(50)) {
    std::string constants;
    for (int channel = 0; channel < fields; ++channel) constants += fill("$, ", {random_.between(1, 9)});
    line("$ $ constants[] = {$};", {random_.pick({"const", "static constexpr"}), type, constants});
    operands.push_back({"constants[@]", type, 9});
  }
  if (random_.chance(25)) operands.push_back(input(type, {fixed_axis(fields)})("@"));
  if (random_.chance(25)) operands.push_back(record_cells(type, 'I', fields, Role::Input).field("i", "@"));
  if (random_.chance(30)) operands.push_back(input(type)("i"));
  if (operands.size() == 1 || random_.chance(30)) operands.push_back(leaf(type, -2));
  const Value usual = limited(cast(combined(operands, type), target.type));
  operands.push_back(random_.chance(50) ? literal(type) : operands.front());
  const Value odd = limited(cast(combined(operands, type), target.type));
  const Value tap = taps == 0 ? usual : combined({source.field("i + t", "@"), {"(t + 1)", Type::I32, 5}}, type);
  const std::string tap_count = fill(random_.chance(70) ? "$" : "std::min(p, $)", {taps});

  const auto write = [&](const std::string& channel, const std::string& result) {
    if (taps != 0) {
      line("$ sum = 0;", {type});
      const std::string step = is_float(type) ? "sum += $;" : fill("sum = $(u64(sum) + u64($));", {type, "$"});
      line("for (i32 t = 0; t < $; ++t) $", {tap_count, in_channel(fill(step, {limited(tap)}), channel)});
    }
    line("$ = $;", {target.field("i", channel), in_channel(result, channel)});
  };
  const Action any_channel = [&] {
    write("c", odd_channel < 0 ? usual.text : fill("c == $ ? $ : $", {odd_channel, odd, usual}));
  };
  if (form == Form::LastIndex) return for_each_index(any_channel, used);
  for_each_index([&] {
    if (form == Form::Loop) return braces(fill("for ($ c = 0; c < $; ++c)", {index_type(), used}), any_channel);
    if (form == Form::NestedRegion)
      return braces(fill("vcc::parallel_for($, [&]($ c)", {used, index_type()}), any_channel, ");");
    for (int channel = 0; channel < used; ++channel)
      braces("", [&] { write(std::to_string(channel), (channel == odd_channel ? odd : usual).text); });
  });
}

void FamilyGenerator::records() {
  choose({{4, [&] { moved_fields(); }}, {1, [&] { packed_fields(); }}, {5, [&] { channels_alike(); }}});
}

}  // namespace random_kernels
