// A kernel's signature as JSON text, built at compile time. The artifact holds the text that vcc's compiler made, the
// program holds the host compiler's, and the runtime loads only if they are equal. docs/edf.md gives the form.
#pragma once

#include <vcc/device_send.hpp>

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>

namespace vcc::detail {

struct SignatureWriter : TextWriter {
  constexpr void quoted(const char* text) {
    put('"');
    for (; *text != '\0'; ++text) {
      const auto code = static_cast<unsigned char>(*text);
      if (code < 0x20 || *text == '"' || *text == '\\') {
        put("\\u00");
        put("0123456789abcdef"[code / 16]);
        put("0123456789abcdef"[code % 16]);
      } else {
        put(*text);
      }
    }
    put('"');
  }

  template <class T>
  constexpr void element() {
    put(R"(,"element":)");
    describe<T, false>(*this);
  }

  template <class... Items>
  constexpr void list(std::type_identity<std::tuple<Items...>>) {
    [[maybe_unused]] const char* separator = "";
    put('[');
    ((put(separator), type<Items>(), separator = ","), ...);
    put(']');
  }

  template <class M>
  constexpr void axes() {
    put(R"(,"axes":[)");
    for (std::size_t axis = 0; axis != M::rank; ++axis) {
      put(axis == 0 ? "[" : ",[");
      quoted(M::names[axis]);
      put(',');
      number(M::sizes[axis]);
      put(']');
    }
    put(']');
    if (is_plain<M>) return;
    put(R"(,"terms":[)");
    for (std::size_t at = 0; at != M::form.length; ++at) {
      put(at == 0 ? "[" : ",[");
      quoted(op_names[static_cast<int>(M::form.nodes[at].op)]);
      put(',');
      number(M::form.nodes[at].n);
      put(']');
    }
    put(']');
  }

  template <class P>
  constexpr void type() {
    using T = std::remove_cvref_t<P>;
    constexpr Kind kind = kind_of<T>();
    constexpr const char* names[] = {"",        "void", "scalar", "array", "tuple", "type",
                                     "context", "view", "tensor", "plain", "span",  "tuple"};
    put(R"({"kind":)");
    quoted(std::is_pointer_v<T> ? "pointer" : names[static_cast<int>(kind)]);
    if constexpr (kind == Kind::Scalar || kind == Kind::Plain) {
      element<T>();
    } else if constexpr (kind == Kind::Array) {
      element<typename T::value_type>();
      put(R"(,"size":)");
      number(std::tuple_size_v<T>);
    } else if constexpr (has_items<T>) {
      put(R"(,"items":)");
      list(std::type_identity<TupleOf<T>>{});
    } else if constexpr (kind == Kind::Span) {
      using Span = SpanOf<T>;
      // NOLINTNEXTLINE(bugprone-sizeof-expression): the two differ for a pointer to rows
      constexpr std::size_t row = sizeof(typename Span::Pointee) / sizeof(typename Span::Cell);
      element<typename Span::Cell>();
      put(std::is_const_v<typename Span::Pointee> ? R"(,"writable":false)" : R"(,"writable":true)");
      put(R"(,"size":)");
      number(Span::extent == std::dynamic_extent ? dynamic : static_cast<Index>(Span::extent * row));
    } else if constexpr (kind == Kind::View || kind == Kind::Tensor) {
      using Guarded = std::conditional_t<kind == Kind::View, typename T::Element, std::remove_reference_t<P>>;
      element<std::remove_const_t<typename T::Element>>();
      put(std::is_const_v<Guarded> ? R"(,"writable":false)" : R"(,"writable":true)");
      axes<typename T::Layout>();
    }
    put('}');
  }

  template <class R, class... Parameters>
  constexpr std::size_t signature() {
    put(R"({"parameters":)");
    list(std::type_identity<std::tuple<Parameters...>>{});
    put(R"(,"result":)");
    type<R>();
    put('}');
    return size;
  }
};

template <class R, class... Parameters>
inline constexpr auto signature_text = [] {
  std::array<char, SignatureWriter{}.signature<R, Parameters...>() + 1> text{};
  SignatureWriter{{text.data()}}.signature<R, Parameters...>();
  return text;
}();

template <class T>
constexpr auto record_of() {
  return std::conditional_t<Scalar<T>, TypeList<>, TypeList<T>>{};
}

// The types, other than numbers, that a signature describes as elements, in its order. An aggregate that is refused for
// a pointer is listed too, so that vcc's compiler can name the field.
template <class P>
constexpr auto records_in() {
  using T = std::remove_cvref_t<P>;
  constexpr Kind kind = kind_of<T>();
  if constexpr (kind == Kind::Span) {
    return record_of<typename SpanOf<T>::Cell>();
  } else if constexpr (has_cells<T>) {
    return record_of<std::remove_const_t<typename T::Element>>();
  } else if constexpr (kind == Kind::Plain ||
                       (kind != Kind::Tuple && parameter_problem<T>() == Problem::PointerField)) {
    return record_of<T>();
  } else if constexpr (has_items<T>) {
    return []<class... Items>(std::type_identity<std::tuple<Items...>>) {
      return (TypeList<>{} + ... + records_in<Items>());
    }(std::type_identity<TupleOf<T>>{});
  } else {
    return TypeList<>{};
  }
}

}  // namespace vcc::detail
