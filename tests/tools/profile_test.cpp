// VCC_PROFILE.
#include <nlohmann/json.hpp>

#include "harness/checks.hpp"
#include "support/text.hpp"
#include "tools/demo.hpp"

namespace vcc::test {
namespace {

using Json = nlohmann::json;
using Names = std::vector<std::string>;

std::vector<Json> events(const Project& project, const std::string& category, const fs::path& file = "trace.json") {
  std::vector<Json> all = Json::parse(project.read(file)).at("traceEvents");
  std::erase_if(all, [&](const Json& event) { return event.value("cat", "") != category; });
  return all;
}

Names names(const std::vector<Json>& events) {
  Names all;
  for (const Json& event : events) all.push_back(event.at("name"));
  return all;
}

const Names demo_launches{"demo::math::scale", "demo::math::scale", "demo::count"};

TEST_CASE("a trace has each launch, copy and tuning, and a table follows") {
  const BuiltDemo demo;
  const Outcome outcome = demo.must(cat("VCC_TUNE=online VCC_PROFILE=trace.json ", run_compiled));
  CHECK(outcome.out == demo_output);
  CHECK(outcome.err == Mentions{"trace.json", "total ms", "demo::math::scale", "copy host to native"});

  const std::vector<Json> launches = events(demo, "launch");
  REQUIRE(names(launches) == demo_launches);
  CHECK(launches[0].at("ph") == "X");
  CHECK(launches[0].at("args").at("shape") == "N=3");
  CHECK(launches[0].at("args").at("device") == "native");
  CHECK(launches[0].at("ts").get<double>() + launches[0].at("dur").get<double>() <= launches[1].at("ts"));
  CHECK(names(events(demo, "tuning")) == Names{"demo::math::scale", "demo::count"});
  CHECK(names(events(demo, "loading")) == Names{"demo::math::scale", "demo::count"});
  CHECK(names(events(demo, "copy")) == Names{"copy host to native", "copy native to host"});
  CHECK(events(demo, "copy").at(0).at("args").at("bytes") == 12);

  demo.must("rm -r vcc-out && VCC_PROFILE=trace.json ./app");
  CHECK(events(demo, "launch").empty());
  CHECK(names(events(demo, "fallback")) == demo_launches);
  CHECK(events(demo, "fallback").at(0).at("args").at("cause").get<std::string>() == Mentions{"vcc build"});
}

TEST_CASE("a path that cannot take a trace is an error, and loses nothing") {
  const BuiltDemo demo;
  const std::string source = demo.read("main.cpp");
  for (const char* path : {"main.cpp", "lib", "absent/trace.json"})
    CHECK(demo.run(cat("VCC_PROFILE=", path, " ./app")).err == Mentions{"caught: VCC_PROFILE", path});
  CHECK(demo.read("main.cpp") == source);
}

TEST_CASE("a trace has failures and skipped launches, outlives a kill, and is each process's own") {
  const Project project;
  project.write("main.cpp", R"(#include <vcc/vcc.hpp>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>

[[device]] void check(vcc::Context&, bool good) { vcc::require(good, "a \"bad\" one"); }

int main() {
  vcc::Context ctx;
  try {
    vcc::launch<check>(ctx, false).get();
  } catch (const vcc::Error&) {
    const vcc::DryRun dry;
    vcc::launch<check>(ctx, true).get();
  }
  if (fork() == 0) return vcc::launch<check>(ctx, true).get(), 0;
  wait(nullptr);
  for (int i = 0; i < 5000; ++i) vcc::launch<check>(ctx, true).get();
  raise(SIGKILL);
}
)");
  project.run("VCC_FALLBACK=error VCC_PROFILE=trace.json vcc run .");
  const std::vector<Json> launches = events(project, "launch");
  REQUIRE(launches.size() > 4000);
  CHECK(launches[0].at("args").at("error").get<std::string>() == Mentions{"a \"bad\" one"});
  CHECK(names(events(project, "skipped")) == Names{"check"});
  project.must("mv trace.*.json child.json");
  CHECK(names(events(project, "launch", "child.json")) == Names{"check"});
}

}  // namespace
}  // namespace vcc::test
