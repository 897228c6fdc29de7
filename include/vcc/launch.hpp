// Running a kernel: `vcc::launch<f>(args...)`.
#pragma once

#include <vcc/detail/entry.hpp>
#include <vcc/future.hpp>

#include <array>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace vcc {
namespace detail {

template <class T>
const char* mangled_name() {
#if defined(__cpp_rtti)
  return typeid(T).name();
#elif defined(__cpp_exceptions)
  return name_of_thrown_type([] { throw T{}; });
#else
  static_assert(never<T>, "vcc: a launch finds its kernel by a type's name, which needs RTTI or exceptions");
  return nullptr;
#endif
}

template <auto Kernel>
inline constinit KernelRecord kernel_record{kernel_signature<Kernel>(), kernel_entry<Kernel>,
                                            mangled_name<KernelId<Kernel>>, mangled_name<decltype(Kernel)>, nullptr};

template <auto Kernel>
concept Sendable = PrototypeOf<Kernel>::valid;

template <auto Kernel>
using WireFor = Wire<typename PrototypeOf<Kernel>::Parameters>;

template <auto Kernel, class... Args>
concept TakesEach = WireFor<Kernel>::template accepts<std::tuple<Args&&...>>;

template <auto Kernel, class... Args>
concept TakesSpread = sizeof...(Args) == 1 && (WireFor<Kernel>::template accepts<Args&&> && ...);

// Leaves the caller's tensor empty where the kernel took it by value.
template <class P, class Arg>
void finish_move([[maybe_unused]] Arg&& argument) {
  using T = std::remove_cvref_t<P>;
  if constexpr (kind_of<T>() == Kind::Tensor && !std::is_lvalue_reference_v<P>) {
    argument = T();
  } else if constexpr (kind_of<T>() == Kind::Tuple) {
    unrolled<std::tuple_size_v<T>>([&](auto i) { finish_move<std::tuple_element_t<i, T>>(std::get<i>(argument)); });
  }
}

template <auto Kernel, bool CpuOnly, class R, class... Ps, class... Args>
Future<std::remove_cv_t<R>> launch_each(Prototype<R, Ps...>, Args&&... args) {
  std::array<Slot, WireFor<Kernel>::slots> slots;
  std::array<Buffer*, WireFor<Kernel>::tensors> buffers;
  Sender sender{kernel_record<Kernel>, slots.data(), buffers.data()};
  ((WireOf<Ps>::send(sender, args), ++sender.parameter), ...);
  Future<std::remove_cv_t<R>> future(
      queue_launch(sender.kernel, {slots.data(), buffers.data(), sender.context, CpuOnly}),
      [](Task* task, const Slot* results) {
        Receiver receiver{task, results};
        return WireOf<R>::receive(receiver);
      });
  (finish_move<Ps>(args), ...);
  return future;
}

// Instantiated to fail, as KernelParameter is.
template <int Position, class Parameter, class Argument>
struct KernelArgument {
  static constexpr bool passed = passes<Parameter, Argument>();
  static constexpr bool on_host = kind_of<Argument>() == Kind::HostTensor;
  static constexpr bool foreign = kind_of<Argument>() == Kind::None;
  static constexpr bool wants_tensor = kind_of<Parameter>() == Kind::View || kind_of<Parameter>() == Kind::Tensor;
  static_assert(passed || !on_host, "vcc: bad argument: a HostTensor stays on the host; pass tensor.to_hbm(ctx)");
  static_assert(passed || !wants_tensor || !foreign,
                "vcc: bad argument: a container or pointer stays on the host; pass "
                "HostTensor::from_vector(...).to_hbm(ctx)");
  static_assert(passed || on_host || !wants_tensor || foreign,
                "vcc: bad argument: pass a tensor with the parameter's element type and axes (see rename), not const "
                "if the kernel writes it, and with std::move if the kernel takes an HbmTensor by value");
  static_assert(passed || on_host || wants_tensor, "vcc: bad argument: it does not convert to the parameter's type");
};

template <class R, class... Ps, class... Args>
void explain_refusal(Prototype<R, Ps...> prototype, std::type_identity<Args>...) {
  [&]<std::size_t... Is>(std::index_sequence<Is...>) {
    if constexpr (!decltype(prototype)::valid) {
      (void)KernelResult<R, result_problem<R, Ps...>()>{};
      ((void)KernelParameter<Is + 1, Ps>{}, ...);
    } else if constexpr (sizeof...(Ps) == sizeof...(Args)) {
      ((void)KernelArgument<Is + 1, Ps, Args>{}, ...);
    } else {
      static_assert(never<R>, "vcc: the number of arguments differs from the kernel's number of parameters");
    }
  }(std::index_sequence_for<Ps...>{});
}

// Stands in for the future of a refused launch, so that the refusal is the only error.
struct Refused {
  int get() const;
};

}  // namespace detail

// Whether `launch<Kernel>` can be given these arguments.
template <auto Kernel, class... Args>
concept DeviceFn =
    detail::Sendable<Kernel> && (detail::TakesEach<Kernel, Args...> || detail::TakesSpread<Kernel, Args...>);

// Queues Kernel(args...) on the context that holds the tensors. One tuple may stand for all the arguments.
// A fault in the arguments is thrown here; a failure of the kernel is thrown by the future.
template <auto Kernel, class B = CurrentBackend, class... Args>
  requires DeviceFn<Kernel, Args...>
Future<typename detail::PrototypeOf<Kernel>::Result> launch(Args&&... args) {
  detail::host_only("launch a kernel");
  const auto each = [](auto&&... values) {
    return detail::launch_each<Kernel, std::is_same_v<B, Cpu>>(detail::PrototypeOf<Kernel>{}, values...);
  };
  if constexpr (detail::TakesEach<Kernel, Args...>) {
    return each(args...);
  } else {
    return std::apply(each, args...);
  }
}

// Says why DeviceFn does not hold, in fewer words than the compiler would.
template <auto Kernel, class B = CurrentBackend, class... Args>
  requires(!DeviceFn<Kernel, Args...>)
detail::Refused launch(Args&&...) {
  if constexpr (requires { detail::prototype_of(Kernel); }) {
    detail::explain_refusal(detail::PrototypeOf<Kernel>{}, std::type_identity<Args&&>{}...);
  } else {
    static_assert(detail::never<B>, "vcc: a kernel is a free function or a static member, with no C-style '...'");
  }
  return {};
}

}  // namespace vcc
