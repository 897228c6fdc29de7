// Reads a kernel's identity out of the mangled name of KernelId<&f>, as g++ and Clang spell it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vcc::edf {

struct KernelName {
  std::vector<std::string> scopes;  // namespaces and classes, outermost first, with "anon" for an anonymous one
  std::string function;

  // The function's mangled name, without the marks of internal linkage, on which the compilers differ. An artifact
  // records its front part, since they also differ on parameter types that depend on template arguments.
  std::string id;

  std::string qualified() const;
  std::string artifact_path(std::string_view out_dir) const;
};

// Throws vcc::Error for what cannot be a kernel, such as an operator or a member of a local class.
KernelName parse_kernel_name(std::string_view mangled);

}  // namespace vcc::edf
