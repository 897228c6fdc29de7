// Drivers from VCC_DRIVER_PATH.
#include "harness/checks.hpp"
#include "harness/project.hpp"
#include "support/text.hpp"

namespace vcc::test {
namespace {

const std::string tour = shell_quoted(VCC_BUILD_FOLDER "/tests/acceptance/tour");
const std::string on_sample = cat("export VCC_DRIVER_PATH=", shell_quoted(VCC_SAMPLE_DRIVER),
                                  " VCC_DEVICE=sample VCC_FALLBACK=error SAMPLE_DRIVER_LOG=1; ");

TEST_CASE("a driver finalises each kernel once, and the cache keeps the result") {
  const Project project;
  CHECK(project.must(on_sample + tour + "/app").err == Mentions{"finalising tour::"});
  CHECK(project.must(on_sample + tour + "/app").err == "");
  CHECK(occurrences(project.must(on_sample + "vcc cache list").out, "unused") == 0);
}

TEST_CASE("warm-up finalises too, and the exported cache then serves a frozen program") {
  const Project project;
  project.must(cat(on_sample, "VCC_CACHE_DIR=recording VCC_RECORD=launches.jsonl ", tour, "/app"));
  CHECK(project.must(cat(on_sample, "vcc warmup --dry-run --workload launches.jsonl ", tour, "/vcc-out")).err ==
        Mentions{"finalising tour::"});
  project.must("vcc cache export all && VCC_CACHE_DIR=shipped vcc cache import all");
  CHECK(project.must(cat(on_sample, "VCC_CACHE_DIR=shipped VCC_TUNE=frozen ", tour, "/app")).err == "");
}

TEST_CASE("a library that is no driver of this version is listed with the reason, and harms no other") {
  const Project project;
  project.write("newer.c", "const void* vcc_driver(void) { static const unsigned version = 99; return &version; }\n");
  project.write("plain.c", "int nothing;\n");
  project.write("my drivers/text.so", "not a library");
  project.must(cat("for name in newer plain; do ", shell_quoted(VCC_C_COMPILER),
                   " -shared -fPIC $name.c -o \"my drivers/$name.so\"; done; ln -s ", shell_quoted(VCC_SAMPLE_DRIVER),
                   " 'my drivers/sample.so'"));
  const std::string path = "VCC_DRIVER_PATH='my drivers::gone.so' ";
  CHECK(project.must(path + "vcc devices").out ==
        Mentions{"Sample device",
                 "newer.so of VCC_DRIVER_PATH: the driver has version 99, but this runtime takes versions 1 to 2",
                 "plain.so of VCC_DRIVER_PATH: it does not export", "cannot load my drivers/text.so",
                 "cannot load gone.so"});
  CHECK(project.must(path + tour + "/app").err == Mentions{"warning: cannot load"});
  CHECK(project.run(path + "VCC_DEVICE=newer vcc devices").err == Mentions{"not one of this machine's", "version 99"});
}

}  // namespace
}  // namespace vcc::test
