// The one way into a kernel: from slots, through the function, to slots. The host compiler's instantiation is the
// original body; vcc's compiler instantiates the same template and compiles it for devices.
#pragma once

#include <vcc/detail/assert.hpp>
#include <vcc/detail/plain_wire.hpp>

#include <type_traits>
#include <utility>

namespace vcc::detail {

// Holds an argument for as long as the call lasts.
template <class P>
struct Held {
  decltype(WireOf<P>::unpack(nullptr, std::declval<Context&>())) value;
  const Slot* slot;

  P&& pass() { return static_cast<P&&>(value); }

  // The caller's tensor would not follow a swap or an assignment, so that must not go unnoticed.
  void check() const {
    if constexpr (kind_of<P>() == Kind::Tensor && std::is_lvalue_reference_v<P>) {
      if (Access::cells(value).data != slot->address)
        fail("a kernel cannot replace a tensor that it takes by reference");
    }
  }
};

template <class R, class... Ps>
struct Prototype {
  using Result = std::remove_cv_t<R>;
  using Parameters = std::tuple<Ps...>;
  using Types = std::tuple<R, Ps...>;

  // The result's problem, then each parameter's.
  static constexpr Problem problems[] = {result_problem<R, Ps...>(), parameter_problem<Ps>()...};
  static constexpr bool valid = first_problem(result_problem<R, Ps...>(), parameter_problem<Ps>()...) == Problem::None;

  static constexpr const char* signature() { return signature_text<Result, Ps...>.data(); }

  template <auto Kernel>
  static void call([[maybe_unused]] Slot* results, Held<Ps>&&... held) {
    if constexpr (std::is_void_v<R>) {
      Kernel(held.pass()...);
    } else {
      Result result = Kernel(held.pass()...);
      Wire<Result>::pack(result, results);
    }
    (held.check(), ...);
  }

  template <auto Kernel, std::size_t... Is>
  static void enter(KernelHost* host, [[maybe_unused]] const Slot* arguments, Slot* results,
                    std::index_sequence<Is...>) {
    auto context = Access::make<Context>(host);
    using All = Wire<Parameters>;
    call<Kernel>(results, Held<Ps>{WireOf<Ps>::unpack(arguments + All::template start<Is>, context),
                                   arguments + All::template start<Is>}...);
  }
};

template <class R, class... Ps>
Prototype<R, Ps...> prototype_of(R (*)(Ps...));

template <auto Kernel>
using PrototypeOf = decltype(prototype_of(Kernel));

// Its mangled name spells out the kernel's qualified name and template arguments.
template <auto Kernel>
struct KernelId {};

template <auto Kernel>
void kernel_entry(KernelHost* host, const Slot* arguments, Slot* results) {
  using Function = PrototypeOf<Kernel>;
  Function::template enter<Kernel>(host, arguments, results,
                                   std::make_index_sequence<std::tuple_size_v<typename Function::Parameters>>{});
}

// What vcc's compiler asks of a kernel: its id, the problem and the records of its result (position 0) or of a
// parameter, and its signature.
template <auto Kernel>
KernelId<Kernel> kernel_id();

template <auto Kernel, int Position>
constexpr const char* kernel_problem() {
  return explain(PrototypeOf<Kernel>::problems[Position]);
}

template <auto Kernel, int Position>
auto kernel_records() {
  return records_in<std::tuple_element_t<Position, typename PrototypeOf<Kernel>::Types>>();
}

template <auto Kernel>
constexpr const char* kernel_signature() {
  return PrototypeOf<Kernel>::signature();
}

}  // namespace vcc::detail
