// Checks and times scans, sorting, random numbers and a solver of many launches, beside their peers.
#include <CLI/CLI.hpp>
#include <cmath>
#include <iostream>
#include <numeric>
#include <random>
#include <thread>

#include "../contenders.hpp"
#include "../stopwatch.hpp"
#include "../table.hpp"
#include "kernels.hpp"
#include "peers.hpp"
#include "support/limits.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace bench {
namespace {

using algorithms::Word;
using vcc::Index;
using Action = std::function<void()>;

constexpr vcc::Axis<"N"> N;

struct Options {
  std::vector<std::string> names;
  bool check = false;
};

// Both sides work on the same memory, which is aligned and on huge pages.
template <class T>
class Array {
 public:
  Array(vcc::Context& ctx, const std::vector<T>& values)
      : tensor(vcc::HostTensor<T, vcc::m<N>>::from_vector(values, N(std::ssize(values))).to_hbm(ctx)),
        cells(&tensor.view()(0), values.size()) {}

  std::vector<T> values() const { return {cells.begin(), cells.end()}; }

  vcc::HbmTensor<T, vcc::m<N>> tensor;
  std::span<T> cells;
};

class Bench {
 public:
  explicit Bench(Options options) : options_(std::move(options)) {}

  void run() {
    words(options_.check ? 100'000 : 1 << 24);
    for (const int side : {32, 128, 512})
      if (!options_.check || side < 512) solver(side);
    if (options_.check) {
      std::cout << "all results are right\n";
    } else {
      print_table(std::cout, "vcc's speed over its peer's", lines_, 3);
    }
  }

 private:
  struct Peer {
    std::string name;
    Action run;
  };

  // They take turns, and the best time counts, since noise only ever adds time. `prepare` comes before each run.
  void race(const std::string& name, const Action& own, const Peer& peer, const Action& prepare = [] {}) {
    if (options_.check ||
        (!options_.names.empty() && std::ranges::count(options_.names, name.substr(0, name.find(' '))) == 0))
      return;
    std::array best{HUGE_VAL, HUGE_VAL};
    const auto start = Clock::now();
    for (std::size_t turn = 0; turn < 6 || since(start) < 2; ++turn) {
      // Until the other side's threads sleep.
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
      for (const auto began = Clock::now(); since(began) < 0.1;) {
        prepare();
        best.at(turn % 2) = std::min(best.at(turn % 2), seconds_of(turn % 2 == 0 ? own : peer.run));
      }
    }
    lines_.push_back({name, fixed(1e3 * best[0], 3), fixed(1e3 * best[1], 3), fixed(best[1] / best[0], 2), peer.name});
  }

  static void expect(bool holds, const std::string& name) {
    if (!holds) throw vcc::Error(name + " has a wrong result");
  }

  void words(std::size_t count) {
    std::vector<Word> values(count), wanted(count);
    std::ranges::generate(values, std::mt19937());  // NOLINT(bugprone-random-generator-seed)
    Array<Word> from(ctx_, values), to(ctx_, values);
    const auto check = [&](const std::string& name, const Action& own, std::size_t size) {
      own();
      expect(std::ranges::equal(to.cells.first(size), std::span(wanted).first(size)), name);
    };

    const Action sums = [&] { vcc::launch<algorithms::sums_before>(from.tensor, to.tensor).get(); };
    std::exclusive_scan(values.begin(), values.end(), wanted.begin(), Word{0});
    check("prefix_sum", sums, count);
    const Action in_place = [&] { vcc::launch<algorithms::sums_in_place>(to.tensor).get(); };
    const Peer copy{"a copy by vcc", [&] { vcc::launch<algorithms::copy>(from.tensor, to.tensor).get(); }};
    copy.run();
    check("prefix_sum in place", in_place, count);
    race("prefix_sum", sums, copy);
    race("prefix_sum in place", in_place, copy);

    const Action keep = [&] { vcc::launch<algorithms::keep_odd>(from.tensor, to.tensor).get(); };
    check("compaction", keep, peers::keep_odd(values, wanted, false));
    race("compaction", keep, {"two passes of OpenMP", [&] { peers::keep_odd(from.cells, to.cells, true); }});
    race("compaction", keep, {"the same with no branch", [&] { peers::keep_odd(from.cells, to.cells, false); }});

    const Action shuffle = [&] { std::ranges::copy(values, to.cells.begin()); };
    const Action sort = [&] { vcc::launch<algorithms::sort>(ctx_, to.tensor).get(); };
    shuffle();
    peers::vector_sort(wanted = values);
    check("sort", sort, count);
    race("sort", sort, {"std::sort(par) on oneTBB", [&] { peers::parallel_sort(to.cells); }}, shuffle);
    race("sort", sort, {"VQSort, on one thread", [&] { peers::vector_sort(to.cells); }}, shuffle);

    constexpr std::uint64_t seed = 0x1234'5678'9ABC;
    const Action draw = [&] { vcc::launch<algorithms::draw>(to.tensor, seed).get(); };
    peers::draw(wanted, seed);
    check("random", draw, count);
    race("random", draw, {"Random123 under OpenMP", [&] { peers::draw(to.cells, seed); }});
  }

  // Poisson's equation on a square grid.
  void solver(int side) {
    constexpr int steps = 50;
    std::vector<int> row_starts{0}, row_columns;
    std::vector<double> row_values;
    for (int row = 0; row < side * side; ++row) {
      for (const int column :
           {row - side, row % side == 0 ? -1 : row - 1, row, row % side == side - 1 ? -1 : row + 1, row + side}) {
        if (column < 0 || column >= side * side) continue;
        row_columns.push_back(column);
        row_values.push_back(column == row ? 4 : -1);
      }
      row_starts.push_back(static_cast<int>(row_columns.size()));
    }
    Array starts(ctx_, row_starts), columns(ctx_, row_columns);
    const std::vector<double> ones(row_starts.size() - 1, 1);
    Array values(ctx_, row_values), x(ctx_, ones), r(ctx_, ones), p(ctx_, ones), q(ctx_, ones);
    const peers::Matrix matrix{starts.cells, columns.cells, values.cells};
    const Action restart = [&] {
      std::ranges::fill(x.cells, 0);
      for (const std::span cells : {r.cells, p.cells}) std::ranges::fill(cells, 1);
    };
    const auto multiply = [&] {
      return vcc::launch<algorithms::multiply>(starts.tensor, columns.tensor, values.tensor, p.tensor, q.tensor);
    };
    const auto solve = [&] {
      auto rr = vcc::launch<algorithms::dot>(r.tensor, r.tensor);
      for (int step = 0; step < steps; ++step) {
        multiply();
        vcc::launch<algorithms::step>(x.tensor, r.tensor, p.tensor, q.tensor, rr,
                                      vcc::launch<algorithms::dot>(p.tensor, q.tensor));
        const auto last_rr = std::exchange(rr, vcc::launch<algorithms::dot>(r.tensor, r.tensor));
        vcc::launch<algorithms::turn>(p.tensor, r.tensor, rr, last_rr);
      }
      ctx_.sync();
      return rr.get();
    };
    const auto peer_solve = [&] {
      return peers::solve(matrix, x.cells.data(), r.cells.data(), p.cells.data(), q.cells.data(), steps);
    };

    const std::string rows = vcc::cat(' ', side * side, " rows");
    restart();
    const double residual = solve();
    restart();
    expect(std::abs(residual / peer_solve() - 1) < 1e-3, "gradients" + rows);
    race("gradients" + rows, solve, {"OpenMP", peer_solve}, restart);
    race("products" + rows,
         [&] {
           for (int step = 0; step < steps; ++step) multiply();
           ctx_.sync();
         },
         {"OpenMP", [&] {
            for (int step = 0; step < steps; ++step) peers::multiply(matrix, p.cells.data(), q.cells.data());
          }});
  }

  Options options_;
  vcc::Context ctx_{"native"};
  std::vector<Line> lines_{{"", "vcc, ms", "peer, ms", "ratio", "peer"}};
};

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  bench::Options options;
  CLI::App app("Checks and times scans, sorting, random numbers and a solver of many launches.", "bench_algorithms");
  app.footer("Example: bench_algorithms sort gradients");
  app.add_option("names", options.names, "The cases to time")
      ->check(CLI::IsMember({"prefix_sum", "compaction", "sort", "random", "gradients", "products"}));
  app.add_flag("--check", options.check, "Only check results");
  try {
    app.parse(argc, argv);
    bench::prepare_environment(vcc::usable_cores());
    setenv("VCC_KERNEL_DIR", ALGORITHMS_KERNELS, 1);
    std::cout << vcc::processor_model() << ", " << bench::cpu_level() << ", "
              << vcc::counted(vcc::usable_cores(), "thread") << '\n';
    bench::Bench(options).run();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "bench_algorithms: error: " << error.what() << '\n';
    return 1;
  }
}
