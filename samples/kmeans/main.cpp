// Lloyd's k-means. Each chip sums its own points, and an all-reduce gives every chip the totals.
#include <vcc/vcc.hpp>
#ifdef HAS_MPI
#include <vcc/mpi.hpp>
#endif

#include <charconv>
#include <chrono>
#include <cstdio>
#include <limits>
#include <optional>
#include <string_view>

using vcc::Index, vcc::View, vcc::m;

inline constexpr vcc::Axis<"Point"> Point;
inline constexpr vcc::Axis<"Dim", 3> Dim;
inline constexpr vcc::Axis<"Centre", 8> Centre;

using Points = m<Dim, Point>;
using Centres = m<Centre, Dim>;

// Clouds around the corners of a cube. A point depends only on its number, so no chip needs another's.
float coordinate(Index dim, Index point) {
  auto bits = static_cast<std::uint32_t>(point * Dim.size + dim);
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 15) * 0x2c1b3c6dU + 0x9e3779b9U;
  return static_cast<float>((point >> dim & 1) * 10) + static_cast<float>(bits >> 21) / 256;
}

[[device]] void make_points(View<float, Points> points) {
  vcc::parallel_for(Dim.size, points.extent(Point),
                    [&](Index d, Index i) { points(d, i) = coordinate(d, points.origin(Point) + i); });
}

[[device]] void make_centres(View<float, Centres> centres) {
  vcc::parallel_for(Centre.size, Dim.size, [&](Index c, Index d) { centres(c, d) = coordinate(d, c); });
}

[[device]] void assign(View<const float, Points> points, View<const float, Centres> centres,
                       View<int, m<Point>> labels) {
  vcc::parallel_for(points.extent(Point), [&](Index i) {
    float least = std::numeric_limits<float>::infinity();
    int nearest = 0;
    for (int c = 0; c < Centre.size; ++c) {
      float distance = 0;
      for (Index d = 0; d < Dim.size; ++d) distance += (points(d, i) - centres(c, d)) * (points(d, i) - centres(c, d));
      if (distance < least) {
        least = distance;
        nearest = c;
      }
    }
    labels(i) = nearest;
  });
}

// The coordinates are multiples of 1/256, so their sums are exact in any order.
[[device]] void add_up(View<const float, Points> points, View<const int, m<Point>> labels, View<double, Centres> sums,
                       View<Index, m<Centre>> counts) {
  vcc::parallel_for(points.extent(Point), [&](Index i) {
    for (Index d = 0; d < Dim.size; ++d) vcc::atomic_add(sums(labels(i), d), double{points(d, i)});
    vcc::atomic_add(counts(labels(i)), Index{1});
  });
}

[[device]] void move_centres(View<const double, Centres> sums, View<const Index, m<Centre>> counts,
                             View<float, Centres> centres) {
  vcc::parallel_for(Centre.size, Dim.size, [&](Index c, Index d) {
    if (counts(c) != 0) centres(c, d) = static_cast<float>(sums(c, d) / static_cast<double>(counts(c)));
  });
}

namespace {

struct Options {
  int chips = 0;
  int points = 10'007;
  int steps = 10;
  bool mpi = false;
  bool time = false;
};

std::optional<Options> parse(int argc, char** argv) {
  Options options;
  for (int i = 1; i < argc; ++i) {
    const std::string_view word = argv[i];
    int* number = word == "--chips"    ? &options.chips
                  : word == "--points" ? &options.points
                  : word == "--steps"  ? &options.steps
                                       : nullptr;
    if (word == "--mpi" || word == "--time") {
      (word == "--mpi" ? options.mpi : options.time) = true;
      continue;
    }
    if (number == nullptr || i + 1 == argc) return std::nullopt;
    const std::string_view text = argv[++i];
    const auto [end, code] = std::from_chars(text.data(), text.data() + text.size(), *number);
    if (code != std::errc() || end != text.data() + text.size() || *number < 1) return std::nullopt;
  }
  return options.mpi && options.chips != 0 ? std::nullopt : std::optional(options);
}

vcc::Context open_context(const Options& options) {
  if (!options.mpi) return options.chips != 0 ? vcc::Context{vcc::Chips{options.chips}} : vcc::Context{};
#ifdef HAS_MPI
  return vcc::mpi::context();
#else
  throw vcc::Error("--mpi needs a build that has found MPI");
#endif
}

void run(const Options& options) {
  vcc::Context ctx = open_context(options);
  auto points = ctx.alloc<float, Points, vcc::even<Point>>(Point(options.points));
  auto labels = ctx.alloc<int, m<Point>, vcc::even<Point>>(Point(options.points));
  auto centres = ctx.alloc<float, Centres>();
  auto sums = ctx.alloc<double, Centres>();
  auto counts = ctx.alloc<Index, m<Centre>>();
  vcc::launch<make_points>(points);
  vcc::launch<make_centres>(centres).get();

  const auto start = std::chrono::steady_clock::now();
  for (int step = 0; step < options.steps; ++step) {
    ctx.fill(sums, 0);
    ctx.fill(counts, 0);
    vcc::launch<assign>(points, centres, labels);
    vcc::launch<add_up>(points, labels, sums, counts);
    ctx.all_reduce(sums);
    ctx.all_reduce(counts);
    vcc::launch<move_centres>(sums, counts, centres);
  }
  const auto found = centres.to_host().get();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  if (ctx.chip() != 0) return;
  for (Index c = 0; c < Centre.size; ++c) std::printf("%.3f %.3f %.3f\n", found(c, 0), found(c, 1), found(c, 2));
  if (options.time) std::fprintf(stderr, "%.3f ms a step\n", time.count() / options.steps);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::optional<Options> options = parse(argc, argv);
  if (!options) {
    std::fputs("usage: kmeans [--chips N | --mpi] [--points N] [--steps N] [--time]\n", stderr);
    return 2;
  }
  run(*options);
} catch (const std::exception& error) {
  std::fprintf(stderr, "kmeans: error: %s\n", error.what());
  return 1;
}
