#include "tuning/cells.hpp"

#include <algorithm>
#include <limits>

#include "harness/checks.hpp"

namespace vcc::tuning {
namespace {

bool floats_agree(const std::vector<float>& reference, const std::vector<float>& other) {
  return agree(edf::Element::F32, reference.data(), other.data(), std::ssize(reference));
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
  CHECK(!agree(edf::Element::I32, &million, &one_more, 1));
}

TEST_CASE("made-up integers are good as indices and as divisors") {
  std::vector<int> cells(200'000, -1);
  make_up(edf::Element::I32, cells.data(), std::ssize(cells), 7);
  CHECK(std::ranges::min(cells) == 1);
  CHECK(std::ranges::max(cells) == 6);
  make_up(edf::Element::I32, cells.data(), std::ssize(cells), 1);
  CHECK(std::ranges::max(cells) == 0);
}

}  // namespace
}  // namespace vcc::tuning
