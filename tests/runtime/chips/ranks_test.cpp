// The ranks of mpirun as chips.
#include <vcc/mpi.hpp>

#include <optional>

#include "contexts.hpp"
#include "harness/environment.hpp"
#include "support/limits.hpp"
#include "support/machine.hpp"

namespace chips {
namespace {

using vcc::Context, vcc::even, vcc::test::Setting;

// With RANKS_START_MPI the program starts MPI itself, for one thread, and ends it while a context is open.
struct OwnStart {
  OwnStart() {
    if (!vcc::environment("RANKS_START_MPI")) return;
    MPI_Init(nullptr, nullptr);
    ctx = vcc::mpi::context();
  }
  OwnStart(const OwnStart&) = delete;
  OwnStart& operator=(const OwnStart&) = delete;
  ~OwnStart() {
    if (!ctx) return;
    const auto x = upload(*ctx, Ints{1});
    MPI_Finalize();
    if (!(error_of([&] { cells(x); }) == Mentions{"MPI has ended"})) std::abort();
  }

  std::optional<Context> ctx;
};

Context open() {
  static const OwnStart start;
  return vcc::mpi::context();
}

TEST_CASE("a rank reaches only its own part") {
  Context ctx = open();
  int rank = -1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  CHECK(ctx.chip() == rank);
  const auto x = ctx.alloc<int, m<N>, even<N>>(N(12));
  CHECK(error_of([&] { x.part((rank + 1) % ctx.chips()); }) == Mentions{"is another rank"});
}

TEST_CASE("a context may span some of the ranks") {
  const Context world = open();
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, static_cast<int>(world.chip() % 2), 0, &half);
  Context ctx = vcc::mpi::context(half);
  MPI_Comm_free(&half);
  auto x = upload(ctx, Ints{1});
  ctx.all_reduce(x);
  CHECK(cells(x).at(0) == (world.chips() + 1 - world.chip() % 2) / 2);
  CHECK(error_of([] { vcc::mpi::context(MPI_COMM_NULL); }) == Mentions{"MPI_COMM_NULL"});
}

TEST_CASE("the ranks of a machine share out its cores") {
  const Setting threads("VCC_THREADS", "");
  const Context ctx = open();
  const Index cores = vcc::usable_cores();
  const Index first = cores * ctx.chip() / ctx.chips();
  const Index last = std::max(first, cores * (ctx.chip() + 1) / ctx.chips() - 1);
  CHECK(ctx.device() == (cores == 1 ? "native" : "native/" + std::to_string(first) + '-' + std::to_string(last)));
}

TEST_CASE("a rank that cannot open its device fails them all") {
  const Index rank = open().chip();
  CHECK(error_of([&] { vcc::mpi::context(MPI_COMM_WORLD, rank == 1 ? "nothing" : "native"); }) ==
        Mentions{"rank 1: ", "'nothing'"});
}

TEST_CASE("a launch that one rank cannot issue fails on all, and they go on") {
  Context ctx = open();
  auto x = upload(ctx, Ints(3));
  const auto y = upload(ctx, Ints(ctx.chip() == 1 ? 4 : 3));
  CHECK(error_of([&] { launch<add>(x, y).get(); }) == Mentions{"axis N is 3", "but 4"});
  CHECK(launch<count_chips>(ctx).get() == ctx.chips());
}

TEST_CASE("a rank that leaves is an error on the others") {
  Context ctx = open();
  auto x = upload(ctx, Ints(3));
  if (ctx.chip() == 1) return;
  for (int attempt = 0; attempt < 2; ++attempt)
    CHECK(error_of([&] { ctx.all_reduce(x).get(); }) ==
          Mentions{"rank 0 is at an all_reduce", "rank 1 is at the end of its context"});
}

TEST_CASE("ranks that issue different work are told so") {
  {
    Context ctx = open();
    auto x = upload(ctx, Ints(ctx.chip() == 0 ? 3 : 4));
    CHECK(error_of([&] { ctx.all_reduce(x).get(); }) == Mentions{"parted", "of 3 cells", "of 4 cells"});
  }
  Context ctx = open();
  std::optional<vcc::DryRun> dry;
  if (ctx.chip() == 0) dry.emplace();
  CHECK(error_of([&] { launch<count_chips>(ctx).get(); }) == Mentions{"rank 0 is at a skipped launch"});
}

TEST_CASE("what each rank puts in a copied tensor is not taken for the same") {
  Context ctx = open();
  const auto rank = static_cast<int>(ctx.chip());
  auto x = upload(ctx, Ints{rank + 1});
  CHECK(error_of([&] { cells(x); }) == Mentions{"differ between chips 0 and 1"});
  ctx.all_reduce(x);
  CHECK(cells(x).at(0) == ctx.chips() * (ctx.chips() + 1) / 2);
  launch<set>(x, rank);
  CHECK(error_of([&] { cells(x); }) == Mentions{"differ between chips 0 and 1"});
}

// It needs 16 GiB.
TEST_CASE("more than 2 GiB move at once" * doctest::skip(!vcc::environment("VCC_SLOW_TESTS"))) {
  Context ctx = open();
  if (ctx.chips() != 2) return;
  constexpr Index count = (Index{1} << 29) + 1001;
  {
    auto x = ctx.alloc<int, m<N>>(N(count));
    launch<stamp>(ctx, x, 5);
    ctx.all_reduce(x);
    for (const Index at : {Index{0}, count / 2, count - 1}) CHECK(cells(x.at(N, at)).at(0) == 2 * at + 5);
  }
  // Rank 0 has the only row, and rank 1 gets all of it.
  auto row = ctx.alloc<int, m<Row, N>, even<Row>>(Row(1), N(count));
  if (ctx.chip() == 0) launch<set>(row.part(0).at(Row, 0), 1);
  if (ctx.chip() == 0) ctx.fill(row.part(0).at(N, count - 1), 7);
  CHECK(launch<total>(ctx.all_gather(row).at(Row, 0)).get() == count + 6);
}

}  // namespace

void for_each_context(const std::function<void(Context& ctx)>& test) {
  Context ctx = open();
  test(ctx);
}

}  // namespace chips
