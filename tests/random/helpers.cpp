// Helper functions, which take scalars, references and small structs.
#include <utility>

#include "generator.hpp"
#include "support/text.hpp"

namespace random_kernels {
namespace {

void add_struct(std::vector<Variable>& variables, const std::string& name, const SmallStruct& kind) {
  variables.push_back({.pattern = name, .aggregate = kind.name, .writable = true});
  for (const auto& [member, type] : kind.members)
    variables.push_back({.pattern = fill("$.$", {name, member}), .type = type, .writable = true});
}

}  // namespace

const std::vector<SmallStruct>& small_structs() {
  static const std::vector<SmallStruct> kinds{
      {"Vec2", {{"x", Type::F32}, {"y", Type::F32}}},
      {"Vec3", {{"x", Type::F32}, {"y", Type::F32}, {"z", Type::F32}}},
      {"Pixel", {{"red", Type::U8}, {"green", Type::U8}, {"blue", Type::U8}}},
      {"Hit", {{"key", Type::I32}, {"distance", Type::F32}}},
      {"Sample", {{"valid", Type::Bool}, {"level", Type::I16}, {"time", Type::F64}}},
      {"Span", {{"begin", Type::U32}, {"end", Type::U32}, {"step", Type::I16}}},
  };
  return kinds;
}

// Its body may return early only if it has a `result`.
void Generator::define_helper(const std::string& head, const std::vector<Variable>& parameters,
                              std::optional<Type> result, const Action& body) {
  const std::string caller = std::exchange(body_, "");
  const int indent = std::exchange(indent_, 0);
  line("inline $ {", {head});
  nested([&] {
    scope_ = {.variables = parameters, .readables = {}, .result = result, .depth = 2, .trips = scope_.trips};
    scope_.can_return = result.has_value();
    scope_.in_helper = true;
    body();
  });
  line("}\n");
  helpers_ += std::exchange(body_, caller);
  indent_ = indent;
}

void Generator::call_helper() {
  const std::string name = fresh("helper");
  const Type result = any_type();
  std::vector<Variable> parameters;
  std::vector<std::string> declarations, arguments;
  for (int count = random_.between(1, 3); count > 0; --count) {
    const auto target = find([](const Variable& each) { return is_assignable(each) && each.guard.empty(); });
    const bool by_reference = target && random_.chance(35);
    const Type type = by_reference ? target->type : any_type();
    parameters.push_back({.pattern = fresh("v"), .type = type, .writable = true, .uniform = random_.chance(40)});
    declarations.push_back(fill("$$ $", {type, by_reference ? "&" : "", parameters.back().pattern}));
    arguments.push_back(by_reference ? place_of(*target, 0).text : limited(value(type, 1)).text);
  }

  define_helper(fill("$ $($)", {result, name, vcc::join(declarations, ", ")}), parameters, result, [&] {
    for (int part = 0; part < 2; ++part) {
      block();
      jump();
    }
    line("return $;", {limited(value(result, 2))});
  });
  declare({fill("$($)", {name, vcc::join(arguments, ", ")}), result, bound_of(result)}, true);
}

std::string Generator::struct_value(const SmallStruct& kind) {
  const auto known = find([&](const Variable& each) { return each.aggregate == kind.name; });
  if (known && random_.chance(70)) return known->pattern;
  std::vector<std::string> members;
  members.reserve(kind.members.size());
  for (const auto& [member, type] : kind.members) members.push_back(limited(leaf(type, 0)).text);
  return fill("$ {$}", {kind.name, vcc::join(members, ", ")});
}

void Generator::call_struct_helper() {
  const SmallStruct kind = random_.pick(small_structs());
  const std::string name = fresh("helper"), first = fresh("s"), second = fresh("s"), result = fresh("s");
  std::vector<Variable> parameters;
  for (const std::string& parameter : {first, second}) add_struct(parameters, parameter, kind);
  define_helper(fill("$ $($ $, $ $)", {kind.name, name, kind.name, first, kind.name, second}), parameters, std::nullopt,
                [&] {
                  block();
                  if (random_.chance(50)) line("if ($) return $;", {condition(0), second});
                  assign(is_assignable);
                  line("return $;", {first});
                });

  const auto call = [&] { return fill("$($, $)", {name, struct_value(kind), struct_value(kind)}); };
  line("$ $ = $;", {kind.name, result, call()});
  add_struct(scope_.variables, result, kind);
  if (random_.chance(50)) line("if ($) $ = $;", {condition(0), result, call()});
}

}  // namespace random_kernels
