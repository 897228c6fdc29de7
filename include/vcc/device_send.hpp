// The closed set of types that can cross between the host and a kernel.
#pragma once

#include <vcc/detail/cells.hpp>

#include <array>
#include <tuple>
#include <type_traits>

namespace vcc {
namespace detail {

enum class Kind { None, Void, Scalar, Array, Tuple, Type, Context, View, Tensor, HostTensor };

// Overloads in a class, unlike specialisations of a trait, cannot be added to from outside.
struct Kinds final {
  template <class T>
  using Tag = std::type_identity<T>;

  template <class T>
  static constexpr Kind of(Tag<T>) {
    if constexpr (std::is_void_v<T>) return Kind::Void;
    if constexpr (std::is_arithmetic_v<T> || is_half<T>) return Scalar<T> ? Kind::Scalar : Kind::None;
    return std::is_same_v<T, Context> ? Kind::Context : Kind::None;
  }
  template <class T, std::size_t Size>
  static constexpr Kind of(Tag<std::array<T, Size>>) {
    return Scalar<T> ? Kind::Array : Kind::None;
  }
  template <class... Items>
  static constexpr Kind of(Tag<std::tuple<Items...>>) {
    return Kind::Tuple;
  }
  template <class T>
  static constexpr Kind of(Tag<std::type_identity<T>>) {
    return Kind::Type;
  }
  template <class T, class M>
  static constexpr Kind of(Tag<View<T, M>>) {
    return Kind::View;
  }
  template <class T, class M, class Chip>
  static constexpr Kind of(Tag<HbmTensor<T, M, Chip>>) {
    return Kind::Tensor;
  }
  template <class T, class M>
  static constexpr Kind of(Tag<HostTensor<T, M>>) {
    return Kind::HostTensor;
  }
};

template <class T>
constexpr Kind kind_of() {
  return Kinds::of(std::type_identity<std::remove_cvref_t<T>>{});
}

// Why a type cannot be a parameter or a result. The texts serve both compilers, and static_assert needs literals.
#define VCC_PROBLEMS(X)                                                                                        \
  X(HostTensor, "a HostTensor stays on the host; take a View or an HbmTensor, and pass tensor.to_hbm(ctx)")    \
  X(Pointer, "a pointer means nothing on a device; take a View or an HbmTensor")                               \
  X(Container, "a container stays on the host; take a View or an HbmTensor, or a std::array of a few scalars") \
  X(LongDouble, "devices have no long double; use double")                                                     \
  X(Enumeration, "an enum cannot be sent to a device; pass its underlying integer")                            \
  X(UserType, "a user-defined type cannot be sent to a device; pass its fields as scalars or in a std::tuple") \
  X(Reference,                                                                                                 \
    "a write through this reference could not reach the caller; take it by value, and return any new value")   \
  X(ContextForm, "a context is taken as vcc::Context&")                                                        \
  X(BorrowedResult, "a View, a Context or a reference cannot be a result; return an HbmTensor or a value")     \
  X(UnknownAxis, "each run-time axis of a returned tensor must also be an axis of a parameter")

enum class Problem {
  None,
#define VCC_ENUMERATOR(name, text) name,
  VCC_PROBLEMS(VCC_ENUMERATOR)
#undef VCC_ENUMERATOR
};

constexpr const char* explain(Problem problem) {
#define VCC_TEXT(name, text) \
  if (problem == Problem::name) return text;
  VCC_PROBLEMS(VCC_TEXT)
#undef VCC_TEXT
  return "";
}

template <class... Problems>
constexpr Problem first_problem(Problems... problems) {
  Problem first = Problem::None;
  (void)(((first = problems) != Problem::None) || ...);
  return first;
}

template <class T>
constexpr Problem foreign_type_problem() {
  if (kind_of<T>() == Kind::HostTensor) return Problem::HostTensor;
  if (std::is_pointer_v<std::decay_t<T>>) return Problem::Pointer;
  if (std::is_same_v<T, long double>) return Problem::LongDouble;
  if (std::is_enum_v<T>) return Problem::Enumeration;
  return requires(T& container) { container.begin(); } ? Problem::Container : Problem::UserType;
}

template <class P, bool InTuple = false>
constexpr Problem parameter_problem() {
  using T = std::remove_cvref_t<P>;
  constexpr Kind kind = kind_of<T>();
  constexpr bool writable = std::is_lvalue_reference_v<P> && !std::is_const_v<std::remove_reference_t<P>>;
  if constexpr (kind == Kind::None || kind == Kind::HostTensor) {
    return foreign_type_problem<T>();
  } else if constexpr (kind == Kind::Context) {
    return writable ? Problem::None : Problem::ContextForm;
  } else if constexpr (InTuple ? std::is_reference_v<P> : writable && kind != Kind::Tensor) {
    return Problem::Reference;
  } else if constexpr (kind == Kind::Tuple) {
    return []<class... Items>(std::type_identity<std::tuple<Items...>>) {
      return first_problem(parameter_problem<Items, true>()...);
    }(std::type_identity<T>{});
  } else {
    return Problem::None;
  }
}

// Whether parameter type P holds a tensor with axis A.
template <class A, class P>
constexpr bool carries_axis() {
  using T = std::remove_cvref_t<P>;
  if constexpr (kind_of<T>() == Kind::View || kind_of<T>() == Kind::Tensor) {
    return T::Layout::template has<A>;
  } else if constexpr (kind_of<T>() == Kind::Tuple) {
    return []<class... Items>(std::type_identity<std::tuple<Items...>>) {
      return (carries_axis<A, Items>() || ...);
    }(std::type_identity<T>{});
  } else {
    return false;
  }
}

template <class R, class... Parameters>
constexpr Problem result_problem() {
  using T = std::remove_cvref_t<R>;
  constexpr Kind kind = kind_of<T>();
  if constexpr (std::is_reference_v<R> || kind == Kind::View || kind == Kind::Context) {
    return Problem::BorrowedResult;
  } else if constexpr (kind == Kind::Tuple) {
    return []<class... Items>(std::type_identity<std::tuple<Items...>>) {
      return first_problem(result_problem<Items, Parameters...>()...);
    }(std::type_identity<T>{});
  } else if constexpr (kind == Kind::Tensor) {
    return []<class... Axes>(AxisList<Axes...>) {
      const bool known = ((Axes::size != dynamic || carries_axis<Axes, std::tuple<Parameters...>>()) && ...);
      return known ? Problem::None : Problem::UnknownAxis;
    }(typename T::Layout::Axes{});
  } else {
    return parameter_problem<T>();
  }
}

// Instantiated to fail: the compiler prints the position and type, and the assertion says what to do.
template <int Position, class Type, Problem Found = parameter_problem<Type>()>
struct KernelParameter {
#define VCC_ASSERT(name, text) static_assert(Found != Problem::name, "vcc: bad kernel parameter: " text);
  VCC_PROBLEMS(VCC_ASSERT)
#undef VCC_ASSERT
};

template <class Type, Problem Found>
struct KernelResult {
#define VCC_ASSERT(name, text) static_assert(Found != Problem::name, "vcc: bad kernel result: " text);
  VCC_PROBLEMS(VCC_ASSERT)
#undef VCC_ASSERT
};

#undef VCC_PROBLEMS

}  // namespace detail

template <class T>
concept DeviceSend = detail::parameter_problem<T>() == detail::Problem::None;

}  // namespace vcc
