// The 16-bit floating-point types. They store; arithmetic happens in float. Conversions are integer code that rounds
// to nearest even, so every device gives the same bits.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace vcc {
namespace detail {

// Rounds toward zero and sets the last bit if anything was lost. A second rounding of that is the right one.
template <class T>
constexpr float round_to_odd(T value) {
  if constexpr (std::numeric_limits<T>::digits <= std::numeric_limits<float>::digits) {
    return static_cast<float>(value);
  } else if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    // Bits that a double would drop are folded into one that it keeps.
    const bool negative = std::is_signed_v<T> && static_cast<std::int64_t>(value) < 0;
    auto size = negative ? 0 - static_cast<std::uint64_t>(value) : static_cast<std::uint64_t>(value);
    if (size >> 53 != 0 && (size & 0x7ff) != 0) size = (size & ~std::uint64_t{0x7ff}) | 0x800;
    return round_to_odd(negative ? -static_cast<double>(size) : static_cast<double>(size));
  } else if constexpr (std::is_integral_v<T>) {
    return round_to_odd(static_cast<double>(value));
  } else {
    const auto nearest = static_cast<float>(value);
    const auto back = static_cast<T>(nearest);
    if (!(back < value || back > value)) return nearest;
    const bool overshot = value < 0 ? back < value : back > value;
    return std::bit_cast<float>((std::bit_cast<std::uint32_t>(nearest) - (overshot ? 1U : 0U)) | 1U);
  }
}

struct BrainFormat {
  static constexpr std::uint16_t encode(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const bool nan = (bits & 0x7fffffff) > 0x7f800000;
    return static_cast<std::uint16_t>(nan ? (bits >> 16) | 0x40 : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
  }
  static constexpr float decode(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

struct IeeeHalfFormat {
  static constexpr std::uint32_t rebias = (127U - 15U) << 23;

  static constexpr std::uint16_t encode(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t size = bits & 0x7fffffff;
    std::uint32_t result = 0;
    if (size > 0x7f800000) {
      result = 0x7e00 | ((size >> 13) & 0x1ff);
    } else if (size >= 0x47800000) {
      result = 0x7c00;
    } else if (size >= 0x38800000) {
      result = (size - rebias + 0xfff + ((size >> 13) & 1)) >> 13;
    } else {
      // Beside 0.5 a float's last bit is worth 2^-24, as a subnormal half's is, so the addition does the rounding.
      result = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) - 0x3f000000;
    }
    return static_cast<std::uint16_t>(((bits >> 16) & 0x8000) | result);
  }

  static constexpr float decode(std::uint16_t bits) {
    const std::uint32_t size = bits & 0x7fffU;
    std::uint32_t result = (size << 13) + rebias;
    if (size >= 0x7c00) result += rebias;
    if (size < 0x400) result = std::bit_cast<std::uint32_t>(static_cast<float>(static_cast<int>(size)) * 0x1p-24F);
    return std::bit_cast<float>(((bits & 0x8000U) << 16) | result);
  }
};

}  // namespace detail

template <class Format>
class Half {
 public:
  Half() = default;

  template <class T>
    requires std::is_arithmetic_v<T>
  constexpr Half(T value) : bits_(Format::encode(detail::round_to_odd(value))) {}

  template <class Other>
  constexpr explicit Half(Half<Other> other) : Half(static_cast<float>(other)) {}

  constexpr operator float() const { return Format::decode(bits_); }

  static constexpr Half from_bits(std::uint16_t bits) { return std::bit_cast<Half>(bits); }
  constexpr std::uint16_t bits() const { return bits_; }

  constexpr Half& operator+=(float other) { return *this = *this + other; }
  constexpr Half& operator-=(float other) { return *this = *this - other; }
  constexpr Half& operator*=(float other) { return *this = *this * other; }
  constexpr Half& operator/=(float other) { return *this = *this / other; }

 private:
  std::uint16_t bits_;
};

using bf16 = Half<detail::BrainFormat>;
using f16 = Half<detail::IeeeHalfFormat>;

namespace detail {

template <class T>
inline constexpr bool is_half = std::is_same_v<T, bf16> || std::is_same_v<T, f16>;

}  // namespace detail

// A number that every device has.
template <class T>
concept Scalar = std::is_same_v<T, std::remove_cv_t<T>> && sizeof(T) <= 8 &&
                 (std::is_integral_v<T> || std::is_same_v<T, float> || std::is_same_v<T, double> || detail::is_half<T>);

}  // namespace vcc
