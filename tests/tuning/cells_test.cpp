#include "tuning/cells.hpp"

#include <algorithm>
#include <limits>

#include "harness/checks.hpp"

namespace vcc::tuning {
namespace {

constexpr std::array<edf::Field, 1> one_float{{{0, edf::Element::F32}}}, one_int{{{0, edf::Element::I32}}};

bool floats_agree(const std::vector<float>& reference, const std::vector<float>& other) {
  return agree(one_float, 4, reference.data(), other.data(), std::ssize(reference));
}

TEST_CASE("outputs agree if they differ by rounding, and not if one cell is wrong") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN(), infinity = std::numeric_limits<float>::infinity();
  CHECK(floats_agree({1000, 1e-4F, nan, infinity}, {1000.01F, -1e-4F, -nan, infinity}));
  CHECK(!floats_agree({1, 2}, {1, 2.01F}));
  CHECK(!floats_agree({1e-20F, 2e-20F}, {0, 0}));
  CHECK(!floats_agree({1, 2}, {1, nan}));
  CHECK(!floats_agree({1, nan}, {1, 2}));
  CHECK(!floats_agree({1, infinity}, {1, -infinity}));

  std::vector<float> large(100'000, 1), last_wrong = large;
  last_wrong.back() = 0;
  CHECK(!floats_agree(large, last_wrong));

  const int million = 1'000'000, one_more = million + 1;
  CHECK(!agree(one_int, 4, &million, &one_more, 1));
}

TEST_CASE("structs are compared by their fields and not their padding, and a made-up tag is zero") {
  using Bytes = std::array<unsigned char, 8>;
  constexpr std::array<edf::Field, 2> fields{{{0, edf::Element::U8, true}, {4, edf::Element::I32}}};
  Bytes cell{9, 9, 9, 9, 9};
  make_up(fields, 8, &cell, 1, 2);
  CHECK((cell == Bytes{0, 0, 0, 0, 1}));
  const Bytes other_padding{0, 7, 7, 7, 1}, other_field{0, 0, 0, 0, 2};
  CHECK(agree(fields, 8, &cell, &other_padding, 1));
  CHECK(!agree(fields, 8, &cell, &other_field, 1));
}

TEST_CASE("made-up integers are good as indices and as divisors") {
  std::vector<int> cells(200'000, -1);
  make_up(one_int, 4, cells.data(), std::ssize(cells), 7);
  CHECK(std::ranges::min(cells) == 1);
  CHECK(std::ranges::max(cells) == 6);
  make_up(one_int, 4, cells.data(), std::ssize(cells), 1);
  CHECK(std::ranges::max(cells) == 0);
}

}  // namespace
}  // namespace vcc::tuning
