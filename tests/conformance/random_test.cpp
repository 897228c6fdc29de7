// vcc::Random.
#include <random>

#include "host_memory.hpp"

namespace random_numbers {

using Block = std::array<std::uint32_t, 4>;

[[device]] Block block_at(std::uint64_t seed, std::uint64_t stream, std::uint64_t number) {
  vcc::Random random{seed, stream};
  for (int word = 0; word < 4; ++word) random.discard(number);
  return {random(), random(), random(), random()};
}

// From the known-answer tests that Philox's authors publish with Random123.
TEST_CASE("the words are those of Philox4x32-10") {
  constexpr std::uint64_t ones = ~std::uint64_t{0};
  CHECK((launch<block_at>(0, 0, 0).get() == Block{0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8}));
  CHECK((launch<block_at>(ones, ones, ones).get() == Block{0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD}));
  CHECK((launch<block_at>(0x299F31D0'A4093822U, 0x03707344'13198A2EU, 0x85A308D3'243F6A88U).get() ==
         Block{0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1}));
}

[[device]] void draw_unevenly(std::span<std::uint32_t> words, std::span<double> reals) {
  vcc::parallel_for(std::ssize(words), [&](Index i) {
    vcc::Random random{7, i};
    while (random() % 4 != 0) ++words[i];
    reals[i] = random.uniform<double>() + random.uniform<float>() + random.uniform<vcc::f16>();
    words[i] += std::uniform_int_distribution<std::uint32_t>(0, 1000)(random);
  });
}

TEST_CASE("lanes that draw different counts get the host's bits") {
  check_on_host_memory<draw_unevenly>(std::vector<std::uint32_t>(1031), std::vector<double>(1031));
}

template <class T>
[[device]] std::array<double, 5> moments(Index count) {
  const auto mean = [&](auto of) {
    return vcc::reduce_sum(count, [&](Index i) { return static_cast<double>(of(vcc::Random{1, i})); }) /
           static_cast<double>(count);
  };
  return {mean([](vcc::Random r) { return r.uniform<T>(); }), mean([](vcc::Random r) { return r.uniform<T>() >= 1; }),
          mean([](vcc::Random r) { return r.normal<T>(); }),
          mean([](vcc::Random r) { return std::pow(r.normal<T>(), 2); }),
          mean([](vcc::Random r) { return r.normal<T>() > 1.959964; })};
}

TEST_CASE_TEMPLATE("uniform and normal numbers have their moments and tails", T, vcc::bf16, float, double) {
  const auto [middle, ones, mean, variance, tail] = launch<moments<T>>(20'000).get();
  CHECK(std::abs(middle - 0.5) < 0.01);
  CHECK(ones == 0);
  CHECK(std::abs(mean) < 0.03);
  CHECK(std::abs(variance - 1) < 0.04);
  CHECK(std::abs(tail - 0.025) < 0.005);
}

}  // namespace random_numbers
