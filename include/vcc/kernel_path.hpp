// Where a kernel's artifact lives. The compiler and the runtime both ask here.
#pragma once

#include <vcc/detail/builtins.hpp>

#include <string>
#include <string_view>

namespace vcc {

// kernel_path("out", "demo", "demo::blas", "axpy") is "out/demo/blas__axpy.bin".
VCC_API std::string kernel_path(std::string_view out_dir, std::string_view pkg, std::string_view module_path,
                                std::string_view fn_name);

}  // namespace vcc
