#include "build/installation.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>
#include <vcc/error.hpp>

#include "frontend/command_line.hpp"
#include "support/hash.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::build {
namespace {

// The program, or the plugin.
fs::path own_file() {
  Dl_info info{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_file), &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  return object != nullptr && object->l_name[0] != '\0' ? resolved_path(object->l_name) : executable_path();
}

}  // namespace

fs::path installation() { return own_file().parent_path().parent_path(); }

fs::path installed_headers() {
  fs::path folder = resolved_path(installation() / "include");
  if (!fs::exists(folder / "vcc/vcc.hpp"))
    throw Error(cat("vcc's headers are not in ", folder.string(), "; move an installation as a whole"));
  return folder;
}

// LLVM's libraries take too long to read for each build, so their sizes and times stand for them.
std::string identify_compiler() {
  std::string identity = state_of(own_file());
  const auto add_library = [](dl_phdr_info* library, std::size_t, void* text) {
    const std::string name = fs::path(library->dlpi_name).filename();
    struct stat status{};
    if ((name.starts_with("libLLVM") || name.starts_with("libclang")) && stat(library->dlpi_name, &status) == 0)
      *static_cast<std::string*>(text) += cat(' ', status.st_size, ' ', status.st_mtime);
    return 0;
  };
  dl_iterate_phdr(add_library, &identity);
  for (const fs::path& folder : frontend::system_include_folders(host_architecture)) identity += folder;
  for (const char* variable : frontend::include_variables) identity += environment(variable).value_or("") + '\n';
  return hash_text(identity);
}

}  // namespace vcc::build
