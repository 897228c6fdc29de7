#include "moves.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <thread>

#include "report.hpp"
#include "support/machine.hpp"

namespace bench {
namespace {

using vcc::m;
using vcc::pad;

constexpr Index side = 4096;
constexpr vcc::Axis<"I", side> I;
constexpr vcc::Axis<"J", side> J;
constexpr vcc::Axis<"N"> N;
using Plain = m<I, J>;

struct Move {
  std::string name;
  Run run;
  double seconds = absent;
};

// The pool has the memory ready after the first round, as it would in a program's loop.
template <class M>
void add_moves(std::vector<Move>& moves, const std::string& name, vcc::Context& ctx,
               const vcc::HostTensor<float, Plain>& host) {
  moves.push_back({"to_hbm " + name, [&] { host.to_hbm<M>(ctx); }});
  const auto device = std::make_shared<vcc::HbmTensor<float, M>>(host.to_hbm<M>(ctx));
  moves.push_back({"to_host " + name, [device] { device->template to_host<Plain>().get(); }});
}

void copy_on_threads(const float* from, float* to, Index threads) {
  const Index part = side * side / threads;
  std::vector<std::jthread> others;
  const auto copy = [=](Index thread) {
    std::memcpy(to + thread * part, from + thread * part, sizeof(float) * static_cast<std::size_t>(part));
  };
  for (Index thread = 1; thread < threads; ++thread) others.emplace_back(copy, thread);
  copy(0);
}

Figures measure_layouts() {
  vcc::Context ctx("native");
  const std::vector<float> ones(side * side, 1);
  const auto host = vcc::HostTensor<float, Plain>::from_vector(ones);
  auto twin = host;
  const Index threads = std::stol(vcc::environment("VCC_THREADS").value());
  std::vector<Move> moves{{"memcpy, one thread", [&] { copy_on_threads(host.data(), twin.data(), 1); }},
                          {"memcpy, all threads", [&] { copy_on_threads(host.data(), twin.data(), threads); }}};
  add_moves<m<I / 64, I % 64, J>>(moves, "equivalent", ctx, host);
  add_moves<m<J, I>>(moves, "transposed", ctx, host);
  add_moves<m<I / 32, J / 32, I % 32, J % 32>>(moves, "tiles of 32", ctx, host);
  add_moves<m<I / 4, J / 4, I % 4, J % 4>>(moves, "tiles of 4", ctx, host);
  add_moves<m<I, pad(J, side + 16)>>(moves, "padded rows", ctx, host);
  for (int round = 0; round < 8; ++round) {
    for (Move& move : moves) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      move.seconds =
          std::fmin(move.seconds, median({seconds_of(move.run), seconds_of(move.run), seconds_of(move.run)}));
    }
  }

  Figures table{"A 4096 x 4096 float tensor, from or to m<I, J>.",
                {{"", "ms", "GB/s", "speed over the faster memcpy"}}};
  const double plain = std::min(moves[0].seconds, moves[1].seconds);
  for (const Move& move : moves)
    table.rows.push_back({move.name, milliseconds(move.seconds),
                          fixed(sizeof(float) * side * side / move.seconds / 1e9, 1), fixed(plain / move.seconds, 2)});
  return table;
}

Figures measure_costs() {
  vcc::Context ctx("native");
  constexpr int rounds = 100'000;
  const Run allocate = [&] {
    for (int i = 0; i < rounds; ++i) ctx.alloc<float, m<N>>(N(16 << 20));
  };
  allocate();
  Figures table{"The runtime's own costs.",
                {{"", "us"}, {"alloc and free of 64 MiB", fixed(1e6 * seconds_of(allocate) / rounds, 2)}}};

  const Case& small = probes().small_launch;
  const Problem problem(small, small.sizes);
  const Contender launcher = vcc_contenders(problem, Group::Speed, Column::Vcc, Variants::Default).front();
  constexpr int launches = 1'000'000;
  for (const int count : {1, 8}) {
    const double seconds = seconds_of([&] {
      std::vector<std::jthread> threads(static_cast<std::size_t>(count));
      for (std::jthread& thread : threads)
        thread = std::jthread([&] {
          for (int i = 0; i < launches / count; ++i) launcher.run();
        });
    });
    table.rows.push_back(
        {count == 1 ? "each of a million small launches with get()" : "the same, from eight threads on one context",
         fixed(1e6 * seconds / launches, 2)});
  }
  return table;
}

}  // namespace

std::vector<Figures> measure_moves() { return {measure_layouts(), measure_costs()}; }

}  // namespace bench
