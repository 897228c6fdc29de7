// check_gpu_code TARGET FOLDER... -- TOOL [WORDS...]: runs a tool on the kernels of each image for that target.
#include <unistd.h>
#include <vcc/error.hpp>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "edf/artifact.hpp"
#include "edf/gpu_image.hpp"
#include "support/text.hpp"

namespace {

using namespace vcc;

struct Tally {
  std::size_t modules = 0;
  std::size_t refused = 0;
};

void check(const fs::path& artifact, const std::string& target, const std::string& tool, Tally& tally) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / (target == "cuda" ? "kernels.ptx" : "kernels.spv");
  for (const edf::Entry& entry : edf::decode(read_file(artifact).value()).entries) {
    const auto image = std::ranges::find(entry.images, target, &edf::Image::target);
    if (image == entry.images.end()) throw Error(cat(entry.identity.name, " has no code for ", target));
    const std::string kernels = edf::decode_gpu_image(image->code).kernels;
    if (kernels.empty()) continue;
    write_file_atomically(file, kernels);
    ++tally.modules;
    // NOLINTNEXTLINE(bugprone-command-processor): every word is quoted
    if (std::system((tool + shell_quoted(file.string())).c_str()) == 0) continue;
    std::cout << "refused: " << entry.identity.name << std::endl;  // NOLINT(performance-avoid-endl)
    ++tally.refused;
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto divide = std::ranges::find(words, "--");
  if (divide - words.begin() < 2 || words.end() - divide < 2) return 2;
  if (access(divide[1].c_str(), X_OK) != 0) {
    std::cout << "skipped: there is no " << divide[1] << '\n';
    return 77;
  }
  std::string tool;
  std::for_each(divide + 1, words.end(), [&](const std::string& word) { tool += shell_quoted(word) + ' '; });

  Tally tally;
  for (auto folder = words.begin() + 1; folder != divide; ++folder)
    for (const fs::path& file : fs::recursive_directory_iterator(*folder))
      if (file.extension() == ".bin") check(file, words.front(), tool, tally);
  std::cout << counted(tally.modules, "module") << ", " << tally.refused << " refused\n";
  return tally.modules != 0 && tally.refused == 0 ? 0 : 1;
}
