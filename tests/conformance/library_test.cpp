// What `native` leaves to the C library and to a 64-bit processor, and another device has to bring.
#include <array>
#include <cmath>
#include <complex>
#include <cstring>
#include <string_view>

#include "harness/tensors.hpp"

namespace library {

template <class T>
[[device]] std::array<T, 36> use_complex(T re, T im) {
  const std::complex<T> z(re, im);
  const std::complex<T> w(T{0.75}, re);
  const std::array values{std::exp(z),    std::log(z),     std::sqrt(z),
                          std::pow(z, w), std::sin(z),     std::cos(z),
                          std::tan(z),    std::sinh(z),    std::cosh(z),
                          std::tanh(z),   std::asin(z),    std::acos(z),
                          std::atan(z),   std::asinh(z),   std::acosh(z),
                          std::atanh(z),  z * w / (z + w), std::complex<T>(std::abs(z), std::arg(z))};
  std::array<T, 36> parts{};
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = i % 2 == 0 ? values[i / 2].real() : values[i / 2].imag();
  return parts;
}

TEST_CASE_TEMPLATE("the functions of <complex> agree with the host's, on both sides of their cuts", T, float, double) {
  for (const T re : {T{-3}, T{-0.4}, T{1e-5}, T{0.9}, T{2.5}}) {
    for (const T im : {T{-2}, T{-0.0}, T{0}, T{0.3}}) {
      const auto found = launch<use_complex<T>>(re, im).get();
      const auto expected = use_complex(re, im);
      for (std::size_t i = 0; i < found.size(); ++i) {
        INFO("part ", i, " at ", re, ", ", im);
        CHECK(found[i] == doctest::Approx(expected[i]).epsilon(64 * std::numeric_limits<T>::epsilon()).scale(1e-3));
      }
    }
  }
}

[[device]] float power_of(float base) {
  return std::abs(std::pow(std::complex<float>(base), std::complex<float>(2, 1)));
}

TEST_CASE("a complex power of zero is zero") { CHECK(launch<power_of>(0.0F).get() == 0); }

template <class T>
[[device]] std::array<T, 14> compare(T a, T b) {
  return {a > b ? a : b,     a >= b ? a : b,
          a < b ? a : b,     a <= b ? a : b,
          a > b ? b : a,     a < b ? b : a,
          T(a == b),         T(a != b),
          T(!(a < b)),       T(!(a >= b)),
          T(a < b || a > b), T(!(a > b)),
          T(!(a <= b)),      T(std::isunordered(a, b))};
}

TEST_CASE_TEMPLATE("a comparison and a choice are as written, for NaN and both zeros", T, float, double) {
  const std::array values{T{NAN}, T{-0.0}, T{0}, T{1}, T{-INFINITY}};
  for (const T a : values) {
    for (const T b : values) {
      const auto found = launch<compare<T>>(a, b).get();
      const auto expected = compare(a, b);
      for (std::size_t i = 0; i < found.size(); ++i)
        CHECK_MESSAGE(std::to_string(found[i]) == std::to_string(expected[i]), "form ", i, " of ", a, " and ", b);
    }
  }
}

[[device]] std::array<Index, 4> use_strings(int which, char wanted) {
  static constexpr const char* names[] = {"kernel", "tensor", "tense"};
  const std::string_view name = names[which];
  return {std::ssize(name), static_cast<Index>(name.find(wanted)), name == "tense", name.compare("tensile") > 0};
}

TEST_CASE("strings are measured, searched and compared") {
  CHECK(launch<use_strings>(1, 's').get() == std::array<Index, 4>{6, 3, 0, 1});
  CHECK(launch<use_strings>(2, 'x').get() == std::array<Index, 4>{5, -1, 1, 0});
}

__extension__ using Wide = __int128;

[[device]] std::tuple<Index, Index, double, Index> use_wide(Index a, Index b, Index divisor, double large) {
  const Wide product = Wide{a} * b;
  return {static_cast<Index>(product / divisor), static_cast<Index>(product % divisor), static_cast<double>(product),
          static_cast<Index>(static_cast<Wide>(large) >> 64)};
}

TEST_CASE("128-bit integers are divided and converted") {
  CHECK(launch<use_wide>(-(Index{3} << 50), Index{5} << 40, (Index{1} << 45) + 1, -0x1p100).get() ==
        use_wide(-(Index{3} << 50), Index{5} << 40, (Index{1} << 45) + 1, -0x1p100));
}

struct Link {
  char tag;
  const int* target;
  Wide weight;
  short last;
};

constexpr int targets[] = {10, 20, 30};
constexpr Link links[] = {{'a', &targets[2], 1, 4}, {'b', nullptr, Wide{2} << 64, 5}, {'c', targets + 1, 3, 6}};

[[device]] std::array<Index, 4> use_links(int from, int to) {
  Link local[3]{};
  local[to] = links[from];
  local[from].target = local[to].target == nullptr ? targets : local[to].target - 1;
  const auto* bytes = reinterpret_cast<const unsigned char*>(local + to);
  short last = 0;
  std::memcpy(&last, bytes + offsetof(Link, last), sizeof last);
  return {*local[from].target, static_cast<Index>(local[to].weight >> 64), last, &links[from] - links};
}

TEST_CASE("structs that hold pointers have the host's layout, in constants and in locals") {
  CHECK(launch<use_links>(0, 2).get() == std::array<Index, 4>{20, 0, 4, 0});
  CHECK(launch<use_links>(1, 0).get() == std::array<Index, 4>{10, 2, 5, 1});
  CHECK(launch<use_links>(2, 1).get() == std::array<Index, 4>{10, 0, 6, 2});
}

}  // namespace library
