// Plain values, which travel as their bytes, and how a signature and a .npy file describe them.
#pragma once

#include <vcc/detail/fields.hpp>
#include <vcc/detail/formula.hpp>
#include <vcc/half.hpp>

#include <span>
#include <string_view>

namespace vcc::detail {

template <class T>
inline constexpr bool is_span = false;
template <class T, std::size_t Extent>
inline constexpr bool is_span<std::span<T, Extent>> = true;

// A C array or a std::array is `count` of `Element`.
template <class T>
struct ArrayOf {
  static constexpr std::size_t count = 0;
};
template <class T, std::size_t Count>
struct ArrayOf<std::array<T, Count>> {
  using Element = std::remove_cv_t<T>;
  static constexpr std::size_t count = Count;
};
template <class T, std::size_t Count>
struct ArrayOf<T[Count]> : ArrayOf<std::array<T, Count>> {};

template <class T>
concept Complex = std::is_floating_point_v<typename T::value_type> && sizeof(T) == 2 * sizeof(typename T::value_type) &&
                  requires(T number) { number.real(), number.imag(); };

// As far as its fields can be listed. `vcc build` sees the rest.
template <class T>
constexpr bool holds_address() {
  if constexpr (ArrayOf<T>::count != 0) {
    return holds_address<typename ArrayOf<T>::Element>();
  } else if constexpr (field_count<T> != 0) {
    return []<class... Types>(TypeList<Types...>) { return (holds_address<Types>() || ...); }(FieldsOf<T>{});
  } else {
    return std::is_pointer_v<T> || std::is_member_pointer_v<T> || std::is_reference_v<T> || is_span<T> ||
           requires { typename T::traits_type; };
  }
}

template <class T>
concept Plain = Scalar<T> || std::is_enum_v<T> ||
                ((std::is_class_v<T> || std::is_union_v<T> || std::is_bounded_array_v<T>) &&
                 std::is_trivially_copyable_v<T> && !holds_address<T>());

// Gives the fields of a T addresses, without making one.
template <class T>
union Probe {
  char bytes[sizeof(T)] = {};
  T value;
};

template <class T>
inline constexpr Probe<T> probe{};

// Where each field begins. With a bit-field, which has no address, this is no constant.
template <class T>
constexpr auto field_offsets() {
  return visit_fields(probe<T>.value, [](auto, const auto&... fields) {
    std::size_t end = 0;
    const auto offset_of = [&](const void* field, std::size_t size) {
      while (field != &probe<T>.bytes[end]) ++end;
      return std::exchange(end, end + size);
    };
    return std::array{offset_of(__builtin_addressof(fields), sizeof fields)...};
  });
}

template <class T>
constexpr bool has_known_fields() {
  if constexpr (field_count<T> != 0) {
    // The compilers differ on the addresses of packed and of empty fields.
    constexpr bool is_natural = []<class... Types>(TypeList<Types...>) {
      return ((alignof(Types) <= alignof(T) && !std::is_empty_v<Types>) && ...);
    }(FieldsOf<T>{});
    if constexpr (is_natural) return requires { typename FieldCount<field_offsets<T>().back()>; };
  }
  return false;
}

template <class Field>
struct FieldAddress {
  const Field* address;
};

// Both compilers end the text of such an argument with the field's name and some punctuation.
template <class T, auto Address>
constexpr std::string_view last_name_in() {
  constexpr std::string_view punctuation = " &.:>(){}];=";
  std::string_view text = __PRETTY_FUNCTION__;
  text = text.substr(0, text.rfind('}'));
  text = text.substr(0, text.find_last_not_of(punctuation) + 1);
  return text.substr(text.find_last_of(punctuation) + 1);
}

template <class T, std::size_t Place>
constexpr std::string_view field_name() {
  constexpr auto address =
      std::get<Place>(visit_fields(probe<T>.value, [](auto, const auto&... fields) { return std::tuple(&fields...); }));
  return last_name_in<T, FieldAddress<std::remove_cvref_t<decltype(*address)>>{address}>();
}

// As a signature spells it.
template <class T>
constexpr const char* element_name() {
  static_assert(Scalar<T>, "vcc: this takes a tensor of numbers, not of structs or enums");
  constexpr const char* integers[2][4] = {{"u8", "u16", "u32", "u64"}, {"i8", "i16", "i32", "i64"}};
  if (std::is_same_v<T, bool>) return "bool";
  if (std::is_integral_v<T>) return integers[std::is_signed_v<T>][sizeof(T) >= 8 ? 3 : sizeof(T) / 2];
  return std::is_same_v<T, bf16> ? "bf16" : sizeof(T) == 2 ? "f16" : sizeof(T) == 4 ? "f32" : "f64";
}

// Writes a type as the JSON that docs/edf.md calls an element.
template <class T, bool WithNames>
constexpr void describe(TextWriter& out) {
  if constexpr (Scalar<T>) {
    out.put('"');
    out.put(element_name<T>());
    out.put('"');
  } else {
    out.put(R"({"size":)");
    out.number(sizeof(T));
    out.put(R"(,"align":)");
    out.number(alignof(T));
    if constexpr (std::is_enum_v<T>) {
      out.put(R"(,"enum":)");
      describe<std::underlying_type_t<T>, WithNames>(out);
    } else if constexpr (Complex<T>) {
      out.put(R"(,"complex":)");
      describe<typename T::value_type, WithNames>(out);
    } else if constexpr (ArrayOf<T>::count != 0) {
      out.put(R"(,"array":)");
      describe<typename ArrayOf<T>::Element, WithNames>(out);
    } else if constexpr (has_known_fields<T>()) {
      constexpr auto offsets = field_offsets<T>();
      const auto field = [&]<class Type, std::size_t Place>(TypeList<Type>, FieldCount<Place>) {
        out.put(Place == 0 ? R"(,"fields":[[)" : ",[");
        out.number(static_cast<Index>(offsets[Place]));
        out.put(',');
        describe<Type, WithNames>(out);
        if constexpr (WithNames) {
          out.put(",\"");
          for (const char letter : field_name<T, Place>()) out.put(letter);
          out.put('"');
        }
        out.put(']');
      };
      [&]<class... Types, std::size_t... Places>(TypeList<Types...>, std::index_sequence<Places...>) {
        (field(TypeList<Types>{}, FieldCount<Places>{}), ...);
      }(FieldsOf<T>{}, std::make_index_sequence<field_count<T>>{});
      out.put(']');
    }
    out.put('}');
  }
}

template <class T>
inline constexpr auto named_description = [] {
  constexpr auto write = [](char* text) {
    TextWriter out{text};
    describe<T, true>(out);
    return out.size;
  };
  std::array<char, write(nullptr) + 1> text{};
  write(text.data());
  return text;
}();

// For read_npy and write_npy.
template <class T>
constexpr const char* npy_element() {
  if constexpr (Scalar<T>) {
    return element_name<T>();
  } else {
    return named_description<T>.data();
  }
}

}  // namespace vcc::detail
