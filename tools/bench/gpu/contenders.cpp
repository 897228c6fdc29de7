#include "contenders.hpp"

#include <array>
#include <cstdlib>
#include <memory>

#include "../variants.hpp"

namespace bench::gpu {
namespace {

Contender on_device(const std::string& device, const Problem& problem, Kind kind, const std::string& name) {
  const auto context = std::make_shared<vcc::Context>(device);
  return {kind, name, problem.row().call.bind(*context, problem.sizes(), problem.arguments()),
          [context] { context->sync(); }};
}

}  // namespace

std::string title_of(Kind kind, const std::string& name) {
  constexpr std::array titles{"the original body", "vcc", "vcc", "hand-written", "cuBLAS", "cudaMemcpy"};
  return titles[static_cast<std::size_t>(kind)] + (name.empty() ? "" : " (" + name + ")");
}

std::vector<Contender> vcc_contenders(const Problem& problem, Group group, const std::string& device,
                                      const std::string& folder) {
  setenv("VCC_KERNEL_DIR", folder.c_str(), 1);
  std::vector<Contender> found;
  for (const std::string& name : variant_names(folder, problem.row(), group, device)) {
    const bool is_default = found.empty();
    if (!is_default && (name == "general" || name == "overlap")) continue;
    setenv("VCC_VARIANT", is_default ? "" : name.c_str(), 1);
    found.push_back(on_device(device, problem, is_default ? Kind::VccDefault : Kind::VccOther, name));
  }
  return found;
}

Contender original_body(const Problem& problem) { return on_device("cpu", problem, Kind::OriginalBody, ""); }

}  // namespace bench::gpu
