// What a program does with artifacts that it must not run.
#include <string>

#include "edf/artifact.hpp"
#include "harness/checks.hpp"
#include "tools/demo.hpp"

namespace vcc::test {
namespace {

constexpr const char* scale_artifact = "vcc-out/demo/math__scale.bin";

// The original body gives the answer, after one warning with the cause and the remedy.
void check_falls_back(const Project& demo, const Mentions& cause, bool would_build_help = true) {
  const Outcome warned = demo.must("./app");
  CHECK(warned.out == demo_output);
  CHECK(warned.err == cause);
  CHECK((warned.err == Mentions{"vcc build"}) == would_build_help);
  CHECK(occurrences(warned.err, "warning: demo::math::scale") == 1);

  const Outcome refused = demo.run(run_compiled);
  CHECK(refused.status == 3);
  CHECK(refused.err == cause);
  CHECK(demo.must("VCC_FALLBACK=allow ./app").all() == demo_output);
}

template <class Change>
void rewrite_entry(const Project& demo, Change change) {
  edf::Artifact artifact = edf::decode(demo.read(scale_artifact));
  change(artifact.entries.at(0));
  demo.write(scale_artifact, edf::encode(artifact));
}

TEST_CASE("a program finds vcc-out beside itself, from any folder, and says nothing") {
  const BuiltDemo demo;
  CHECK(demo.must("cd lib && VCC_FALLBACK=error ../app").all() == demo_output);
}

TEST_CASE("a program needs none of its sources") {
  const BuiltDemo demo;
  CHECK(demo.must(std::string("rm -r main.cpp lib && ") + run_compiled).all() == demo_output);
}

TEST_CASE("VCC_KERNEL_DIR lists folders, and a damaged artifact does not hide a later whole one") {
  const BuiltDemo demo;
  demo.write("bad/demo/math__scale.bin", "junk");
  CHECK(demo.must(std::string("mv vcc-out 'my kernels' && VCC_KERNEL_DIR='absent:bad::my kernels' ") + run_compiled)
            .all() == demo_output);
}

TEST_CASE("cpu needs no artifact") {
  const BuiltDemo demo;
  CHECK(demo.must(std::string("rm -r vcc-out && VCC_DEVICE=cpu ") + run_compiled).all() == demo_output);
}

TEST_CASE("a missing artifact falls back") {
  const BuiltDemo demo;
  demo.must("rm -r vcc-out");
  check_falls_back(demo, {"no artifact", "math__scale.bin"});
}

TEST_CASE("an empty, truncated, altered, foreign or newer artifact falls back") {
  const BuiltDemo demo;
  const std::string whole = demo.read(scale_artifact);
  const auto check_with = [&](const std::string& bytes, const char* cause) {
    demo.write(scale_artifact, bytes);
    check_falls_back(demo, {"math__scale.bin", cause});
  };
  const auto with_byte = [&](std::size_t place, char value) { return std::string(whole).replace(place, 1, 1, value); };
  check_with("", "empty");
  check_with(whole.substr(0, whole.size() / 2), "truncated");
  check_with(with_byte(whole.size() - 100, static_cast<char>(~whole[whole.size() - 100])), "damaged");
  check_with(demo.read("app"), "not a vcc artifact");
  check_with(with_byte(8, 99), "newer");
  check_with(demo.read("vcc-out/demo/count.bin"), "no entry");
}

TEST_CASE("a folder or a pipe in an artifact's place falls back") {
  const BuiltDemo demo;
  for (const std::string make : {"mkdir ", "mkfifo "}) {
    demo.must(std::string("rm -r ") + scale_artifact + " && " + make + scale_artifact);
    check_falls_back(demo, {"not a regular file"});
  }
}

TEST_CASE("an artifact with another signature falls back") {
  const BuiltDemo demo;
  rewrite_entry(demo, [](edf::Entry& entry) { entry.signature.replace(entry.signature.find("i32"), 3, "f32"); });
  check_falls_back(demo, {"signature", "View<float", "View<int32_t"});
}

TEST_CASE("an artifact with no code for this processor falls back") {
  const BuiltDemo demo;
  rewrite_entry(demo, [](edf::Entry& entry) {
    for (edf::Image& image : entry.images) image.code.resize(image.code.size() / 2);
  });
  check_falls_back(demo, {"cannot be loaded"}, /*would_build_help=*/false);
  rewrite_entry(demo, [](edf::Entry& entry) {
    for (edf::Image& image : entry.images) image.level = "abacus";
  });
  check_falls_back(demo, {"no code", "native"});
}

TEST_CASE("an artifact is stale once its file, its helper's file or a header has changed") {
  for (const std::string file : {"main.cpp", "lib/helper.cpp", "lib/factor.hpp"}) {
    const BuiltDemo demo;
    demo.write(file, demo.read(file) + "int added_later();\n");
    check_falls_back(demo, {"stale", file});
  }
}

TEST_CASE("a source with a new date and the same content is not stale") {
  const BuiltDemo demo;
  CHECK(demo.must(std::string("touch -t 203701010000 main.cpp lib/* && ") + run_compiled).all() == demo_output);
}

}  // namespace
}  // namespace vcc::test
