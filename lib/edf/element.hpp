// The types of scalars and of tensors' cells, as values.
#pragma once

#include <vcc/half.hpp>

#include <array>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace vcc::edf {

enum class Element { Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, Bf16, F32, F64 };

// As a signature spells them, in the same order.
inline constexpr std::array<std::string_view, 13> element_names{"bool", "i8",  "i16", "i32",  "i64", "u8", "u16",
                                                                "u32",  "u64", "f16", "bf16", "f32", "f64"};

// Throws vcc::Error for an unknown name.
Element element_named(std::string_view name);

// Calls `visit` with a zero of the type.
template <class Visit>
auto with_type(Element element, Visit visit) {
  switch (element) {
    case Element::Bool: return visit(bool{});
    case Element::I8: return visit(std::int8_t{});
    case Element::I16: return visit(std::int16_t{});
    case Element::I32: return visit(std::int32_t{});
    case Element::I64: return visit(std::int64_t{});
    case Element::U8: return visit(std::uint8_t{});
    case Element::U16: return visit(std::uint16_t{});
    case Element::U32: return visit(std::uint32_t{});
    case Element::U64: return visit(std::uint64_t{});
    case Element::F16: return visit(f16{});
    case Element::Bf16: return visit(bf16{});
    case Element::F32: return visit(float{});
    case Element::F64: break;
  }
  return visit(double{});
}

inline std::int64_t size_of(Element element) {
  return with_type(element, [](auto zero) { return std::int64_t{sizeof zero}; });
}

}  // namespace vcc::edf
