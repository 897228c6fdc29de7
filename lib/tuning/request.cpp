// Between a workload's requests and a kernel's slots.
#include <vcc/detail/wire.hpp>
#include <vcc/error.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "edf/artifact.hpp"
#include "support/text.hpp"
#include "tuning/shape.hpp"
#include "tuning/workload.hpp"

namespace vcc::tuning {
namespace {

using edf::Json;
using edf::Slot;

// The scalars or the tensors of each parameter that has any.
template <class Use>
class Parameters {
 public:
  Parameters(const std::vector<Use>& uses, const std::vector<std::string>& names) : names_(names) {
    for (const Use& use : uses) by_position_[use.parameter].push_back(&use);
  }

  std::string key(std::size_t position) const { return edf::parameter_key(names_, position); }

  // The parameters of a pack share one name, which then stands for them all.
  std::vector<const Use*> find_all(const std::string& word, const char* noun) const {
    std::vector<const Use*> found;
    std::vector<std::string> known;
    for (const auto& [position, uses] : by_position_) {
      if (word == key(position) || word == cat(position + 1)) found.insert(found.end(), uses.begin(), uses.end());
      known.push_back(key(position));
    }
    if (found.empty()) throw Error(cat("has no ", noun, " '", word, '\'', nearest_hint(word, known)));
    return found;
  }

  const std::vector<const Use*>& find_first(const std::string& word, const char* noun) const {
    return by_position_.at(find_all(word, noun).front()->parameter);
  }

 private:
  const std::vector<std::string>& names_;
  std::map<std::size_t, std::vector<const Use*>> by_position_;
};

std::vector<Json> flattened(const Json& value) {
  if (!value.is_array()) return {value};
  std::vector<Json> all;
  for (const Json& item : value) std::ranges::move(flattened(item), std::back_inserter(all));
  return all;
}

template <class T>
std::optional<T> number_from(const Json& value) {
  if constexpr (std::is_integral_v<T>) {
    if (value.is_boolean()) return static_cast<T>(value.get<bool>());
    if (!value.is_number()) return std::nullopt;
    const long double exact = value.is_number_float()      ? value.get<long double>()
                              : value.is_number_unsigned() ? static_cast<long double>(value.get<std::uint64_t>())
                                                           : static_cast<long double>(value.get<Index>());
    using Limits = std::numeric_limits<T>;
    if (exact != std::floor(exact) || exact < Limits::min() || exact > Limits::max()) return std::nullopt;
    return static_cast<T>(exact);
  } else {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    if (value == "nan") return static_cast<T>(std::numeric_limits<double>::quiet_NaN());
    if (value == "inf" || value == "-inf") return static_cast<T>(value == "inf" ? infinity : -infinity);
    return value.is_number() ? std::optional(static_cast<T>(value.get<double>())) : std::nullopt;
  }
}

bool store_scalar(const edf::ScalarUse& scalar, const Json& value, std::span<Slot> slots) {
  return edf::with_type(scalar.element, [&]<class T>(T) {
    const std::optional<T> number = number_from<T>(value);
    if (!number) return false;
    Slot packed{};
    detail::Wire<T>::pack(*number, &packed);
    scalar.store(packed, slots);
    return true;
  });
}

Json load_scalar(const edf::ScalarUse& scalar, std::span<const Slot> slots) {
  return edf::with_type(scalar.element, [&]<class T>(T) -> Json {
    const T number = detail::Wire<T>::decode(scalar.load(slots));
    if constexpr (std::is_integral_v<T>) {
      return number;
    } else {
      const auto wide = static_cast<double>(number);
      if (std::isfinite(wide)) return wide;
      return std::isnan(wide) ? "nan" : wide > 0 ? "inf" : "-inf";
    }
  });
}

// A program that had no artifact recorded its spans by position.
std::string axis_meant(const std::string& name, const edf::SlotRow& row) {
  for (const edf::TensorUse& tensor : row.tensors) {
    if (!tensor.is_span) continue;
    const std::string& own = tensor.axes.front().name;
    if (name == cat(tensor.parameter + 1, own.substr(own.rfind('.')))) return own;
  }
  return name;
}

edf::AxisSizes all_sizes(const Request& request, const edf::Signature& signature) {
  edf::AxisSizes sizes = signature.fixed_axes;
  std::vector<std::string> known;
  for (const auto& [name, size] : sizes) known.push_back(name);
  for (const edf::FreeAxis& axis : signature.free_axes) known.push_back(axis.name);
  for (const auto& [given, size] : request.axes) {
    const std::string name = axis_meant(given, signature.parameters);
    if (std::ranges::count(known, name) == 0) throw Error(cat("has no axis '", name, '\'', nearest_hint(name, known)));
    if (sizes.emplace(name, size).first->second != size)
      throw Error(cat("fixes axis '", name, "' at ", sizes[name], ", not ", size));
  }
  for (const edf::FreeAxis& axis : signature.free_axes)
    if (!sizes.contains(axis.name)) throw Error(cat("needs a size for axis '", axis.name, "' in \"axes\""));
  return sizes;
}

void store_scalars(const Request& request, const Parameters<edf::ScalarUse>& parameters, std::span<Slot> slots) {
  for (const auto& item : request.scalars.items()) {
    const auto scalars = parameters.find_all(item.key(), "scalar parameter");
    const std::vector<Json> values = flattened(item.value());
    if (values.size() != scalars.size())
      throw Error(cat("takes ", counted(scalars.size(), "number"), " for '", item.key(), "', not ", values.size()));
    for (std::size_t i = 0; i < values.size(); ++i)
      if (!store_scalar(*scalars[i], values[i], slots))
        throw Error(cat("takes '", item.key(), "' as ",
                        edf::element_names.at(static_cast<std::size_t>(scalars[i]->element)), ", which cannot be ",
                        edf::dump(values[i])));
  }
}

void store_strides(const Request& request, const Parameters<edf::TensorUse>& parameters, std::span<Slot> slots) {
  for (const auto& item : request.strides.items()) {
    const auto& tensors = parameters.find_first(item.key(), "tensor parameter");
    const std::vector<Json> values = flattened(item.value());
    std::vector<std::size_t> places;
    for (const edf::TensorUse* tensor : tensors)
      for (std::size_t digit = 0; digit < tensor->stride_count(); ++digit) places.push_back(tensor->stride_slot(digit));
    if (values.size() != places.size())
      throw Error(cat("takes ", counted(places.size(), "stride"), " for '", item.key(), "', not ", values.size()));
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Index stride = number_from<Index>(values[i]).value_or(-1);
      if (stride < 0) throw Error(cat("cannot take '", item.key(), "' with the stride ", edf::dump(values[i])));
      slots[places[i]].bits = stride;
    }
  }
}

}  // namespace

std::vector<Slot> arguments_for(const Request& request, const edf::Signature& signature,
                                const std::vector<std::string>& parameter_names) {
  const edf::SlotRow& row = signature.parameters;
  std::vector<Slot> slots(row.slots);
  const edf::AxisSizes sizes = all_sizes(request, signature);
  for (const edf::TensorUse& tensor : row.tensors) {
    try {
      tensor.store_dense(sizes, slots);
    } catch (const Error& error) {
      // With strides of its own, a view may end in a short tile.
      const bool has_strides = request.strides.contains(edf::parameter_key(parameter_names, tensor.parameter)) ||
                               request.strides.contains(cat(tensor.parameter + 1));
      if (!tensor.is_view || !has_strides) throw Error(cat("cannot have these sizes: ", error.what()));
    }
  }
  for (const std::size_t chip : row.contexts) slots[chip + 1].bits = 1;
  for (const edf::ScalarUse& scalar : row.scalars)
    store_scalar(scalar, scalar.field && scalar.field->is_tag ? 0 : 1, slots);
  store_scalars(request, {row.scalars, parameter_names}, slots);
  store_strides(request, {row.tensors, parameter_names}, slots);
  return slots;
}

Request request_for(const std::string& kernel, std::span<const Slot> arguments, const edf::Signature& signature,
                    const std::vector<std::string>& parameter_names) {
  const edf::SlotRow& row = signature.parameters;
  const Parameters<edf::ScalarUse> names(row.scalars, parameter_names);
  Request request{0, kernel, {}};
  for (const edf::FreeAxis& axis : signature.free_axes) request.axes[axis.name] = arguments[axis.slot].bits;
  for (const edf::ScalarUse& scalar : row.scalars)
    request.scalars[names.key(scalar.parameter)].push_back(load_scalar(scalar, arguments));
  for (Json& values : request.scalars)
    if (values.size() == 1) values = Json(values.front());

  for (const auto& [position, strides] : unusual_strides(signature, arguments)) {
    const std::size_t parameter = row.tensors[position].parameter;
    const bool is_in_pack = std::ranges::count(parameter_names, names.key(parameter)) > 1;
    Json& all = request.strides[is_in_pack ? cat(parameter + 1) : names.key(parameter)] = Json::array();
    for (const edf::TensorUse& tensor : row.tensors)
      for (std::size_t digit = 0; tensor.parameter == parameter && digit < tensor.stride_count(); ++digit)
        all.push_back(arguments[tensor.stride_slot(digit)].bits);
  }
  return request;
}

}  // namespace vcc::tuning
