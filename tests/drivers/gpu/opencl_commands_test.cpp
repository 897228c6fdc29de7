// The commands, with the opencl target, on PoCL.
#include <nlohmann/json.hpp>

#include "harness/checks.hpp"
#include "harness/program.hpp"
#include "support/text.hpp"

namespace vcc::test {
namespace {

TEST_CASE("an OpenCL device that is a CPU is listed, and is never the default") {
  const Project project;
  const auto devices = nlohmann::json::parse(project.must("vcc devices --json").out).at("devices");
  const auto opencl = std::ranges::find(devices, "opencl", [](const auto& device) { return device.at("name"); });
  REQUIRE(opencl != devices.end());
  CHECK(opencl->at("present") == true);
  CHECK(opencl->at("default") == false);
  CHECK(project.must("OCL_ICD_VENDORS=$PWD vcc devices").out == Mentions{"opencl    absent: OpenCL lists no device"});
}

TEST_CASE("a program is recorded, warmed up and run frozen on opencl") {
  const Project project;
  const std::string folder = shell_quoted(VCC_BUILD_FOLDER "/tests/acceptance/tour");
  const std::string settings = "export VCC_DEVICE=opencl VCC_FALLBACK=error; ";
  project.must(settings + "VCC_RECORD=all.jsonl " + folder + "/app");
  const Outcome warmed = project.must(settings + "vcc warmup --dry-run --workload all.jsonl " + folder + "/vcc-out");
  CHECK(occurrences(warmed.out, "left out") + occurrences(warmed.out, "could not") +
            occurrences(warmed.out, "crashed") ==
        0);
  project.must(settings + "VCC_TUNE=frozen " + folder + "/app");
}

}  // namespace
}  // namespace vcc::test
