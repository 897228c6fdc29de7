// Fields of records and channels of pixels, which lanes load and store as whole vectors; and indices that repeat.
#include <cstdint>
#include <type_traits>

#include "conformance/original.hpp"

namespace interleaved {

inline constexpr vcc::Axis<"Channel", 3> Channel;

using Byte = std::uint8_t;

// Cells after the last record, which no store may reach.
constexpr Index margin = 67;

template <class T, int Fields>
[[device]] void mix_fields(View<T, m<N>> y, Input<T, A> x, Index records) {
  vcc::parallel_for(records, [&](Index i) {
    for (int f = 0; f < Fields; ++f)
      y(Fields * i + f) = static_cast<T>(x(Fields * i + (f + 1) % Fields) + f * x(Fields * i));
  });
}

template <class T, int Fields>
void check_fields() {
  for (const Index n : lane_counts) {
    INFO(n, " records of ", Fields);
    check_as_original<mix_fields<T, Fields>>(std::vector<T>(Fields * n + margin, 77), hashed_cells<T>(Fields * n, 251),
                                             n);
  }
}

TEST_CASE("records of 2 to 16 fields are loaded and stored whole") {
  check_fields<double, 2>();
  check_fields<std::int16_t, 5>();
  check_fields<Byte, 16>();
}

[[device]] void reverse_records(View<int, m<N>> y, Input<int, A> x, Index records) {
  vcc::parallel_for(records, [&](Index i) {
    const Index back = records - 1 - i;
    const int first = x(2 * back);
    const int second = x(2 * back + 1);
    y(3 * back) = first + static_cast<int>(i);
    y(3 * back + 1) = second;
    y(3 * back + 2) = first - second;
  });
}

TEST_CASE("records may be walked backwards") {
  for (const Index n : lane_counts) {
    CAPTURE(n);
    check_as_original<reverse_records>(Ints(3 * n + margin, -7), hashed_cells<int>(2 * n, 1000), n);
  }
}

struct Particle {
  float place;
  int id;
  float speed;
  std::int16_t age;
  Byte kind;
  Byte flags;
  bool operator==(const Particle&) const = default;
};

[[device]] void advance(Bytes bytes, Index count) {
  auto* particles = records_in<Particle>(bytes);
  vcc::parallel_for(count, [&](Index i) {
    Particle& particle = particles[i];
    particle.place += particle.speed;
    particle.age = static_cast<std::int16_t>(particle.age - particle.kind);
    particle.kind = static_cast<Byte>(particle.kind + particle.flags);
    particle.flags ^= static_cast<Byte>(particle.age);
    if (particle.place > 100) particle.speed = -particle.speed;
  });
}

TEST_CASE("fields of mixed widths are updated in place, and the others stay untouched") {
  for (const Index n : lane_counts) {
    CAPTURE(n);
    const auto particle = [](Index i) {
      const int bits = hashed(i, 1 << 20);
      return Particle{static_cast<float>(bits % 128), -bits,
                      static_cast<float>(bits % 61),  static_cast<std::int16_t>(bits % 301),
                      static_cast<Byte>(bits % 251),  static_cast<Byte>(bits % 127)};
    };
    check_as_original<advance>(tabulate<Particle>(n + margin, particle), n);
  }
}

// Another iteration writes the cell between the two, so to store its old value back would be wrong.
[[device]] void store_some(View<int, m<N>> y, Input<int, A> x) {
  const Index n = x.extent(A);
  vcc::parallel_for(n, [&](Index i) {
    const int value = x(i);
    y(4 * (n - 1 - i) + 1) = value;
    if (value % 4 != 0) {
      y(4 * i) = value + 1;
      y(4 * i + 2) = value + 2;
    }
  });
}

TEST_CASE("a store to some fields of some records leaves all other cells alone") {
  for (const Index n : lane_counts) {
    CAPTURE(n);
    // The tensor ends within the last record.
    const Ints before = counting<int>(4 * n - 1);
    check_as_original<store_some>(before, hashed_cells<int>(n, 1000));
    check_as_original<store_some>(before, tabulate<int>(n, [](Index i) { return i / 40; }));
  }
}

[[device]] void chain(View<float, m<N>> y, View<const float, m<N>> x) {
  vcc::parallel_for(y.extent(N) / 2, [&](Index i) {
    y(2 * i) = x(2 * i + 1) + 1;
    y(2 * i + 1) = x(2 * i) * 2;
  });
}

TEST_CASE("a load of a field sees the store before it, when the arguments overlap") {
  vcc::Context ctx;
  for (const Index n : lane_counts) {
    CAPTURE(n);
    auto x = upload(ctx, counting<float>(2 * n));
    auto y = ctx.alloc<float, m<N>>(N(2 * n));
    launch<chain>(y, x);
    CHECK(cells(y) == tabulate<float>(2 * n, [](Index i) { return i % 2 == 0 ? i + 2 : 2 * (i - 1); }));
    launch<chain>(x, x);
    CHECK(cells(x) == tabulate<float>(2 * n, [](Index i) { return i % 2 == 0 ? i + 2 : 2 * (i + 1); }));
  }
}

using Pixels = m<Row, Col, Channel>;

[[device]] void blend_rows(View<Byte, Pixels> out, View<const Byte, Pixels> in) {
  vcc::parallel_for(out.extent(Row), out.extent(Col), out.extent(Channel), [&](Index y, Index x, Index c) {
    out(y, x, c) = static_cast<Byte>((3 * in(y, x, c) + in(std::max<Index>(y - 1, 0), x, c)) / 4);
  });
}

TEST_CASE("the three channels of a pixel may be the last parallel index") {
  vcc::Context ctx;
  constexpr Index rows = 5;
  for (const Index columns : lane_counts) {
    CAPTURE(columns);
    const Index pitch = 3 * columns;
    const auto in = hashed_cells<Byte>(rows * pitch, 256);
    auto out = ctx.alloc<Byte, Pixels>(Row(rows), Col(columns));
    launch<blend_rows>(out, HostTensor<Byte, Pixels>::from_vector(in, Row(rows), Col(columns)).to_hbm(ctx));
    CHECK(cells(out) ==
          tabulate<Byte>(rows * pitch, [&](Index i) { return (3 * in[i] + in[i < pitch ? i : i - pitch]) / 4; }));
  }
}

// Division rounds towards zero, so the pattern of the lanes changes where a signed `x` passes 0.
template <class Integer>
[[device]] void enlarge(View<int, m<N>> y, Input<int, A> small, Index first) {
  const Index middle = small.extent(A) / 2;
  vcc::parallel_for(y.extent(N), [&](Index i) {
    const auto x = static_cast<Integer>(first + i);
    y(i) =
        small(middle + x / 2) + 3 * small(middle + (x + 1) / 2) + 5 * small(middle + x / 3) + 7 * small(middle + x % 3);
  });
}

TEST_CASE_TEMPLATE("an index may be a quotient or a remainder, from any start", Integer, int, unsigned, Index) {
  for (const Index n : lane_counts) {
    for (const Index first : {0, 1, 5, -70}) {
      if (first < 0 && std::is_unsigned_v<Integer>) continue;
      INFO(n, " from ", first);
      // For a positive start, the last load is of the last cell.
      const Index reach = std::max({(first + n) / 2, -first / 2, Index{2}});
      check_as_original<enlarge<Integer>>(Ints(n), hashed_cells<int>(2 * reach + 1, 1000), first);
    }
  }
}

}  // namespace interleaved
