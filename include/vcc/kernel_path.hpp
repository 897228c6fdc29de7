// Where a kernel's artifact lives. The compiler and the runtime both ask here.
#pragma once

#include <vcc/detail/builtins.hpp>

#include <string>
#include <string_view>

namespace vcc {

// kernel_path("out", "demo", "demo::blas", "axpy") is "out/demo/blas__axpy.bin".
VCC_API inline std::string kernel_path(std::string_view out_dir, std::string_view pkg, std::string_view module_path,
                                       std::string_view fn_name) {
  std::string path(out_dir);
  if (!path.empty() && path.back() != '/') path += '/';
  path.append(pkg).append("/");
  for (std::size_t gap = module_path.find("::"); gap != std::string_view::npos;) {
    module_path.remove_prefix(gap + 2);
    gap = module_path.find("::");
    path.append(module_path.substr(0, gap)).append("__");
  }
  return path.append(fn_name).append(".bin");
}

}  // namespace vcc
