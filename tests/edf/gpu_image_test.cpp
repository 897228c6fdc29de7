// The code of a GPU's image. tests/release runs images of version 1.
#include "edf/gpu_image.hpp"

#include "harness/checks.hpp"
#include "support/files.hpp"

namespace vcc::edf {
namespace {

TEST_CASE("a GPU's image of version 2 keeps opening whole") {
  const GpuKernel kernel{"loop0_teams", GpuForm::Teams, 1, 4, 512, true, false, true, 8192};
  const GpuImage written{{{"default", {"control", GpuBias::Wide, {3}}}},
                         {{{kernel}, 9, 1, true, 7, 100, "loop0_merge"}},
                         {0},
                         "constant",
                         "an object",
                         "kernels"};
  const GpuImage read = decode_gpu_image(read_file(FIXTURES "/gpu_image_2.bin").value());
  CHECK(encode(read) == encode(written));
  CHECK(read.entries.at("default").late_slots == std::vector<std::size_t>{3});
  CHECK(read.regions.at(0).merge == "loop0_merge");
  CHECK(read.regions.at(0).kernels.at(0).frame_bytes == 8192);
  CHECK(read.has_added_words);
}

}  // namespace
}  // namespace vcc::edf
