// What the first release built and stored, under today's runtime and compiler.
#include "harness/checks.hpp"
#include "harness/project.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::test {
namespace {

const fs::path fixtures = fs::path(VCC_SOURCE_FOLDER) / "tests/release/3bf622b";
constexpr const char* expected =
    "199\n5040 0\na value is out of range (launch of released::count)\ncpu:0 out/a/b__f.bin 1\n";

const bool has_hexagon = is_installed("qemu-hexagon");
const bool has_pocl = fs::exists(VCC_POCL "/etc/OpenCL/vendors/pocl.icd");

// A copy, since a cache has to be private, and using it changes its files' times.
class Release : public Project {
 public:
  Release() { must(cat("cp -R ", shell_quoted(fixtures.string()), "/. . && chmod -R go= .")); }

  Outcome on(const std::string& device, const std::string& command) const {
    const std::string with_pocl =
        cat(shell_quoted(VCC_SOURCE_FOLDER "/tests/harness/with_opencl.sh"), ' ', shell_quoted(VCC_POCL));
    return must(cat(
        "export VCC_FALLBACK=error VCC_KERNEL_DIR=artifacts VCC_DRIVER_PATH=$PWD/sample_driver.so VCC_DEVICE=", device,
        " LD_LIBRARY_PATH=", shell_quoted(VCC_BUILD_FOLDER "/lib:" VCC_BUILD_FOLDER "/tests/drivers/gpu/double"), "; ",
        device == "opencl" ? with_pocl : "", " env ", command));
  }

  void check_launches_and_warms_up(const std::string& device) const {
    CHECK(on(device, "./program").all() == expected);
    CHECK(on(device, "vcc warmup artifacts --workload workload.jsonl --variant specialised").out ==
          Mentions{"3 new", "3 executed"});
    CHECK(on(device, "VCC_TUNE=frozen VCC_PROFILE=trace.json ./program").out == expected);
    if (device != "sample") CHECK(occurrences(read("trace.json"), R"("variant":"specialised")") == 4);
  }
};

TEST_SUITE("the first release" * doctest::skip(host_architecture != std::string_view("x86_64"))) {
  TEST_CASE_FIXTURE(Release, "its program and artifacts run on native, and warm up from their bitcode") {
    check_launches_and_warms_up("native");
    CHECK(on("native", "VCC_CPU_LEVEL=x86-64-v2 ./program").all() == expected);
  }

  TEST_CASE_FIXTURE(Release, "so they do on hexagon" * doctest::skip(!has_hexagon)) {
    check_launches_and_warms_up("hexagon");
  }
  TEST_CASE_FIXTURE(Release, "so they do on opencl" * doctest::skip(!has_pocl)) {
    check_launches_and_warms_up("opencl");
  }
  TEST_CASE_FIXTURE(Release, "so they do on the interpreter of PTX") { check_launches_and_warms_up("cuda"); }
  TEST_CASE_FIXTURE(Release, "so they do on its driver of version 1") { check_launches_and_warms_up("sample"); }

  TEST_CASE_FIXTURE(Release, "its checked and its fast-math artifacts run") {
    CHECK(on("native", "VCC_KERNEL_DIR=checked ./program").all() == expected);
    on("native", "vcc warmup fast_math --workload workload.jsonl --variant specialised");
    CHECK(on("native", "VCC_KERNEL_DIR=fast_math VCC_TUNE=frozen ./program").all() == expected);
  }

  TEST_CASE_FIXTURE(Release, "its cache serves a frozen program, as it is and as it was exported") {
    CHECK(on("sample", "VCC_CACHE_DIR=cache vcc cache list").out == Mentions{"21 entries"});
    on("sample", "vcc cache import exported.vccache");
    for (const std::string cache : {"VCC_CACHE_DIR=cache", ""}) {
      // The driver would say so if it had to compile.
      CHECK(on("sample", cache + " SAMPLE_DRIVER_LOG=1 VCC_TUNE=frozen ./program").all() == expected);
      if (!has_hexagon) continue;
      CHECK(on("hexagon", cache + " VCC_TUNE=frozen VCC_PROFILE=trace.json ./program").out == expected);
      CHECK(read("trace.json") == Mentions{R"("variant":"specialised")"});
    }
  }

  TEST_CASE_FIXTURE(Release, "its source builds today, and runs the old artifacts and new ones") {
    must(cat("cp ", shell_quoted((fixtures.parent_path() / "main.cpp").string()), " . && vcc build main.cpp && ",
             shell_quoted(VCC_HOST_COMPILER), " -std=c++20 main.cpp -o rebuilt $(pkg-config --cflags --libs vcc)"));
    CHECK(on("native", "./rebuilt").all() == expected);
    // A new artifact also says where the require is.
    std::string placed = expected;
    placed.insert(placed.find("a value"), "main.cpp:34: ");
    for (const std::string device : {"native", "sample"}) {
      CHECK(on(device, "VCC_KERNEL_DIR=vcc-out ./rebuilt").all() == placed);
      CHECK(on(device, "VCC_KERNEL_DIR=vcc-out ./program").all() == placed);
    }
  }

  TEST_CASE_FIXTURE(Release, "the images that nothing here can run are whole, and their bitcode still compiles") {
    for (const std::string level : {"x86-64-v4", "aarch64", "sm_75"})
      CHECK(must("vcc inspect artifacts/released/axpy.bin --lowered --asm --level " + level).out ==
            Mentions{level, "define "});
  }
}

}  // namespace
}  // namespace vcc::test
