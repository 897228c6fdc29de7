// Random numbers that any iteration can make for itself.
#pragma once

#include <vcc/half.hpp>

#include <concepts>
#include <cstdint>

namespace vcc {

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), as a standard generator. Each seed has 2^64 streams, which do
// not overlap and cost nothing to start, so give each iteration its own: `vcc::Random random{seed, i}`.
class Random {
 public:
  using result_type = std::uint32_t;

  constexpr Random() = default;

  template <std::integral Stream = int>
  constexpr explicit(false) Random(std::integral auto seed, Stream stream = 0)
      : seed_(static_cast<std::uint64_t>(seed)), stream_(static_cast<std::uint64_t>(stream)) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return 0xFFFF'FFFF; }

  constexpr result_type operator()() {
    if (left_ == 0) refill();
    --left_;
    // The words move up, since a varying index would keep them out of vector registers.
    const result_type word = words_.a;
    words_ = {words_.b, words_.c, words_.d, 0};
    return word;
  }

  // Skips that many words, in constant time.
  constexpr void discard(std::uint64_t count) {
    if (count > left_) {
      count -= left_;
      left_ = 0;
      block_ += count / 4;
      count %= 4;
    }
    for (; count != 0; --count) (*this)();
  }

  // In [0, 1), with every digit of T random. It takes one word, or two for a double.
  template <class T = float>
    requires std::floating_point<T> || detail::is_half<T>
  constexpr T uniform() {
    if constexpr (sizeof(T) > sizeof(float)) {
      const auto high = static_cast<std::int32_t>((*this)() >> 5);
      return (high * 0x1p26 + static_cast<std::int32_t>((*this)() >> 6)) * 0x1p-53;
    } else {
      constexpr int digits = std::is_same_v<T, float> ? 24 : std::is_same_v<T, f16> ? 11 : 8;
      return static_cast<float>(static_cast<std::int32_t>((*this)() >> (32 - digits))) * (1.0F / (1 << digits));
    }
  }

  // With mean 0 and variance 1, from two uniform numbers by Box and Muller's method.
  template <class T = float>
    requires std::floating_point<T> || detail::is_half<T>
  T normal() {
    if constexpr (sizeof(T) > sizeof(float)) {
      const double radius = __builtin_sqrt(-2 * __builtin_log(1 - uniform<double>()));
      return radius * __builtin_cos(6.283185307179586 * uniform<double>());
    } else {
      const float radius = __builtin_sqrtf(-2 * __builtin_logf(1 - uniform<float>()));
      return radius * __builtin_cosf(6.2831853F * uniform<float>());
    }
  }

  constexpr bool operator==(const Random& other) const {
    return seed_ == other.seed_ && stream_ == other.stream_ && block_ == other.block_ && left_ == other.left_;
  }

 private:
  struct Words {
    std::uint32_t a, b, c, d;
  };

  static constexpr std::uint32_t low(std::uint64_t number) { return static_cast<std::uint32_t>(number); }
  static constexpr std::uint32_t high(std::uint64_t number) { return low(number >> 32); }

  constexpr void refill() {
    words_ = {low(block_), high(block_), low(stream_), high(stream_)};
    rounds<10>(low(seed_), high(seed_));
    ++block_;
    left_ = 4;
  }

  template <int Count>
  constexpr void rounds(std::uint32_t key0, std::uint32_t key1) {
    const std::uint64_t first = std::uint64_t{0xD251'1F53} * words_.a, second = std::uint64_t{0xCD9E'8D57} * words_.c;
    words_ = {high(second) ^ words_.b ^ key0, low(second), high(first) ^ words_.d ^ key1, low(first)};
    if constexpr (Count > 1) rounds<Count - 1>(key0 + 0x9E37'79B9, key1 + 0xBB67'AE85);
  }

  std::uint64_t seed_ = 0;
  std::uint64_t stream_ = 0;
  std::uint64_t block_ = 0;  // the next one
  Words words_{};
  std::uint32_t left_ = 0;
};

}  // namespace vcc
