// Running a kernel: `vcc::launch<f>(args...)`.
#pragma once

#include <vcc/detail/entry.hpp>
#include <vcc/detail/refusal.hpp>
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
  } else if constexpr (kind_of<T>() == Kind::Aggregate && !std::is_copy_constructible_v<T> &&
                       !std::is_lvalue_reference_v<P>) {
    visit_fields(argument,
                 []<class... Types>(TypeList<Types...>, auto&... fields) { (finish_move<Types>(fields), ...); });
  }
}

template <auto Kernel, bool CpuOnly, class R, class... Ps, class... Args>
Future<std::remove_cv_t<R>> launch_each(Prototype<R, Ps...>, ContextState* context, Args&&... args) {
  std::array<Slot, WireFor<Kernel>::slots> slots;
  std::array<Buffer*, WireFor<Kernel>::tensors> buffers;
  Sender sender{kernel_record<Kernel>, slots.data(), buffers.data(), context};
  std::array<FutureArgument, futures_in<std::tuple<Args...>>> futures;
  sender.future = futures.data();
  ((send_argument<Ps>(sender, args), ++sender.parameter), ...);
  Future<std::remove_cv_t<R>> future(
      queue_launch(sender.kernel, {slots.data(), buffers.data(), sender.context, CpuOnly}, futures.data(),
                   futures.size()),
      [](Task* task, const Slot* results) {
        Receiver receiver{task, results};
        return WireOf<R>::receive(receiver);
      });
  (finish_move<Ps>(args), ...);
  return future;
}

template <auto Kernel, bool CpuOnly, class... Args>
auto launch_on(ContextState* context, Args&&... args) {
  host_only("launch a kernel");
  const auto each = [&](auto&&... values) {
    return launch_each<Kernel, CpuOnly>(PrototypeOf<Kernel>{}, context, values...);
  };
  if constexpr (TakesEach<Kernel, Args...>) {
    return each(args...);
  } else {
    return std::apply(each, args...);
  }
}

}  // namespace detail

// Whether `launch<Kernel>` can be given these arguments.
template <auto Kernel, class... Args>
concept DeviceFn =
    detail::Sendable<Kernel> && (detail::TakesEach<Kernel, Args...> || detail::TakesSpread<Kernel, Args...>);

// Queues Kernel(args...) on the context that holds the tensors. One tuple may stand for all the arguments, and a future
// for a number or a plain value. A fault in the arguments is thrown here; a failure of the kernel is thrown by the
// future. A launch that is given the host's memory waits, and so throws both.
template <auto Kernel, class B = CurrentBackend, class... Args>
  requires DeviceFn<Kernel, Args...>
Future<typename detail::PrototypeOf<Kernel>::Result> launch(Args&&... args) {
  return detail::launch_on<Kernel, std::is_same_v<B, Cpu>>(nullptr, std::forward<Args>(args)...);
}

// These say why DeviceFn does not hold, at the caller's line, and in fewer words than the compiler would. `vcc build`
// reports a kernel's own types at the kernel.
#define VCC_LAUNCH_WITH(name)                                                                                       \
  template <auto Kernel, class B = CurrentBackend, class... Args, class Fault = detail::FaultOf<Kernel, Args&&...>> \
    requires(!DeviceFn<Kernel, Args...> && !Fault::is_reported_by_vcc && Fault::problem == detail::Problem::name)
#ifdef __clang__
#define VCC_REFUSE(name, text) \
  VCC_LAUNCH_WITH(name) [[clang::unavailable("vcc: " text)]] detail::RefusedFuture<Kernel> launch(Args&&...);
#else
// g++ would report an unavailable function twice.
#define VCC_REFUSE(name, text) VCC_LAUNCH_WITH(name) detail::Advice<"vcc: " text> launch(Args&&...) = delete;
#endif
VCC_PROBLEMS(VCC_REFUSE)
#undef VCC_REFUSE
#undef VCC_LAUNCH_WITH

template <auto Kernel, class B = CurrentBackend, class... Args>
  requires detail::FaultOf<Kernel, Args&&...>::is_reported_by_vcc
detail::RefusedFuture<Kernel> launch(Args&&...) {
  return {};
}

template <auto Kernel, class... Args>
auto Context::launch(Args&&... args) {
  if constexpr (DeviceFn<Kernel, Args...>) {
    return detail::launch_on<Kernel, false>(checked_state(), std::forward<Args>(args)...);
  } else {
    return vcc::launch<Kernel>(std::forward<Args>(args)...);
  }
}

}  // namespace vcc
