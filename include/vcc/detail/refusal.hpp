// What is wrong with a launch, as a type whose name the compiler prints beside the advice.
#pragma once

#include <vcc/detail/entry.hpp>
#include <vcc/future.hpp>

namespace vcc::detail {

template <AxisName Text>
struct Advice {};

template <Problem Found, bool IsOfKernel = false>
struct Fault {
  static constexpr Problem problem = Found;
  static constexpr bool is_reported_by_vcc = compiling_kernels && IsOfKernel && Found != Problem::None;
};

template <class Parameter, class Argument>
constexpr Problem argument_problem() {
  if (passes<Parameter, Argument>()) return Problem::None;
  if (kind_of<Parameter>() == Kind::Span)
    return std::is_pointer_v<std::remove_cvref_t<Argument>> ? Problem::PointerArgument : Problem::SpanArgument;
  if (!has_cells<Parameter>) return Problem::ValueArgument;
  if (kind_of<Argument>() == Kind::HostTensor) return Problem::HostArgument;
  return has_cells<Argument> ? Problem::TensorArgument : Problem::ContainerArgument;
}

template <int Position, class Type>
struct KernelParameter : Fault<parameter_problem<Type>(), true> {};

template <class Type, Problem Found>
struct KernelResult : Fault<Found, true> {};

template <int Position, class Parameter, class Argument>
struct KernelArgument : Fault<argument_problem<Parameter, Argument>()> {};

template <class First = Fault<Problem::None>, class... Rest>
auto first_fault() {
  if constexpr (First::problem != Problem::None || sizeof...(Rest) == 0) {
    return First{};
  } else {
    return first_fault<Rest...>();
  }
}

template <class R, class... Ps, class... Args, std::size_t... Is>
auto fault_among(Prototype<R, Ps...>, TypeList<Args...>, std::index_sequence<Is...>) {
  if constexpr (!Prototype<R, Ps...>::valid) {
    return first_fault<KernelParameter<Is + 1, Ps>..., KernelResult<R, result_problem<R, Ps...>()>>();
  } else if constexpr (sizeof...(Ps) == sizeof...(Args)) {
    return first_fault<KernelArgument<Is + 1, Ps, Args>...>();
  } else {
    return Fault<Problem::ArgumentCount>{};
  }
}

template <auto Kernel, class... Args>
auto fault_of() {
  if constexpr (requires { prototype_of(Kernel); }) {
    using Function = PrototypeOf<Kernel>;
    return fault_among(Function{}, TypeList<Args...>{},
                       std::make_index_sequence<std::tuple_size_v<typename Function::Parameters>>{});
  } else {
    return Fault<Problem::NotAFunction>{};
  }
}

template <auto Kernel, class... Args>
using FaultOf = decltype(fault_of<Kernel, Args...>());

template <auto Kernel>
auto refused_future() {
  if constexpr (requires { prototype_of(Kernel); }) {
    return Future<std::remove_cvref_t<typename PrototypeOf<Kernel>::Result>>();
  } else {
    return Future<int>();
  }
}

// Stands in for the future of a refused launch, so that the refusal is the only error.
template <auto Kernel>
using RefusedFuture = decltype(refused_future<Kernel>());

}  // namespace vcc::detail
