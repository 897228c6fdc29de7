#include "drivers/opencl/api.hpp"

#include <dlfcn.h>

#include <fstream>

#include "support/files.hpp"
#include "support/machine.hpp"

namespace vcc::opencl {
namespace {

// Each names a vendor's library.
std::vector<fs::path> vendor_files() {
  const fs::path place = environment("OCL_ICD_VENDORS").value_or("/etc/OpenCL/vendors");
  std::error_code ignored;
  if (!fs::is_directory(place, ignored)) return {place};
  return {fs::directory_iterator(place, ignored), fs::directory_iterator()};
}

// Many vendors' libraries hold a Clang whose symbols have no versions. In a process that has another Clang, as `vcc`
// does, they would call that one. So they are opened before the loader does it, in a way that prefers their own.
void keep_clangs_apart() {
  if (dlsym(RTLD_DEFAULT, "_ZN5clang16getClangRevisionB5cxx11Ev") == nullptr) return;
  for (const fs::path& file : vendor_files()) {
    std::string library;
    if (file.extension() == ".icd" && std::getline(std::ifstream(file), library))
      dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_DEEPBIND);
  }
}

}  // namespace

Api::Api() {
  keep_clangs_apart();
  const gpu::Library library("libOpenCL.so.1", "install an OpenCL loader, such as ocl-icd");
#define VCC_BIND(Returned, member, ...) library.bind((member).call, (member).name);
  VCC_OPENCL_FUNCTIONS(VCC_BIND)
#undef VCC_BIND
}

void check(const char* function, Result result) {
  if (result == 0) return;
  // Of the device's memory, of its other resources, and of the host's memory.
  const bool is_shortage = result <= -4 && result >= -6;
  throw Error(cat(function, " failed with OpenCL error ", result, is_shortage ? ": out of memory or resources" : ""));
}

}  // namespace vcc::opencl
