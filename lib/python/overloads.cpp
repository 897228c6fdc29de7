#include "python/overloads.hpp"

#include <nanobind/stl/string.h>

#include <algorithm>

namespace vcc::python {
namespace {

[[noreturn]] void refuse(const VccKernel* kernel, const std::string& why) {
  throw Refusal(why + " (launch of " + vcc_kernel_name(kernel) + ')');
}

}  // namespace

void Overloads::add(std::size_t index, const nb::list& struct_types, nb::object finish) {
  Overload& overload = overloads_.emplace_back();
  overload.kernel = vcc_kernel_at(nb::cast<const Library&>(library_).get(), index);
  for (std::size_t place = 0; place < vcc_parameter_count(overload.kernel); ++place)
    overload.parameters.emplace_back(vcc_parameter_name(overload.kernel, place));
  for (const nb::handle type : struct_types)
    overload.struct_types.push_back({nb::cast<std::size_t>(type[0]), nb::cast<std::string>(type[1]), type[2]});
  overload.finish = std::move(finish);
}

std::string Overloads::Overload::title_of(std::size_t parameter) const {
  return parameters[parameter].empty() ? "argument " + std::to_string(parameter + 1)
                                       : '\'' + parameters[parameter] + '\'';
}

Overloads::Attempt Overloads::arrange(const Overload& overload, const nb::args& positional,
                                      const nb::kwargs& named) const {
  const std::vector<std::string>& parameters = overload.parameters;
  for (const auto& [key, value] : named) {
    const std::string name = nb::cast<std::string>(key);
    const auto place = static_cast<std::size_t>(std::ranges::find(parameters, name) - parameters.begin());
    if (place == parameters.size()) refuse(overload.kernel, "there is no parameter '" + name + '\'');
    if (place < positional.size()) refuse(overload.kernel, '\'' + name + "' is given twice");
  }
  if (positional.size() > parameters.size())
    refuse(overload.kernel, std::to_string(positional.size()) + " arguments are too many for " +
                                vcc_kernel_declaration(overload.kernel));

  auto arguments = std::make_unique<Arguments>(device_);
  const std::span values(arguments->make_room<VccValue>(parameters.size()), parameters.size());
  for (std::size_t place = 0; place < values.size(); ++place) {
    const nb::handle given = place < positional.size() ? nb::handle(positional[place])
                                                       : PyDict_GetItemString(named.ptr(), parameters[place].c_str());
    try {
      if (!given) throw Refusal("is missing");
      values[place] = arguments->convert(given);
    } catch (const Refusal& error) {
      refuse(overload.kernel, overload.title_of(place) + ' ' + error.what());
    }
  }
  return {&overload, std::move(arguments), values};
}

// The C interface compares only their sizes. An argument with no struct in it is left to that.
void Overloads::check_structs(const Attempt& attempt) {
  const Overload& overload = *attempt.overload;
  const auto& given = attempt.arguments->struct_types;
  for (auto first = given.begin(), last = first; first != given.end(); first = last) {
    const std::size_t parameter = first->first;
    last = std::find_if(first, given.end(), [&](const auto& each) { return each.first != parameter; });
    const auto [wanted, end] =
        std::equal_range(overload.struct_types.begin(), overload.struct_types.end(), StructType{parameter, {}, {}},
                         [](const StructType& a, const StructType& b) { return a.parameter < b.parameter; });
    if (wanted == end) continue;
    if (end - wanted != last - first)
      refuse(overload.kernel, overload.title_of(parameter) + " needs a structured value for each of its " +
                                  std::to_string(end - wanted) + " structs");
    for (auto type = wanted; type != end; ++type)
      if (const nb::object& own = first[type - wanted].second; !own.is(type->dtype) && !type->dtype.equal(own))
        refuse(overload.kernel, overload.title_of(parameter) + " takes " + type->name + ", whose dtype is " +
                                    nb::str(type->dtype).c_str() + ", but is given " + nb::str(own).c_str() +
                                    "; the kernel's `types` has the right one");
  }
}

Overloads::Attempt Overloads::choose(const nb::args& positional, const nb::kwargs& named) const {
  if (overloads_.size() == 1) {
    Attempt only = arrange(overloads_.front(), positional, named);
    check_structs(only);
    return only;
  }
  Attempt best;
  std::size_t best_match = 0;
  std::vector<const Overload*> tied;
  for (const Overload& overload : overloads_) {
    if (overload.parameters.size() != positional.size() + named.size()) continue;
    try {
      Attempt attempt = arrange(overload, positional, named);
      const std::size_t match = vcc_match(overload.kernel, attempt.values.data(), attempt.values.size());
      if (match == 0 || match < best_match) continue;
      check_structs(attempt);
      if (match > best_match) tied.clear();
      tied.push_back(&overload);
      best = std::move(attempt);
      best_match = match;
    } catch (const Refusal&) {
      continue;
    }
  }
  if (tied.size() == 1) return best;

  std::string text =
      tied.empty() ? "no kernel of this name takes these arguments:"
                   : "these arguments fit several kernels equally; pass NumPy's scalars, or pick one from `overloads`:";
  for (const Overload& overload : overloads_) {
    if (!tied.empty() && std::ranges::count(tied, &overload) == 0) continue;
    text += std::string("\n  ") + vcc_kernel_declaration(overload.kernel);
    if (!tied.empty()) continue;
    try {
      const Attempt attempt = arrange(overload, positional, named);
      // A launch that does not match is refused, with the reason.
      if (vcc_match(overload.kernel, attempt.values.data(), attempt.values.size()) == 0)
        check(vcc_launch(overload.kernel, attempt.values.data(), attempt.values.size(), nullptr));
      check_structs(attempt);
    } catch (const Refusal& error) {
      text += std::string("\n    ") + error.what();
    }
  }
  throw Refusal(text);
}

Future Overloads::launch(const nb::args& positional, const nb::kwargs& named, bool will_wait) const {
  Attempt attempt = choose(positional, named);
  Future future(std::move(attempt.arguments), library_, will_wait, [&](VccFuture** queued) {
    return vcc_launch(attempt.overload->kernel, attempt.values.data(), attempt.values.size(), queued);
  });
  future.finish = attempt.overload->finish;
  return future;
}

}  // namespace vcc::python
