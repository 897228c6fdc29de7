// The types that can cross between the host and a kernel: the closed set, and those that a launch turns into it.
#pragma once

#include <vcc/detail/cells.hpp>

#include <array>
#include <tuple>
#include <type_traits>

namespace vcc {
namespace detail {

enum class Kind { None, Void, Scalar, Array, Tuple, Type, Context, View, Tensor, Plain, Span, Aggregate, HostTensor };

// Overloads in a class, unlike specialisations of a trait, cannot be added to from outside.
struct Kinds final {
  template <class T>
  using Tag = std::type_identity<T>;

  template <class T>
  static constexpr Kind of(Tag<T>) {
    if constexpr (std::is_void_v<T>) {
      return Kind::Void;
    } else if constexpr (std::is_same_v<T, Context>) {
      return Kind::Context;
    } else if constexpr (Plain<T>) {
      return Scalar<T> ? Kind::Scalar : Kind::Plain;
    } else {
      return is_span<T> || std::is_pointer_v<T> ? Kind::Span : field_count<T> != 0 ? Kind::Aggregate : Kind::None;
    }
  }
  template <Scalar T, std::size_t Size>
  static constexpr Kind of(Tag<std::array<T, Size>>) {
    return Kind::Array;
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

template <class T>
inline constexpr bool has_cells =
    kind_of<T>() == Kind::View || kind_of<T>() == Kind::Tensor || kind_of<T>() == Kind::HostTensor;

template <class T>
inline constexpr bool has_items = kind_of<T>() == Kind::Tuple || kind_of<T>() == Kind::Aggregate;

template <class... Items>
std::tuple<Items...> tuple_of(TypeList<Items...>);
template <class T>
  requires(field_count<T> != 0)
decltype(tuple_of(FieldsOf<T>{})) tuple_of(std::type_identity<T>);
template <class... Items>
std::tuple<Items...> tuple_of(std::type_identity<std::tuple<Items...>>);

// A tuple, or the tuple of an aggregate's fields.
template <class T>
using TupleOf = decltype(tuple_of(std::type_identity<std::remove_cvref_t<T>>{}));

// A pointer to rows, as in `double (*a)[100]`, has the rows' numbers as its cells.
template <class T>
struct SpanOf;
template <class T, std::size_t Extent>
struct SpanOf<std::span<T, Extent>> {
  using Pointee = T;
  using Cell = std::remove_const_t<std::remove_all_extents_t<T>>;
  static constexpr std::size_t extent = Extent;
};
template <class T>
struct SpanOf<T*> {
  using Pointee = T;
  using Cell = std::remove_const_t<std::remove_all_extents_t<T>>;
  static constexpr std::size_t extent = std::dynamic_extent;
};

// Why a type cannot be a parameter or a result, or a launch cannot be made. An attribute needs the texts as literals.
#define VCC_PROBLEMS(X)                                                                                                \
  X(HostTensor, "a HostTensor stays on the host; take a std::span, or take a View and pass tensor.to_hbm(ctx)")        \
  X(Container, "a container stays on the host; take a std::span, and pass the container")                              \
  X(LongDouble, "devices have no long double; use double")                                                             \
  X(PointerField, "a pointer or a container in a struct means nothing on a device; use a std::span or an index")       \
  X(Cell, "a cell is a number, an enum, or a trivially copyable type with no pointer inside")                          \
  X(ArrayField, "a struct that holds a view or a span cannot hold a C array; use std::array")                          \
  X(UserType, "it is not trivially copyable, nor an aggregate of parameters; pass its fields one by one")              \
  X(Reference, "a write through this reference could not reach the caller; return the new value, or take a std::span") \
  X(ContextForm, "a context is taken as vcc::Context&")                                                                \
  X(BorrowedResult, "a view, span, pointer, reference or Context cannot be a result; return an HbmTensor or a value")  \
  X(UnknownAxis, "each run-time axis of a returned tensor must also be an axis of a parameter")                        \
  X(NotAFunction, "a kernel is a free function or a static member, with no C-style '...'")                             \
  X(ArgumentCount, "the number of arguments differs from the kernel's number of parameters")                           \
  X(HostArgument, "a HostTensor stays on the host; pass tensor.to_hbm(ctx)")                                           \
  X(ContainerArgument, "a container is no View; let the kernel take a std::span, or upload a HostTensor")              \
  X(TensorArgument,                                                                                                    \
    "pass a tensor with the parameter's element type and axes (see rename), not const if the kernel writes it, and "   \
    "with std::move if the kernel takes an HbmTensor by value")                                                        \
  X(PointerArgument, "a bare pointer has no size; pass the container, or std::span(pointer, size)")                    \
  X(SpanArgument, "pass a contiguous container of the parameter's element type, not const if the kernel writes it")    \
  X(ValueArgument, "the argument does not convert to the parameter's type")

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
  if (std::is_same_v<T, long double>) return Problem::LongDouble;
  if (requires(T& container) { container.begin(); }) return Problem::Container;
  return holds_address<T>() ? Problem::PointerField : Problem::UserType;
}

template <class Cell>
constexpr Problem cell_problem() {
  if (Plain<Cell>) return Problem::None;
  if (std::is_same_v<Cell, long double>) return Problem::LongDouble;
  return std::is_class_v<Cell> && holds_address<Cell>() ? Problem::PointerField : Problem::Cell;
}

template <class P, bool InTuple = false>
constexpr Problem parameter_problem();

template <class Field>
constexpr Problem field_problem() {
  if (std::is_pointer_v<Field> || std::is_reference_v<Field>) return Problem::PointerField;
  if (std::is_array_v<Field>) return holds_address<Field>() ? Problem::PointerField : Problem::ArrayField;
  constexpr Problem problem = parameter_problem<Field, true>();
  return problem == Problem::Container ? Problem::PointerField : problem;
}

template <class P, bool InTuple>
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
  } else if constexpr (has_items<T>) {
    return []<class... Items>(std::type_identity<std::tuple<Items...>>) {
      return first_problem((kind == Kind::Tuple ? parameter_problem<Items, true>() : field_problem<Items>())...);
    }(std::type_identity<TupleOf<T>>{});
  } else if constexpr (kind == Kind::Span) {
    return cell_problem<typename SpanOf<T>::Cell>();
  } else if constexpr (has_cells<T>) {
    return cell_problem<std::remove_const_t<typename T::Element>>();
  } else {
    return Problem::None;
  }
}

// Whether a launch sends it as it is.
template <class P>
constexpr bool is_in_closed_set() {
  constexpr Kind kind = kind_of<P>();
  if constexpr (kind == Kind::Tuple) {
    return []<class... Items>(std::type_identity<std::tuple<Items...>>) {
      return (is_in_closed_set<Items>() && ...);
    }(std::type_identity<TupleOf<P>>{});
  } else {
    return kind != Kind::Plain && kind != Kind::Span && kind != Kind::Aggregate;
  }
}

// Whether parameter type P holds a tensor with axis A.
template <class A, class P>
constexpr bool carries_axis() {
  using T = std::remove_cvref_t<P>;
  if constexpr (kind_of<T>() == Kind::View || kind_of<T>() == Kind::Tensor) {
    return T::Layout::template has<A>;
  } else if constexpr (has_items<T>) {
    return []<class... Items>(std::type_identity<std::tuple<Items...>>) {
      return (carries_axis<A, Items>() || ...);
    }(std::type_identity<TupleOf<T>>{});
  } else {
    return false;
  }
}

template <class R, class... Parameters>
constexpr Problem result_problem() {
  using T = std::remove_cvref_t<R>;
  constexpr Kind kind = kind_of<T>();
  if constexpr (std::is_reference_v<R> || kind == Kind::View || kind == Kind::Span || kind == Kind::Context) {
    return Problem::BorrowedResult;
  } else if constexpr (parameter_problem<T>() != Problem::None) {
    return parameter_problem<T>();
  } else if constexpr (has_items<T>) {
    return []<class... Items>(std::type_identity<std::tuple<Items...>>) {
      return first_problem(result_problem<Items, Parameters...>()...);
    }(std::type_identity<TupleOf<T>>{});
  } else if constexpr (kind == Kind::Tensor) {
    return []<class... Axes>(AxisList<Axes...>) {
      const bool known = ((Axes::size != dynamic || carries_axis<Axes, std::tuple<Parameters...>>()) && ...);
      return known ? Problem::None : Problem::UnknownAxis;
    }(typename T::Layout::Axes{});
  } else {
    return Problem::None;
  }
}

}  // namespace detail

template <class T>
concept DeviceSend = detail::parameter_problem<T>() == detail::Problem::None && detail::is_in_closed_set<T>();

}  // namespace vcc
