// Tuning inside a program, as its device sees it.
#include <algorithm>
#include <thread>

#include "harness/environment.hpp"
#include "runtime/tune/kernels.hpp"
#include "runtime/tune/spy_driver.hpp"
#include "tuning/cache.hpp"

namespace {

using namespace tuned;
using namespace vcc::test;
using Names = std::vector<std::string>;

struct Fresh {
  Fresh() { spy() = {}; }

  vcc::TemporaryFolder root;
  vcc::fs::path folder = root.path() / "cache";
  Setting cache{"VCC_CACHE_DIR", folder};
  Setting fallback{"VCC_FALLBACK", "error"};

  static vcc::Context open(const char* tune) {
    const Setting setting("VCC_TUNE", tune);
    return vcc::Context("spy");
  }

  static std::vector<vcc::tuning::Choice> stored() { return vcc::tuning::Cache().read_all().choices; }

  // The variants that run for one launch of accumulate, whose result is checked.
  static Names runs_for(vcc::Context&& ctx, Index size) {
    auto x = upload(ctx, counting<int>(size));
    auto y = upload(ctx, Ints(static_cast<std::size_t>(size), 5));
    spy().runs.clear();
    launch<accumulate>(x, y).get();
    if (!vcc::dry_run()) CHECK(cells(y) == tabulate<int>(size, [](Index i) { return i + 5; }));
    return spy().runs;
  }

  // The second variant, whose name depends on the processor's level.
  std::string alternative() const {
    const Setting elsewhere("VCC_CACHE_DIR", root.path() / "elsewhere");
    Names runs = runs_for(open("online"), 128);
    std::erase(runs, "default");
    return runs.at(0);
  }
};

TEST_CASE_FIXTURE(Fresh, "by default nothing is tuned, and nothing is written") {
  CHECK(runs_for(open(""), 128) == Names{"default"});
  CHECK(!vcc::fs::exists(folder));
}

TEST_CASE_FIXTURE(Fresh,
                  "the first launch of y += x tunes on copies, and later contexts use its winner for nearby sizes") {
  const std::string winner = spy().favoured = alternative();
  const Names first = runs_for(open("online"), 128);
  CHECK(first.size() > 4);
  CHECK(first.back() == winner);
  for (const char* tune : {"cached", "online", "frozen"})
    for (const Index size : {128, 126, 65}) CHECK(runs_for(open(tune), size) == Names{winner});
  CHECK(runs_for(open("cached"), 129) == Names{"default"});
  const Setting threads("VCC_THREADS", "7");
  CHECK(runs_for(open("cached"), 128) == Names{"default"});
}

TEST_CASE_FIXTURE(Fresh, "a variant that is fastest because it is wrong does not win, and a warning names it") {
  const std::string wrong = spy().favoured = spy().idle = alternative();
  const Setting lenient("VCC_FALLBACK", "warn");
  CHECK(warnings_of([&] { CHECK(std::ranges::count(runs_for(open("online"), 128), wrong) == 1); }) ==
        Mentions{"warning", "'" + wrong + "'", "'default'", "tuned::accumulate"});

  vcc::Context ctx = open("online");
  spy().favoured = spy().idle = "general";
  CHECK(warnings_of([&] { CHECK(launch<total>(upload(ctx, counting<int>(100))).get() == 4950); }) ==
        Mentions{"'general'"});

  // This one's output is not restored between timed runs, so the default's must not pass for the idle one's.
  auto y = upload(ctx, Ints(100, 5));
  CHECK(warnings_of([&] { launch<set_to_three>(y).get(); }) == Mentions{"'general'"});
  CHECK(cells(y) == Ints(100, 3));
}

TEST_CASE_FIXTURE(Fresh, "under VCC_FALLBACK=error variants that disagree fail each launch, and nothing is stored") {
  spy().idle = "default";
  vcc::Context ctx = open("online");
  auto y = upload(ctx, Ints(100, 5));
  for (int attempt = 0; attempt < 2; ++attempt)
    CHECK(error_of([&] { launch<set_to_three>(y).get(); }) == Mentions{"'general'", "another result than 'default'"});
  CHECK(stored().empty());
}

TEST_CASE_FIXTURE(Fresh, "variants of a kernel that uses what its atomics return may disagree") {
  spy().idle = "general";
  vcc::Context ctx = open("online");
  auto tickets = upload(ctx, Ints(100));
  CHECK(warnings_of([&] { launch<draw_tickets>(tickets).get(); }) == "");
  CHECK(cells(tickets)[0] == 99);
}

TEST_CASE_FIXTURE(Fresh, "VCC_VARIANT may list several, of which a kernel runs the first that it has") {
  const Setting variant("VCC_VARIANT", "none,general,default");
  CHECK(runs_for(open("cached"), 128) == Names{"general"});
}

TEST_CASE_FIXTURE(Fresh, "cells of a result that no variant writes do not count against one") {
  vcc::Context ctx = open("online");
  spy().favoured = "general";
  CHECK(cells(launch<evens>(ctx, upload(ctx, counting<int>(64))).get())[62] == 62);
  CHECK(spy().runs.back() == "general");
}

TEST_CASE_FIXTURE(Fresh, "a choice whose precondition fails is not used, and such a launch sets no choice for others") {
  vcc::Context ctx = open("online");
  auto matrix = counting_matrix<int>(ctx, 100, 2);
  const auto add_columns = [&] {
    spy().runs.clear();
    launch<accumulate>(matrix.at(Col, 0).rename(Row, N), matrix.at(Col, 1).rename(Row, N)).get();
    CHECK(spy().runs == Names{"general"});
  };
  add_columns();
  CHECK(runs_for(open("frozen"), 100) == Names{"default"});
  spy().favoured = "default";
  CHECK(runs_for(open("online"), 100).size() > 2);
  ctx = open("frozen");
  matrix = counting_matrix<int>(ctx, 100, 2);
  add_columns();
  CHECK(cells(matrix)[199] == 198 + 199);
}

TEST_CASE_FIXTURE(Fresh, "arguments that overlap are tuned overlapping, and give the body's result") {
  vcc::Context ctx = open("online");
  auto x = upload(ctx, counting<int>(100));
  launch<accumulate>(x, x);
  CHECK(cells(x)[99] == 198);
}

TEST_CASE_FIXTURE(Fresh, "a dry run tunes once, under a real run, and has stored its choice when the launch returns") {
  vcc::Context ctx = open("cached");
  auto x = upload(ctx, counting<int>(1000));
  auto y = ctx.alloc<int, m<N>>(N(1000));
  const vcc::DryRun dry;
  launch<accumulate>(x, y);
  CHECK(stored().at(0).untimed.empty());
  CHECK(!spy().runs.empty());
  CHECK(!spy().ran_while_skipping);
  spy().runs.clear();
  launch<accumulate>(x, y).get();
  CHECK(runs_for(open("cached"), 1000).empty());
}

TEST_CASE_FIXTURE(Fresh, "a kernel that indexes by data is not timed on what a skipped launch should have written") {
  vcc::Context ctx = open("online");
  const Ints wild(100, 1 << 30);
  auto index = upload(ctx, wild), table = upload(ctx, counting<int>(100)), y = upload(ctx, wild);
  {
    const vcc::DryRun dry;
    launch<accumulate>(table, index);
    SUBCASE("directly") {}
    SUBCASE("through a copy") {
      ctx.copy(index, y);
      std::swap(index, y);
    }
    SUBCASE("through a launch that ran") {
      const vcc::RealRun real;
      launch<accumulate>(index, y);
      std::swap(index, y);
    }
    SUBCASE("through the host") {
      warnings_of([&] { index = upload(ctx, cells(index)); });
    }
    SUBCASE("through shared memory") {
      const auto host = HostTensor<int, m<N>>::from_vector(wild, N(100));
      launch<accumulate>(table, ctx.share(host));
      warnings_of([&] { ctx.sync(); });
      index = upload(ctx, host.to_vector());
    }
    SUBCASE("or on what nothing wrote") { index = ctx.alloc<int, m<N>>(N(100)); }
    ctx.sync();
    spy().runs.clear();
    launch<look_up>(index, table, y).get();
    CHECK(spy().runs.empty());
    CHECK(stored().at(1).untimed == Mentions{"'index'"});
  }

  // Real data replaces the compiler's choice.
  launch<set_to_three>(index);
  ctx.sync();
  spy().runs.clear();
  launch<look_up>(index, table, y).get();
  CHECK(spy().runs.size() > 2);
  CHECK(stored().at(1).untimed.empty());
}

TEST_CASE_FIXTURE(Fresh, "it is timed in a dry run when only its other tensors are unwritten") {
  vcc::Context ctx = open("cached");
  auto index = upload(ctx, counting<int>(100)), table = upload(ctx, counting<int>(100)),
       y = ctx.alloc<int, m<N>>(N(100));
  const vcc::DryRun dry;
  launch<accumulate>(index, table);
  launch<look_up>(index, table, y);
  CHECK(stored().at(1).untimed.empty());
}

TEST_CASE_FIXTURE(Fresh, "a kernel that fails while it is timed fails no skipped launch, and keeps the default") {
  vcc::Context ctx = open("online");
  auto x = upload(ctx, counting<int>(100));
  {
    const vcc::DryRun dry;
    CHECK_NOTHROW(launch<fussy>(x).get());
  }
  CHECK(stored().at(0).untimed == Mentions{"a cell is not negative"});
  CHECK(error_of([&] { launch<fussy>(x).get(); }) == Mentions{"a cell is not negative"});
}

TEST_CASE_FIXTURE(Fresh, "frozen refuses a shape that was missed, in a dry run too, and writes nothing") {
  const auto missed = [] { runs_for(open("frozen"), 300); };
  CHECK(error_of(missed) == Mentions{"VCC_TUNE=frozen", "accumulate", "N=300", "vcc warmup --dry-run --axis N=300"});
  const vcc::DryRun dry;
  CHECK(error_of(missed) == Mentions{"VCC_TUNE=frozen"});
  CHECK(!vcc::fs::exists(folder));
}

TEST_CASE_FIXTURE(Fresh, "an unknown mode is an error that lists the known ones") {
  CHECK(error_of([] { open("offline"); }) == Mentions{"VCC_TUNE", "offline", "cached, online, frozen"});
}

TEST_CASE_FIXTURE(Fresh,
                  "with no cache, or one that cannot be written, a choice lasts for the process after one warning") {
  vcc::write_file_atomically(root.path() / "file", "");
  for (const std::string& place : {std::string(), (root.path() / "file/cache").string()}) {
    const Setting own("VCC_CACHE_DIR", place), base("XDG_CACHE_HOME", ""), home("HOME", "");
    const std::string warnings = warnings_of([] {
      for (const Index size : {10, 100}) CHECK(runs_for(open("online"), size).size() > 2);
    });
    CHECK(occurrences(warnings, "only as long as this process") == 1);
    CHECK(runs_for(open("online"), 100).size() == 1);
  }
}

TEST_CASE_FIXTURE(Fresh, "a damaged entry is tuned again") {
  runs_for(open("online"), 100);
  vcc::fs::resize_file(folder / stored().at(0).key.file_name(), 0);
  CHECK(runs_for(open("cached"), 100) == Names{"default"});
  CHECK(runs_for(open("online"), 100).size() > 2);
  CHECK(runs_for(open("frozen"), 100).size() == 1);
}

TEST_CASE_FIXTURE(Fresh, "VCC_RECORD gets each kernel and shape once, from any thread, after what the file held") {
  const vcc::fs::path file = root.path() / "launches.jsonl";
  const std::string typed = R"({"kernel": "tuned::total", "axes": {"N": 3}})";
  vcc::write_file_atomically(file, typed);
  const Setting record("VCC_RECORD", file);
  vcc::Context ctx("native");
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads)
    thread = std::jthread([&] {
      for (const Index size : {3, 4, 4}) launch<total>(upload(ctx, counting<int>(size))).get();
    });
  threads.clear();
  CHECK(vcc::read_file(file) == typed + "\n" + R"({"kernel":"tuned::total","axes":{"N":4},"version":1})" + "\n");

  vcc::write_file_atomically(root.path() / "notes", "not a workload");
  for (const char* name : {"notes", "missing/file"}) {
    const Setting bad("VCC_RECORD", root.path() / name);
    CHECK(error_of([] { vcc::Context("native"); }) == Mentions{"VCC_RECORD", name});
  }
}

}  // namespace
