// A schedule as a value, and as what `vcc inspect` shows.
#include "compiler/schedule/schedule.hpp"

#include <nlohmann/json.hpp>
#include <vcc/error.hpp>

#include "compiler/schedule/describe.hpp"
#include "harness/checks.hpp"
#include "harness/program.hpp"
#include "support/text.hpp"

namespace vcc::test {
namespace {

using compiler::Form;
using compiler::parse_schedule;
using compiler::Schedule;

std::string error_in(const std::string& text) try {
  parse_schedule(text);
  return "none";
} catch (const Error& error) {
  return error.what();
}

TEST_CASE("a schedule prints as it parses, with the regions inside it and its alternatives") {
  const std::string text =
      "tile threads lanes=8 interleave=2 rows=6 pack=4096 granule=1,258,16 least-rows=12 | "
      "serial jam=4 inner(lanes lanes=8 masked-edges) jammed(lanes lanes=4 strip=0,0,32)";
  const Schedule tile = parse_schedule(text);
  CHECK(to_text(tile) == text);
  CHECK(tile.form == Form::Tile);
  CHECK(tile.width() == 16);
  CHECK(tile.granule[1] == 258);
  CHECK(tile.otherwise.at(0).inner.at(0).masked_edges);
  CHECK(tile.otherwise.at(0).jammed.at(0).strip[2] == 32);
}

TEST_CASE("schedules compare by what they mean, and not by how they are spelled") {
  const Schedule usual = parse_schedule("serial inner(lanes lanes=8 interleave=2)");
  CHECK(usual == parse_schedule(" serial unroll=1\r\n inner ( lanes\tinterleave = 2 lanes=8 ) "));
  CHECK(usual != parse_schedule("serial inner(lanes lanes=8 interleave=4)"));
}

TEST_CASE("a mistake in a schedule is named") {
  CHECK(error_in("") == Mentions{"no form ''", "serial"});
  CHECK(error_in("vector") == Mentions{"no form 'vector'", "lanes"});
  CHECK(error_in("serial lanes=8") == Mentions{"'serial' has no setting 'lanes'", "unroll"});
  CHECK(error_in("lanes lanes=128") == Mentions{"'lanes' is '128'", "2 to 64"});
  CHECK(error_in("lanes lanes=8x") == Mentions{"'8x'"});
  CHECK(error_in("lanes lanes") == Mentions{"needs '=' at its end"});
  CHECK(error_in("serial block=1,2") == Mentions{"needs ','"});
  CHECK(error_in("serial inner(serial") == Mentions{"needs ')'"});
  CHECK(error_in("serial) threads") == Mentions{"needs the end at ') threads'"});
  std::string deep;
  for (int depth = 0; depth < 100'000; ++depth) deep += "serial inner(";
  CHECK(error_in(deep) == Mentions{"nests more than"});
}

TEST_CASE("a sentence is rendered from the schedule, or is the one that the first release stored") {
  CHECK(compiler::describe({"a.cpp:1:1", "stencil threads lanes=8 rows=4", 2, "", {"a remark"}, ""}) ==
        "threads; 1 x 8 lanes along index 2; 4 rows at a time along index 1; a remark");
  CHECK(compiler::describe({"a.cpp:1:1", "serial", 1, "it is odd", {}, ""}) == "scalar, because it is odd");
  CHECK(compiler::describe({"a.cpp:1:1", "", 1, "", {}, "threads; 2 x 8 lanes"}) == "threads; 2 x 8 lanes");
  CHECK(compiler::describe({"a.cpp:1:1", "later-form size=3", 1, "", {}, ""}) == "later-form size=3");
}

TEST_CASE("two perfectly nested loops get the schedule of one loop with two indices") {
  const Project project;
  write_program(project, R"(
using In = View<const float, m<K, N>>;
float dot(In a, In b, Index i, Index j) {
  float sum = 0;
  for (Index k = 0; k < a.extent(N); ++k) sum += a(i, k) * b(k, j);
  return sum;
}
[[device]] void flat(In a, In b, View<float, m<K, N>> c) {
  parallel_for(c.extent(K), c.extent(N), [&](Index i, Index j) { c(i, j) = dot(a, b, i, j); });
}
[[device]] void nested(In a, In b, View<float, m<K, N>> c) {
  parallel_for(c.extent(K), [&](Index i) {
    const auto row = c.at(K, i);
    parallel_for(c.extent(N), [&](Index j) { row(j) = dot(a, b, i, j); });
  });
})");
  project.must("vcc build . --target native:x86-64-v3,cuda");
  for (const auto& [level, form] : {std::pair{"x86-64-v3", "product "}, {"sm_75", "gpu-tile "}}) {
    const auto kernels =
        nlohmann::json::parse(project.must(cat("vcc inspect vcc-out --json --level ", level)).out)["kernels"];
    const auto schedule = [&](std::size_t kernel) -> std::string {
      for (const auto& loop : kernels.at(kernel)["images"][0]["variants"][0]["loops"])
        if (loop["schedule"].get<std::string>().starts_with(form)) return loop["schedule"];
      return "";
    };
    CHECK(schedule(0) == Mentions{form});
    CHECK(schedule(1) == schedule(0));
  }
}

TEST_CASE("a nest with a load in front and a reduction inside is collapsed, and a long hash builds for a GPU") {
  const Project project;
  write_program(project, R"(
[[device]] void nest(View<const int, m<Row>> a, View<int, m<Row, Col>> out, Index n) {
  parallel_for(out.extent(Row), [&](Index i) {
    const int first = a(i);
    parallel_for(out.extent(Col), [&](Index j) { out(i, j) = first + reduce_sum(n, [](Index k) { return int(k * k); }); });
  });
}
template <int Rounds>
std::uint64_t mix(std::uint64_t h) {
  if constexpr (Rounds == 0) return h; else return mix<Rounds - 1>((h ^ h >> 29) * 0x9E3779B97F4A7C15);
}
[[device]] void pick(View<const int, m<K, Col>> x, View<int, m<Row, Col>> y) {
  parallel_for(y.extent(Row), y.extent(Col), [&](Index i, Index j) { y(i, j) = x(Index(mix<64>(i) >> 60), j); });
})");
  project.must("vcc build . --target cuda");
  CHECK(project.must("vcc inspect vcc-out").out == Mentions{"a further index of the loop around it"});
}

TEST_CASE("vcc inspect shows a variant's schedules, and its IR after any pass") {
  const Project project;
  write_program(project, R"(
[[device]] void twice(View<float, m<N>> x) { parallel_for(x.extent(N), [&](Index i) { x(i) *= 2; }); })");
  project.must("vcc build . --target native:x86-64-v3,cuda");
  const std::string inspect = "vcc inspect vcc-out --level x86-64-v3 ";
  CHECK(project.must(inspect + "--schedules --variant narrow").out ==
        Mentions{"1 x 8 lanes", "lanes threads lanes=8 "});

  const auto stages_of = [&](const std::string& command) {
    return nlohmann::json::parse(project.must(command + " --json").out)["kernels"][0]["images"][0]["stages"];
  };
  const auto stages = stages_of(inspect + "--variant narrow --after simplify,emit");
  REQUIRE(stages.size() == 2);
  CHECK(stages[0]["ir"].get<std::string>() == Mentions{"@vcc.region"});
  CHECK(stages[1]["pass"] == "report-fates");
  CHECK(stages[1]["ir"].get<std::string>() == Mentions{"twice.narrow", "<8 x float>"});
  CHECK(stages_of(inspect + "--after all").size() > 10);
  CHECK(stages_of("vcc inspect vcc-out --level sm_75 --after finish").back()["ir"].get<std::string>() ==
        Mentions{"ptx_kernel"});

  CHECK(project.run(inspect + "--after simplfy").err == Mentions{"did you mean 'simplify'"});
  CHECK(project.run(inspect + "--after inline").err == Mentions{"before the portable IR"});
  CHECK(project.run("vcc inspect vcc-out --variant broad").err == Mentions{"no variant 'broad'", "default"});
  CHECK(project.run(inspect + "--variant broad").err == Mentions{"no variant 'broad'", "default"});
}

}  // namespace
}  // namespace vcc::test
