// Code that was compiled for one shape, whether or not it would win on this machine.
#include "compiler/image.hpp"
#include "harness/environment.hpp"
#include "runtime/tune/kernels.hpp"
#include "runtime/tune/spy_driver.hpp"
#include "tuning/cache.hpp"
#include "tuning/workload.hpp"

#include "runtime/device/device.hpp"

namespace vcc::test {
namespace {

TEST_CASE("specialised code runs for its exact shape and processor, and for no other launch") {
  const TemporaryFolder folder;
  const Setting cache("VCC_CACHE_DIR", folder.path()), frozen("VCC_TUNE", "frozen"), fallback("VCC_FALLBACK", "error");
  const edf::Entry entry =
      edf::decode(read_file(executable_path().parent_path() / "vcc-out/tuned/accumulate.bin").value()).entries.at(0);
  const edf::Signature signature = edf::parse_signature(entry.signature);
  const auto slots = tuning::arguments_for({0, "", {{"N", 126}}}, signature, {});
  const detail::DeviceListing device = detail::find_device("native");
  const edf::Image& image = *edf::best_image(entry, "native", device.levels());
  const tuning::Keys keys(entry, image, device.info);

  tuning::Choice choice{keys.for_exact_shape(signature, slots), "", "specialised"};
  choice.specialised = compiler::specialise(entry, image.level, edf::shape_guards(signature, slots));
  choice.specialised->variants.resize(1);
  tuning::Cache().store({keys.for_bucket(signature, slots), "", "default"});

  const auto variant_for = [](Index size, Index step) {
    spy() = {};
    Context ctx("spy");
    auto x = counting_matrix<int>(ctx, size, step);
    auto y = upload(ctx, Ints(static_cast<std::size_t>(size), 1));
    launch<tuned::accumulate>(x.at(Col, 0).rename(Row, N), y);
    CHECK(cells(y) == tabulate<int>(size, [&](Index i) { return i * step + 1; }));
    return spy().runs.at(0);
  };
  tuning::Choice foreign = choice;
  foreign.key.features = "other";
  tuning::Cache().store(foreign);
  CHECK(variant_for(126, 1) == "default");

  tuning::Cache().store(choice);
  CHECK(variant_for(126, 1) == "specialised");
  CHECK(variant_for(128, 1) == "default");
  CHECK(variant_for(126, 2) == "general");

  choice.specialised->code.resize(100);
  tuning::Cache().store(choice);
  CHECK(warnings_of([&] { CHECK(variant_for(126, 1) == "default"); }) == Mentions{"cached code", "not used"});
}

}  // namespace
}  // namespace vcc::test
