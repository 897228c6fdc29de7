// The fields of an aggregate. C++20 cannot list them, but it can count its initialisers and bind that many names.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

namespace vcc::detail {

inline constexpr std::size_t most_fields = 32;

template <class... Types>
struct TypeList {
  template <class... More>
  constexpr TypeList<Types..., More...> operator+(TypeList<More...>) const {
    return {};
  }
};

template <std::size_t Count>
using FieldCount = std::integral_constant<std::size_t, Count>;

template <class T>
struct AnyField {
  template <class U>
    requires(!std::is_same_v<U, T>)
  operator U() const;
};

// A structured binding of a type with a base or an anonymous union is an error, so those must be seen first.
template <class T>
struct AwkwardField {
  template <class U>
    requires(std::is_union_v<U> || (std::is_base_of_v<U, T> && !std::is_same_v<U, T>))
  operator U() const;
};

#define VCC_REPEAT_1(X) X(1)
#define VCC_REPEAT_2(X) VCC_REPEAT_1(X), X(2)
#define VCC_REPEAT_3(X) VCC_REPEAT_2(X), X(3)
#define VCC_REPEAT_4(X) VCC_REPEAT_3(X), X(4)
#define VCC_REPEAT_5(X) VCC_REPEAT_4(X), X(5)
#define VCC_REPEAT_6(X) VCC_REPEAT_5(X), X(6)
#define VCC_REPEAT_7(X) VCC_REPEAT_6(X), X(7)
#define VCC_REPEAT_8(X) VCC_REPEAT_7(X), X(8)
#define VCC_REPEAT_9(X) VCC_REPEAT_8(X), X(9)
#define VCC_REPEAT_10(X) VCC_REPEAT_9(X), X(10)
#define VCC_REPEAT_11(X) VCC_REPEAT_10(X), X(11)
#define VCC_REPEAT_12(X) VCC_REPEAT_11(X), X(12)
#define VCC_REPEAT_13(X) VCC_REPEAT_12(X), X(13)
#define VCC_REPEAT_14(X) VCC_REPEAT_13(X), X(14)
#define VCC_REPEAT_15(X) VCC_REPEAT_14(X), X(15)
#define VCC_REPEAT_16(X) VCC_REPEAT_15(X), X(16)
#define VCC_REPEAT_17(X) VCC_REPEAT_16(X), X(17)
#define VCC_REPEAT_18(X) VCC_REPEAT_17(X), X(18)
#define VCC_REPEAT_19(X) VCC_REPEAT_18(X), X(19)
#define VCC_REPEAT_20(X) VCC_REPEAT_19(X), X(20)
#define VCC_REPEAT_21(X) VCC_REPEAT_20(X), X(21)
#define VCC_REPEAT_22(X) VCC_REPEAT_21(X), X(22)
#define VCC_REPEAT_23(X) VCC_REPEAT_22(X), X(23)
#define VCC_REPEAT_24(X) VCC_REPEAT_23(X), X(24)
#define VCC_REPEAT_25(X) VCC_REPEAT_24(X), X(25)
#define VCC_REPEAT_26(X) VCC_REPEAT_25(X), X(26)
#define VCC_REPEAT_27(X) VCC_REPEAT_26(X), X(27)
#define VCC_REPEAT_28(X) VCC_REPEAT_27(X), X(28)
#define VCC_REPEAT_29(X) VCC_REPEAT_28(X), X(29)
#define VCC_REPEAT_30(X) VCC_REPEAT_29(X), X(30)
#define VCC_REPEAT_31(X) VCC_REPEAT_30(X), X(31)
#define VCC_REPEAT_32(X) VCC_REPEAT_31(X), X(32)

#define VCC_EMPTY(number) \
  {                       \
  }
#define VCC_NAME(number) field##number
#define VCC_TYPE(number) decltype(field##number)
#define VCC_FIELDS(count)                                                                   \
  template <class T, class... Next>                                                         \
  static constexpr bool takes(FieldCount<count>) {                                          \
    return requires { T{VCC_REPEAT_##count(VCC_EMPTY), Next{}...}; };                       \
  }                                                                                         \
  template <class T, class Visit>                                                           \
  static constexpr auto visit(FieldCount<count>, T& value, Visit&& visitor) {               \
    auto& [VCC_REPEAT_##count(VCC_NAME)] = value;                                           \
    return visitor(TypeList<VCC_REPEAT_##count(VCC_TYPE)>{}, VCC_REPEAT_##count(VCC_NAME)); \
  }

struct Fields {
  // Whether T can be initialised from that many empty braces, and then from these.
  template <class T, class... Next>
  static constexpr bool takes(FieldCount<0>) {
    return requires { T{Next{}...}; };
  }
  // clang-format off
  VCC_FIELDS(1) VCC_FIELDS(2) VCC_FIELDS(3) VCC_FIELDS(4) VCC_FIELDS(5) VCC_FIELDS(6) VCC_FIELDS(7)
  VCC_FIELDS(8) VCC_FIELDS(9) VCC_FIELDS(10) VCC_FIELDS(11) VCC_FIELDS(12) VCC_FIELDS(13) VCC_FIELDS(14)
  VCC_FIELDS(15) VCC_FIELDS(16) VCC_FIELDS(17) VCC_FIELDS(18) VCC_FIELDS(19) VCC_FIELDS(20) VCC_FIELDS(21)
  VCC_FIELDS(22) VCC_FIELDS(23) VCC_FIELDS(24) VCC_FIELDS(25) VCC_FIELDS(26) VCC_FIELDS(27) VCC_FIELDS(28)
  VCC_FIELDS(29) VCC_FIELDS(30) VCC_FIELDS(31) VCC_FIELDS(32)
  // clang-format on
};

#undef VCC_FIELDS
#undef VCC_TYPE
#undef VCC_NAME
#undef VCC_EMPTY

template <class T, std::size_t Count = 0>
constexpr std::size_t count_initialisers() {
  if constexpr (Fields::takes<T, AwkwardField<T>>(FieldCount<Count>{})) {
    return 0;
  } else if constexpr (Count < most_fields && Fields::takes<T>(FieldCount < Count<most_fields ? Count + 1 : 0>{})) {
    return count_initialisers<T, Count + 1>();
  } else {
    return Fields::takes<T, AnyField<T>>(FieldCount<Count>{}) ? 0 : Count;
  }
}

template <class T>
constexpr std::size_t count_fields(std::type_identity<T>) {
  if constexpr (std::is_class_v<T> && !requires { std::tuple_size<T>::value; }) {
    if constexpr (std::is_aggregate_v<T>) return count_initialisers<T>();
  }
  return 0;
}

template <class First, class Second>
constexpr std::size_t count_fields(std::type_identity<std::pair<First, Second>>) {
  return 2;
}

template <class T, std::size_t Size>
constexpr std::size_t count_fields(std::type_identity<std::array<T, Size>>) {
  return Size <= most_fields ? Size : 0;
}

// 0 if they cannot be listed.
template <class T>
inline constexpr std::size_t field_count = count_fields(std::type_identity<std::remove_cv_t<T>>{});

// Calls `visitor` with a TypeList of the fields' declared types, and then the fields.
template <class T, class Visit>
constexpr auto visit_fields(T& value, Visit&& visitor) {
  return Fields::visit(FieldCount<field_count<T>>{}, value, visitor);
}

struct FieldTypes {
  template <class... Types>
  constexpr auto operator()(TypeList<Types...>, const auto&...) const {
    return TypeList<std::remove_cv_t<Types>...>{};
  }
};

template <class T>
using FieldsOf = decltype(visit_fields(std::declval<const T&>(), FieldTypes{}));

}  // namespace vcc::detail
