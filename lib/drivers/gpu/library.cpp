#include "drivers/gpu/library.hpp"

#include <dlfcn.h>

namespace vcc::gpu {

Library::Library(const char* file, const char* remedy)
    : file_(file), handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)) {
  if (handle_ == nullptr) throw Error(cat(dlerror(), "; ", remedy));
}

void* Library::find(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) throw Error(cat(file_, " is too old: it lacks ", name));
  return address;
}

}  // namespace vcc::gpu
