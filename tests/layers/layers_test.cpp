// The includes of lib/ keep to the layers that docs/architecture.md draws.
#include <algorithm>
#include <map>
#include <regex>
#include <set>

#include "harness/checks.hpp"
#include "harness/project.hpp"

namespace vcc::test {
namespace {

// A module is a header with its source file, named by their path in lib/ without the extension.
using Includes = std::map<std::string, std::set<std::string>>;

Includes read_includes() {
  const fs::path lib = fs::path(VCC_SOURCE_FOLDER) / "lib";
  const std::regex include(R"re(#include "([\w/]+)\.hpp")re");
  Includes includes;
  for (const fs::path& file : fs::recursive_directory_iterator(lib)) {
    if (file.extension() != ".cpp" && file.extension() != ".hpp") continue;
    const std::string module = file.lexically_relative(lib).replace_extension();
    const std::string text = read_file(file).value();
    for (std::sregex_iterator match(text.begin(), text.end(), include), end; match != end; ++match)
      if (match->str(1) != module) includes[module].insert(match->str(1));
  }
  REQUIRE(includes.size() > 100);
  return includes;
}

// Each of `layers`, lowest first, may include itself and those before it. The files of `root` itself are the highest.
void check_order(const std::string& root, const std::vector<std::string>& layers) {
  const auto height = [&](const std::string& module) {
    const std::string rest = module.substr(root.size());
    const auto layer = std::ranges::find(layers, rest.substr(0, rest.find('/')));
    REQUIRE_MESSAGE((layer != layers.end() || rest.find('/') == std::string::npos), module, " is in no known layer");
    return rest.find('/') == std::string::npos ? layers.end() : layer;
  };
  for (const auto& [module, used] : read_includes())
    for (const std::string& other : used)
      if (module.starts_with(root) && other.starts_with(root))
        CHECK_MESSAGE((height(other) <= height(module)), module, " includes ", other);
}

TEST_CASE("a folder of the compiler uses only those before it") {
  check_order("compiler/", {"ir", "portable", "analysis", "transform", "widen", "schedule", "cpu", "gpu", "codegen"});
}

TEST_CASE("a folder of the runtime uses only those before it") {
  check_order("runtime/", {"trace", "device", "queue", "memory", "copy", "program", "check", "tune", "chips"});
}

TEST_CASE("the compiler and the runtime meet only in edf, and the runtime knows a driver only by driver.h") {
  const std::map<std::string, std::vector<std::string>> allowed{
      {"support", {}},
      {"math", {}},
      {"layout", {}},
      {"edf", {"layout/"}},
      {"tuning", {"layout/", "edf/"}},
      {"drivers", {"edf/"}},
      {"runtime", {"layout/", "edf/", "tuning/", "drivers/builtin"}},
      {"c_api", {"layout/", "edf/", "runtime/"}},
      {"python", {}},
      {"compiler", {"edf/"}},
      {"frontend", {"edf/", "compiler/"}},
      {"build", {"edf/", "compiler/", "frontend/"}},
      {"warmup", {"layout/", "edf/", "tuning/", "runtime/", "compiler/", "build/"}}};
  for (const auto& [module, used] : read_includes()) {
    const std::string library = module.substr(0, module.find('/'));
    std::vector<std::string> prefixes = allowed.at(library);
    prefixes.insert(prefixes.end(), {library + '/', "support/"});
    for (const std::string& other : used)
      CHECK_MESSAGE(std::ranges::any_of(prefixes, [&](const std::string& prefix) { return other.starts_with(prefix); }),
                    module, " includes ", other);
  }
}

TEST_CASE("no modules include one another in a circle") {
  Includes left = read_includes();
  const auto is_at_an_end = [&](const auto& module) {
    return std::ranges::none_of(module.second, [&](const std::string& other) { return left.contains(other); }) ||
           std::ranges::none_of(left, [&](const auto& other) { return other.second.contains(module.first); });
  };
  while (std::erase_if(left, is_at_an_end) != 0) {
  }
  for (const auto& [module, used] : left) FAIL_CHECK(module, " is in a circle, or between two");
  CHECK(left.empty());
}

}  // namespace
}  // namespace vcc::test
