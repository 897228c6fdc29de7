#include <vcc/kernel_path.hpp>

#include "support/text.hpp"

namespace vcc {

std::string kernel_path(std::string_view out_dir, std::string_view pkg, std::string_view module_path,
                        std::string_view fn_name) {
  std::string stem;
  for (std::size_t gap = module_path.find("::"); gap != std::string_view::npos;) {
    module_path.remove_prefix(gap + 2);
    gap = module_path.find("::");
    stem.append(module_path.substr(0, gap)).append("__");
  }
  return cat(out_dir, out_dir.empty() || out_dir.ends_with('/') ? "" : "/", pkg, '/', stem, fn_name, ".bin");
}

}  // namespace vcc
