// Variables, tensors, and the ways to index them.
#include <algorithm>
#include <cctype>

#include "generator.hpp"
#include "support/text.hpp"

namespace random_kernels {
namespace {

constexpr std::size_t most_inputs = 6;

void add_guard(std::string& guard, const std::string& condition) { guard += (guard.empty() ? "" : " && ") + condition; }

}  // namespace

// Favours the later ones, so that values flow from statement to statement.
std::optional<Variable> Generator::find(const Filter& filter) {
  std::vector<const Variable*> found;
  for (const Variable& each : scope_.variables)
    if ((each.uniform || !scope_.uniform_only) && filter(each)) found.push_back(&each);
  if (found.empty()) return std::nullopt;
  const int last = static_cast<int>(found.size()) - 1;
  return *found[static_cast<std::size_t>(std::max({random_.between(0, last), random_.between(0, last)}))];
}

// Often a counter that wraps, as for a repeating key.
std::string Generator::index_below(int size, int depth) {
  const auto counter = find([](const Variable& each) { return each.axis != 0; });
  if (counter && random_.chance(45)) {
    const std::string count = fill(random_.pick({"$", "$", "$", "($ + 1)", "$ / 2", "u8($)"}), {counter->pattern});
    const bool can_mask = (size & (size - 1)) == 0;
    return can_mask && random_.chance(30) ? fill("$ & $", {count, size - 1}) : fill("$ % $", {count, size});
  }
  return random_.chance(30) ? std::to_string(random_.between(0, size - 1)) : below(size, depth);
}

Place Generator::place_of(const Variable& variable, int depth) {
  std::string text = variable.pattern;
  for (const int size : variable.sizes) text.replace(text.find('#'), 1, index_below(size, depth));
  return {text, variable.type, variable.bound, variable.guard};
}

Value Generator::read(const Place& place) {
  if (place.guard.empty()) return {place.text, place.type, place.bound};
  const Value otherwise = literal(place.type);
  return {fill("($ ? $ : $)", {place.guard, place.text, otherwise}), place.type,
          std::max(place.bound, otherwise.bound)};
}

std::size_t Generator::add_tensor(Type type, const std::string& axes, Tensor::Role role) {
  const char* stem = role == Tensor::Role::Input ? "in" : role == Tensor::Role::Output ? "out" : "order";
  tensors_.push_back({fresh(stem), type, axes, role});
  return tensors_.size() - 1;
}

std::string Generator::extent(char axis) {
  if (used_axes_.find(axis) == std::string::npos) used_axes_ += axis;
  return {'n', static_cast<char>(std::tolower(axis))};
}

std::string Generator::permutation(char axis) {
  for (const Tensor& tensor : tensors_)
    if (tensor.role == Tensor::Role::Permutation && tensor.axes[0] == axis) return tensor.name;
  return tensors_[add_tensor(Type::I32, {axis}, Tensor::Role::Permutation)].name;
}

std::string Generator::axes_in_scope() const {
  std::string axes;
  for (const Variable& each : scope_.variables)
    if (each.axis != 0) axes += each.axis;
  return axes;
}

// A nest never walks one axis twice, which keeps its work within I * J * K.
std::string Generator::free_axes() const {
  std::string axes = scope_.in_helper ? "" : "IJK";
  for (const char axis : axes_in_scope()) std::erase(axes, axis);
  return axes;
}

// A small distance from an index: a constant, a short loop's counter, or an argument.
std::string Generator::offset() {
  const auto small = find([](const Variable& each) {
    return each.is_plain() && !each.writable && each.type == Type::I32 && each.bound <= largest_input;
  });
  return small && random_.chance(45) ? small->pattern : std::to_string(random_.pick({-3, -1, -1, 1, 1, 2, 17}));
}

// An index of `axis`, which is valid whenever `guard` holds.
std::string Generator::subscript(char axis, int depth, std::string& guard) {
  if (axis == 'C')
    return random_.chance(70) ? std::to_string(random_.between(0, channels - 1)) : index_below(channels, depth);
  const std::string size = extent(axis);
  const auto guarded = [&](const std::string& index) {
    add_guard(guard, random_.chance(75) ? fill("$ >= 0 && $ < $", {index, index, size})
                                        : fill("u64($) < u64($)", {index, size}));
    return index;
  };

  const auto own = find([&](const Variable& each) { return each.axis == axis; });
  const int kind = random_.between(0, 99);
  if (own && kind < 88) {
    const bool as_int = random_.chance(30);
    const std::string index = as_int ? fill("i32($)", {own->pattern}) : own->pattern;
    if (kind < 45) return own->slack == 0 ? index : fill("$ + $", {index, random_.between(0, own->slack)});
    if (kind < 52) return fill("$ - 1 - $", {size, index});
    if (kind < 62) return fill("std::clamp<$>($ + $, 0, $ - 1)", {as_int ? "i32" : "i64", index, offset(), size});
    if (kind < 65) return fill("std::min<i64>($ + 1, $ - 1)", {index, size});
    if (kind < 68) return fill("$ / $", {index, random_.between(2, 3)});
    if (kind < 71) return fill("($ + $) % $", {index, random_.between(1, 5), size});
    if (kind < 74) return fill("$($)", {permutation(axis), index});
    // These wrap around part of the way through a vector.
    if (kind < 76) return guarded(fill("$($ + $)", {random_.pick({"u8", "i8", "u32"}), index, offset()}));
    if (kind < 83) return guarded(fill("$ + $", {index, offset()}));
    return guarded(fill("$ * $ + $", {random_.pick({2, 2, 3, 4, -1}), index, offset()}));
  }

  const auto wild =
      find([](const Variable& each) { return each.is_plain() && !is_float(each.type) && each.type != Type::Bool; });
  if (wild && random_.chance(50)) return guarded(wild->pattern);
  if (axes_in_scope().find(axis) == std::string::npos) add_guard(guard, size + " > 0");
  const Value source = value(integer_type(), depth);
  return random_.chance(60) ? fill("u32($) % u32($)", {source, size})
                            : fill("std::clamp<i64>($, 0, $ - 1)", {source, size});
}

Readable Generator::any_readable(Type type) {
  if (!scope_.readables.empty() && random_.chance(35)) return random_.pick(scope_.readables);
  std::string known = axes_in_scope();
  if (known.empty()) known = used_axes_.empty() ? "J" : used_axes_;
  std::vector<Readable> fitting;
  for (const Readable& input : inputs_)
    if (tensors_[input.tensor].axes.find_first_not_of(known + 'C') == std::string::npos) fitting.push_back(input);
  const bool is_full = inputs_.size() >= most_inputs;
  if (!fitting.empty() && (is_full || random_.chance(55))) return random_.pick(fitting);
  if (is_full) return random_.pick(inputs_);

  std::string axes;
  for (const char axis : known)
    if (random_.chance(70)) axes += axis;
  if (axes.empty()) axes = known.back();
  if (random_.chance(15)) std::ranges::reverse(axes);
  if (axes.size() < 3 && random_.chance(12)) axes += 'C';
  const std::size_t tensor = add_tensor(random_.chance(75) ? type : any_type(), axes, Tensor::Role::Input);
  return inputs_.emplace_back(Readable{tensor, std::vector<std::string>(axes.size())});
}

Place Generator::element(Type type, int depth) {
  Readable source = any_readable(type);
  const Tensor tensor = tensors_[source.tensor];
  std::string guard;
  for (std::size_t axis = 0; axis < tensor.axes.size(); ++axis)
    if (source.fixed[axis].empty()) source.fixed[axis] = subscript(tensor.axes[axis], depth, guard);
  const bool is_small = is_float(tensor.type) && tensor.role == Tensor::Role::Input;
  return {fill("$($)", {tensor.name, vcc::join(source.fixed, ", ")}), tensor.type,
          is_small ? largest_input : bound_of(tensor.type), guard};
}

}  // namespace random_kernels
