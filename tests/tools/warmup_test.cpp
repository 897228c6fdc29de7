// vcc warmup and vcc cache, with the programs that use what they store.
#include <nlohmann/json.hpp>

#include "harness/checks.hpp"
#include "harness/program.hpp"
#include "support/text.hpp"
#include "tools/demo.hpp"
#include "tuning/choice.hpp"

namespace vcc::test {
namespace {

using Json = nlohmann::json;

constexpr const char* run_frozen = "VCC_TUNE=frozen VCC_FALLBACK=error ./app";

Json warm(const Project& project, const std::string& options) {
  return Json::parse(project.must("vcc warmup --json " + options).out);
}

// "kernel shape" for each launch whose `key` is `value`.
std::vector<std::string> launches(const Json& report, const char* key, bool value) {
  std::vector<std::string> found;
  for (const Json& launch : report.at("launches"))
    if (launch.at(key) == value)
      found.push_back(launch.at("kernel").get<std::string>() + ' ' + launch.at("shape").get<std::string>());
  return found;
}

TEST_CASE("the tour passes frozen after a warm-up from its record, and a second warm-up does nothing") {
  const Project project;
  const std::string tour = shell_quoted(VCC_BUILD_FOLDER "/tests/acceptance/tour");
  const std::string frozen = cat("VCC_TUNE=frozen VCC_FALLBACK=error ", tour, "/app");
  const std::string options = tour + "/vcc-out --dry-run --workload tour.jsonl";
  CHECK(project.run(frozen).err == Mentions{"no stored choice"});
  project.must(cat("VCC_RECORD=tour.jsonl ", tour, "/app"));
  CHECK(launches(warm(project, options), "cached", false).size() == 10);
  project.must(frozen);

  const std::string listing = "ls -li --time-style=full-iso ../.cache/vcc";
  const std::string before = project.must(listing).out;
  CHECK(launches(warm(project, options), "cached", false).empty());
  project.must(frozen);
  CHECK(project.must(listing).out == before);
}

TEST_CASE("a record from the cpu device, which knows no artifact, warms the native one") {
  const BuiltDemo demo;
  demo.must("VCC_DEVICE=cpu VCC_RECORD=w.jsonl ./app && VCC_DEVICE=cpu VCC_RECORD=w.jsonl ./app");
  CHECK(occurrences(demo.read("w.jsonl"), "\n") == 2);
  demo.must("vcc warmup --dry-run --workload w.jsonl");
  CHECK(demo.must(run_frozen).all() == demo_output);
}

TEST_CASE("the report has progress, a table, and the kernels that were left out") {
  const BuiltDemo demo;
  CHECK(demo.must("vcc warmup --dry-run").out == Mentions{"demo::count was not warmed", "--axis N=SIZES"});
  const Outcome outcome = demo.must("vcc warmup --axis N=3,70");
  CHECK(outcome.err == Mentions{"[1/4] demo::count N=3", "[4/4]"});
  CHECK(outcome.out == Mentions{"kernel", "shape", "winner", "gain", "demo::math::scale  N=70", "4 new", "4 executed"});
  CHECK(launches(warm(demo, "--dry-run --axis N=3"), "executed", true).empty());
  CHECK(launches(warm(demo, "--dry-run --axis N=3 --force"), "cached", true).empty());
}

TEST_CASE("editing one kernel retunes that kernel alone") {
  const BuiltDemo demo;
  warm(demo, "--dry-run --axis N=3");
  demo.edit("main.cpp", "values(i) = scaled(values(i)); });", "\n\nvalues(i) = 1 + scaled(values(i)); });");
  const Outcome stale = demo.run("vcc warmup --dry-run --axis N=3");
  CHECK(stale.status == 1);
  CHECK(stale.out == Mentions{"stale", "main.cpp"});
  demo.must("vcc build");
  CHECK(demo.run(run_frozen).err == Mentions{"no stored choice", "demo::math::scale"});
  CHECK(demo.run("VCC_TUNE=frozen vcc warmup --axis N=3").status == 1);
  CHECK(launches(warm(demo, "--dry-run --axis N=3"), "cached", false) ==
        std::vector<std::string>{"demo::math::scale N=3"});
}

TEST_CASE("a long launch gets a search unless it is turned off, and whatever wins gives the same result") {
  const Project project;
  write_program(project, R"(
inline constexpr Axis<"I", 500> I;
inline constexpr Axis<"J", 500> J;
[[device]] void square(View<const double, m<I, J>> a, View<double, m<I, J>> c) {
  parallel_for(500, 500, [&](Index i, Index j) { c(i, j) = reduce_sum(500, [&](Index k) { return a(i, k) * a(k, j); }); });
}
int main() {
  Context ctx;
  const auto a = HostTensor<double, m<I, J>>::from_vector(std::vector<double>(250000, 2)).to_hbm(ctx);
  auto c = ctx.alloc<double, m<I, J>>();
  launch<square>(a, c);
  return std::ranges::count(c.to_host().get().to_vector(), 2000) != 250000;
})");
  project.must(cat("vcc build && ", shell_quoted(VCC_HOST_COMPILER),
                   " -std=c++20 main.cpp -o app $(pkg-config --cflags --libs vcc)"));
  // No core does so much arithmetic in the time below which a launch gets no search.
  const auto searched = [&](const char* seconds) {
    const Outcome outcome =
        project.must(cat("VCC_THREADS=1 vcc warmup --json --force --timeout 600 --search ", seconds));
    CHECK(outcome.all() != Mentions{"left out"});
    CHECK(outcome.all() != Mentions{"stopped"});
    project.must(cat("VCC_THREADS=1 ", run_frozen));
    return Json::parse(outcome.out).at("launches").at(0).at("searched").get<int>();
  };
  CHECK(searched("0") == 0);
  CHECK(searched("2") > 1);
  CHECK(project.run("vcc warmup --search -1").status == 2);
}

TEST_CASE("a kernel that crashes or fails on made-up data keeps the default, and the others are warmed") {
  const Project project;
  write_program(project, R"(
inline constexpr Axis<"Fixed", 40> Fixed;
using Cells = View<long, m<Fixed>>;
[[device]] void crash(Cells x) { parallel_for(40, [&](Index i) { x(x(i) << 40) = 0; }); }
[[device]] void fail(Cells x, int sign) { require(sign * x(0) < 0, "the data is wrong"); }
[[device]] void fine(Cells x) { parallel_for(40, [&](Index i) { x(i) += 1; }); }
int main() {
  Context ctx;
  auto x = HostTensor<long, m<Fixed>>::from_vector(std::vector<long>(40)).to_hbm(ctx);
  launch<crash>(x), launch<fine>(x);
  return x.to_host().get().to_vector()[39] - 1;
})");
  project.must(cat("vcc build && ", shell_quoted(VCC_HOST_COMPILER),
                   " -std=c++20 main.cpp -o app $(pkg-config --cflags --libs vcc)"));
  const std::string report = project.must("vcc warmup --timeout 600").out;
  CHECK(report == Mentions{"crash at fixed: not timed", "Segmentation fault", "the data is wrong", "3 new"});
  CHECK(occurrences(report, "not timed") == 2);
  project.must(run_frozen);
  CHECK(project.must("vcc warmup --timeout 600").out == Mentions{"0 new", "Segmentation fault"});
  project.write("w.jsonl", R"({"kernel": "fail", "scalars": {"sign": -1}})");
  CHECK(occurrences(project.must("vcc warmup --timeout 600 --workload w.jsonl").out, "not timed") == 1);
}

TEST_CASE("so does one that hangs") {
  const Project project;
  write_program(project, R"(
inline constexpr Axis<"Fixed", 40> Fixed;
[[device]] void hang(View<long, m<Fixed>> x) { for (Index i = 0; x(i) != 0; i = (i + 1) % 40) x(i) |= 1; })");
  CHECK(project.must("vcc build && vcc warmup --timeout 1").out == Mentions{"not timed", "within 1 s", "1 new"});
}

TEST_CASE("bad input names its line and the nearest valid name, and nothing is warmed") {
  const BuiltDemo demo;
  demo.write("w.jsonl", R"({"kernel": "demo::count", "axes": {"N": 1}}

{"kernel": "scal", "axes": {"N": 1}}
{"kernel": "demo::count", "axes": {"n": 1}}
{"kernel": "demo::count", "axes": {"N": -4}}
{"kernel": "demo::count"
)");
  const Outcome outcome = demo.run("vcc warmup --workload w.jsonl");
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Mentions{"w.jsonl:3: unknown kernel 'scal'; did you mean 'demo::math::scale'?",
                                "w.jsonl:4: demo::count has no axis 'n'; did you mean 'N'?",
                                "w.jsonl:5: the size of axis 'N' is -4", "w.jsonl:6: broken JSON"});
  CHECK(!demo.has("../.cache"));
  CHECK(demo.run("vcc warmup --axis M=1").err == Mentions{"no kernel has an axis 'M'", "did you mean 'N'?"});
  for (const std::string option : {"N", "N=", "N=1,,2", "N=-1", "N=4k", "=3"})
    CHECK(demo.run("vcc warmup --axis " + option).status == 2);
  CHECK(demo.run("vcc warmup --axis N=$(seq -s, 10001)").err == Mentions{"10000 launches"});
  CHECK(demo.run("vcc warmup --workload none").err == Mentions{"no workload file none"});
  CHECK(demo.must("vcc warmup --dry-run --axis N=100000000000000").out == Mentions{"out of memory"});
  CHECK(demo.run("env -u HOME -u XDG_CACHE_HOME vcc warmup --axis N=1").err ==
        Mentions{"there is no cache", "VCC_CACHE_DIR"});
}

TEST_CASE("sixteen programs tune into one cache at once") {
  const BuiltDemo demo;
  const Outcome outcome = demo.must("seq 16 | VCC_TUNE=online VCC_FALLBACK=error xargs -P 16 -I{} ./app");
  CHECK(occurrences(outcome.out, demo_output) == 16);
  CHECK(outcome.err.empty());
  CHECK(demo.must(run_frozen).all() == demo_output);
}

TEST_CASE("a cache moves as one file, and serves only the hardware it was made on") {
  const BuiltDemo demo;
  demo.must("vcc warmup --dry-run --axis N=3");
  CHECK(demo.must("vcc cache export tuned.vccache && vcc cache clear").out ==
        Mentions{"exported 4 entries", "cleared 4 entries"});
  CHECK(demo.run(run_frozen).status == 3);

  std::vector<tuning::Choice> foreign = tuning::decode_bundle(demo.read("tuned.vccache"));
  for (tuning::Choice& choice : foreign) {
    choice.key.device = "../../another processor";
    choice.kernel = "../../escape";
  }
  demo.write("foreign.vccache", tuning::encode_bundle(foreign));
  const std::string others = "find .. -path ../.cache/vcc -prune -o -print | sort";
  const std::string before = demo.must(others).out;
  CHECK(demo.must("vcc cache import foreign.vccache").err == Mentions{"4 of them", "unused"});
  CHECK(demo.must(others).out == before);
  CHECK(demo.run(run_frozen).status == 3);

  demo.must("head -c 200 tuned.vccache > short.vccache");
  CHECK(demo.run("vcc cache import short.vccache").err == Mentions{"short.vccache is truncated"});
  CHECK(demo.run("vcc cache import main.cpp").err == Mentions{"is not a file from `vcc cache export`"});
  demo.must(
      "vcc cache import tuned.vccache && ln -s real.vccache link && vcc cache export link && test -L link -a -s "
      "real.vccache");
  demo.must("vcc cache export /dev/fd/3 3>&1 >/dev/null | cmp - real.vccache");
  CHECK(demo.must(run_frozen).all() == demo_output);
  CHECK(demo.must("vcc cache list").out == Mentions{"demo::count", "N<=4", "N=3", "unused here", "8 entries"});
  CHECK(Json::parse(demo.must("vcc cache list --json").out).at("entries").size() == 8);
  CHECK(demo.run("vcc cache").status == 2);
}

TEST_CASE("reading back what a skipped launch would have written warns once, and what a real one wrote does not") {
  const Project project;
  write_program(project, R"(
#include <cstdio>
[[device]] void bump(View<int, m<N>> x) { x(0) += 1; }
int main() {
  Context ctx;
  auto x = HostTensor<int, m<N>>::from_vector({4}, N(1)).to_hbm(ctx);
  const auto show = [&] { std::fprintf(stderr, "[%d]", x.to_host().get().to_vector()[0]); };
  { DryRun dry; show(); launch<bump>(x); }
  launch<bump>(x);
  show();
  DryRun dry;
  launch<bump>(x);
  show(), show();
})");
  CHECK(project.must("VCC_FALLBACK=error vcc run .").err ==
        "[4][5]vcc: warning: a tensor is read back that bump would have written, but a dry run skipped that "
        "launch\n[5][5]");
}

TEST_CASE("the sample runs frozen from a read-only folder") {
  const Outcome outcome = Project("a release").must(shell_quoted(VCC_SOURCE_FOLDER "/samples/warmup/deploy.sh") + " .");
  CHECK(outcome.out.substr(outcome.out.find("== run frozen")) == Mentions{"batch 1: 25\nbatch 7: 25\nbatch 64: 25\n"});
  CHECK(outcome.err == Mentions{"no stored choice for the shape Batch=500"});
}

}  // namespace
}  // namespace vcc::test
