// Which schedules planning chooses, as `vcc inspect` reports it.
#include <nlohmann/json.hpp>

#include <string>
#include <vector>

#include "harness/checks.hpp"
#include "harness/program.hpp"

namespace vcc::test {
namespace {

// For each CPU level, what the default variant does with the first loop of the project's only kernel.
std::vector<std::string> sentences_of(const Project& project) {
  project.must("vcc build .");
  const auto report = nlohmann::json::parse(project.must("vcc inspect --json vcc-out").out);
  REQUIRE(report.at("kernels").size() == 1);
  std::vector<std::string> sentences;
  for (const auto& image : report.at("kernels").at(0).at("images"))
    sentences.push_back(image.at("variants").at(0).at("loops").at(0).at("mapping"));
  REQUIRE(!sentences.empty());
  return sentences;
}

std::vector<std::string> sentences_of(const std::string& source) {
  const Project project;
  write_program(project, source);
  return sentences_of(project);
}

TEST_CASE("a product with bf16 weights is tiled along its outputs, and has other code for few rows") {
  const Project project;
  write_program(project, R"(
inline constexpr vcc::Axis<"Out"> Out;
template <class Weight>
[[device]] void linear(View<const float, m<Row, Col>> x, View<const Weight, m<Out, Col>> w, View<float, m<Row, Out>> y) {
  parallel_for(y.extent(Row), y.extent(Out), [&](Index r, Index o) {
    y(r, o) = vcc::reduce_sum(x.extent(Col), [&](Index c) { return x(r, c) * w(o, c); });
  });
}
auto* const used = linear<vcc::bf16>;)");
  for (const std::string& sentence : sentences_of(project))
    CHECK(sentence == Mentions{"lanes along index 2", "shared loads packed", "under 12 rows, 4 indices at a time"});
  CHECK(project.must("vcc inspect vcc-out").out == Mentions{"linear<vcc::bf16>"});
}

TEST_CASE("a body whose own loop ends at a different time for each index runs in lanes") {
  for (const std::string& sentence : sentences_of(R"(
[[device]] void escape(View<int, m<Row, Col>> trips, float step, int most) {
  parallel_for(trips.extent(Row), trips.extent(Col), [&](Index r, Index c) {
    const float cx = float(c) * step - 2, cy = float(r) * step - 1;
    float x = 0, y = 0;
    int trip = 0;
    for (; trip < most && x * x + y * y <= 4; ++trip) {
      const float next = x * x - y * y + cx;
      y = 2 * x * y + cy;
      x = next;
    }
    trips(r, c) = trip;
  });
})")) {
    CHECK(sentence == Mentions{"threads", "lanes"});
    CHECK(sentence != Mentions{"scalar"});
  }
}

TEST_CASE("a matrix product is tiled and packed") {
  for (const std::string& sentence : sentences_of(R"(
[[device]] void product(View<const float, m<Row, K>> a, View<const float, m<K, Col>> b, View<float, m<Row, Col>> c) {
  parallel_for(c.extent(Row), c.extent(Col), [&](Index i, Index j) {
    c(i, j) = reduce_sum(a.extent(K), [&](Index k) { return a(i, k) * b(k, j); });
  });
})"))
    CHECK(sentence == Mentions{"lanes", "tiles", "packed"});
}

TEST_CASE("a clamped stencil has its edges split off, and needs no gather") {
  for (const std::string& sentence : sentences_of(R"(
[[device]] void smooth(View<const float, m<Row, Col>> x, View<float, m<Row, Col>> y) {
  const Index rows = x.extent(Row), columns = x.extent(Col);
  parallel_for(rows, columns, [&](Index r, Index c) {
    float sum = 0;
    for (Index i = -1; i <= 1; ++i)
      for (Index j = -1; j <= 1; ++j)
        sum += x(std::clamp<Index>(r + i, 0, rows - 1), std::clamp<Index>(c + j, 0, columns - 1));
    y(r, c) = sum / 9;
  });
})")) {
    CHECK(sentence == Mentions{"lanes", "edges"});
    CHECK(sentence != Mentions{"gather"});
    CHECK(sentence != Mentions{"scalar"});
  }
}

TEST_CASE("a filter's rows run together, though its loops are too long to unroll for their own sake") {
  for (const std::string& sentence : sentences_of(R"(
[[device]] void filter(View<const float, m<Row, Col>> x, View<const float, m<K>> w, View<float, m<Row, Col>> y) {
  const Index rows = x.extent(Row), columns = x.extent(Col);
  parallel_for(rows, columns, [&](Index r, Index c) {
    float sum = 0;
    for (int i = -2; i <= 2; ++i)
      for (int j = -2; j <= 2; ++j)
        if (r + i >= 0 && r + i < rows && c + j >= 0 && c + j < columns) sum += w(5 * i + j + 12) * x(r + i, c + j);
    y(r, c) = sum;
  });
})"))
    CHECK(sentence == Mentions{"lanes", "rows at a time"});
}

TEST_CASE("a transpose is done in registers") {
  for (const std::string& sentence : sentences_of(R"(
[[device]] void turn(View<const float, m<Row, Col>> x, View<float, m<Col, Row>> y) {
  parallel_for(x.extent(Row), x.extent(Col), [&](Index r, Index c) { y(c, r) = x(r, c); });
})")) {
    CHECK(sentence == Mentions{"lanes along index 1", "transposed in registers"});
    CHECK(sentence != Mentions{"gather"});
  }
}

TEST_CASE("an indexed load is reported as a gather, with its line") {
  for (const std::string& sentence : sentences_of(R"(
[[device]] void look_up(View<const int, m<N>> keys, View<const float, m<K>> table, View<float, m<N>> y) {
  parallel_for(keys.extent(N), [&](Index i) {
    const int key = keys(i);
    const float found = table(key);
    y(i) = 1 / (1 + 1 / found);
  });
})"))
    CHECK(sentence == Mentions{"gather", "main.cpp:4:"});
}

TEST_CASE("so is one that only the edges or a rare path have") {
  CHECK(sentences_of(R"(
[[device]] void smooth(View<const float, m<N>> x, View<const int, m<N>> spare, View<float, m<N>> y) {
  parallel_for(y.extent(N), [&](Index i) {
    if (i > 0 && i + 1 < y.extent(N)) y(i) = x(i - 1) + x(i + 1);
    else y(i) = x(spare(i));
  });
})")
            .back() == Mentions{"lanes", "gather", "main.cpp:4"});
  CHECK(sentences_of(R"(
[[device]] void mend(View<const float, m<N>> x, View<const int, m<N>> spare, View<float, m<N>> y) {
  parallel_for(y.extent(N), [&](Index i) {
    if (spare(i) >= 0) [[unlikely]] y(i) = x(spare(i));
  });
})")
            .back() == Mentions{"lanes", "gather", "main.cpp:3"});
}

TEST_CASE("a division by a power of two is not called a long one") {
  for (const std::string& sentence : sentences_of(R"(
[[device]] void halve(View<std::int64_t, m<N>> x) {
  parallel_for(x.extent(N), [&](Index i) { x(i) = x(i) / 2 + x(i) % 8; });
})"))
    CHECK(sentence != Mentions{"division"});
}

TEST_CASE("a scalar loop is not said to be vectorized, though LLVM unrolls it or the source has vectors") {
  for (const std::string& sentence : sentences_of(R"(
[[device]] void divide(View<std::int64_t, m<N>> x, View<const std::int64_t, m<N>> y) {
#pragma clang loop vectorize_width(1) interleave_count(4)
  for (Index i = 0; i < x.extent(N); ++i) x(i) += y(i);
})"))
    CHECK(sentence != Mentions{"vectorized"});
  for (const std::string& sentence : sentences_of(R"(
using Four = float __attribute__((vector_size(16)));
[[device]] float decay(View<const float, m<N>> x) {
  Four state{1, 2, 3, 4};
  for (Index i = 0; i < x.extent(N); ++i) state = state * state + x(i);
  return state[0] + state[1] + state[2] + state[3];
})"))
    CHECK(sentence != Mentions{"vectorized"});
}

TEST_CASE("an ordinary loop is reported, with whether LLVM vectorized it") {
  for (const std::string& sentence : sentences_of(R"(
[[device]] void add_one(View<int, m<N>> x) {
  for (Index i = 0; i < x.extent(N) - 1; ++i) x(i) = x(i + 1) + 1;
})"))
    CHECK(sentence == Mentions{"plain loop", "vectorized"});
  for (const std::string& sentence : sentences_of(R"(
[[device]] void scan(View<float, m<N>> x) {
  for (Index i = 1; i < x.extent(N); ++i) x(i) += x(i - 1);
})"))
    CHECK(sentence.starts_with("a plain loop, in sequence; not made parallel"));
}

TEST_CASE("the guards against LLVM's faults leave it a plain loop with a counter of any everyday type") {
  for (const std::string counter : {"int", "unsigned", "Index"})
    for (const std::string& sentence : sentences_of("\n[[device]] void twice(View<float, m<N>> x) { for (" + counter +
                                                    " i = 0; i < x.extent(N) - 1; ++i) x(i) = 2 * x(Index{i} + 1); }"))
      CHECK_MESSAGE(sentence == Mentions{"vectorized by LLVM"}, counter);
}

TEST_CASE("a histogram is counted in private copies") {
  for (const std::string& sentence : sentences_of(R"(
[[device]] void count(View<const std::uint8_t, m<N>> pixels, View<int, m<K>> bins) {
  parallel_for(pixels.extent(N), [&](Index i) { atomic_add(bins(pixels(i)), 1); });
})"))
    CHECK(sentence == Mentions{"private copies"});
}

TEST_CASE("a region that cannot be widened says why, and is still right") {
  const Project project;
  write_program(project, R"(
[[device]] Index total(Index n) {
  return reduce_sum(n, [&](Index i) {
    Index steps[20000];
    for (Index k = 0; k < 20000; ++k) steps[k] = i * k;
    return steps[i % 20000];
  });
}
int main() {
  Index expected = 0;
  for (Index i = 0; i < 4099; ++i) expected += i * (i % 20000);
  return launch<total>(4099).get() == expected ? 0 : 1;
})");
  for (const std::string& sentence : sentences_of(project))
    CHECK(sentence == Mentions{"scalar", "because", "local arrays"});
  CHECK(project.run("VCC_FALLBACK=error vcc run .").status == 0);
}

TEST_CASE("a body with too many calls of <cmath> keeps them as calls, and is still right") {
  std::string sum;
  for (int term = 1; term <= 400; ++term) sum += " + std::exp(x / " + std::to_string(term) + ')';
  const Project project;
  write_program(project, "\n#include <cmath>\ndouble series(double x) { return 0" + sum + R"(; }
[[device]] double total(Index n) { return reduce_sum(n, [](Index i) { return series(double(i)); }); }
int main() { return std::abs(launch<total>(3).get() - (series(0) + series(1) + series(2))) < 1e-9 ? 0 : 1; })");
  for (const std::string& sentence : sentences_of(project)) CHECK(sentence == Mentions{"scalar"});
  CHECK(project.run("VCC_FALLBACK=error vcc run .").status == 0);
}

TEST_CASE("a loop that assigns to a captured variable says that it runs in order") {
  for (const std::string& sentence : sentences_of(R"(
[[device]] Index find(View<const int, m<N>> x) {
  Index place = -1;
  parallel_for(x.extent(N), [&](Index i) {
    if (x(i) == 7) place = i;
  });
  return place;
})"))
    CHECK(sentence == Mentions{"in order", "captured variable"});
}

}  // namespace
}  // namespace vcc::test
