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
    quoted(element_name<T>());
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
    constexpr const char* names[] = {"", "void", "scalar", "array", "tuple", "type", "context", "view", "tensor"};
    put(R"({"kind":)");
    quoted(names[static_cast<int>(kind)]);
    if constexpr (kind == Kind::Scalar) {
      element<T>();
    } else if constexpr (kind == Kind::Array) {
      element<typename T::value_type>();
      put(R"(,"size":)");
      number(std::tuple_size_v<T>);
    } else if constexpr (kind == Kind::Tuple) {
      put(R"(,"items":)");
      list(std::type_identity<T>{});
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

}  // namespace vcc::detail
