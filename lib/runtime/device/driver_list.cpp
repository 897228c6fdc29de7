#include "runtime/device/driver_list.hpp"

#include <dlfcn.h>
#include <vcc/error.hpp>

#include <algorithm>
#include <set>
#include <sstream>

#include "drivers/builtin.hpp"
#include "support/files.hpp"
#include "support/fork_safe_mutex.hpp"
#include "support/guarded.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

struct Registry {
  ForkSafeMutex mutex;
  std::vector<const VccDriver*> drivers{&drivers::native(), &drivers::cpu(), &drivers::hexagon(), &drivers::cuda(),
                                        &drivers::opencl()};
};

// Never destroyed, since a static destructor may open a context.
Registry& registry() {
  static auto& all = *new Registry;
  return all;
}

bool is_complete(const VccDriver& driver) {
  const bool code =
      driver.load == nullptr ? driver.finalize == nullptr : driver.unload != nullptr && driver.run != nullptr;
  const bool pairs = driver.version < 2 || ((driver.start == nullptr) == (driver.finish == nullptr) &&
                                            (driver.borrow == nullptr) == (driver.give_back == nullptr));
  return code && pairs && driver.name != nullptr && driver.describe != nullptr && driver.open != nullptr &&
         driver.close != nullptr && driver.allocate != nullptr && driver.free != nullptr && driver.write != nullptr &&
         driver.read != nullptr;
}

// Nothing past the version may be read until that is known.
void add(const VccDriver& driver, bool may_be_known) {
  if (driver.version == 0 || driver.version > VCC_DRIVER_VERSION)
    throw Error(
        cat("the driver has version ", driver.version, ", but this runtime takes versions 1 to ", VCC_DRIVER_VERSION));
  if (!is_complete(driver)) throw Error("the driver lacks its name or one of its functions");
  const std::string_view name = driver.name;
  if (name.empty() || name.find_first_of(":/, ") != std::string_view::npos)
    throw Error(cat("the driver's name '", name, "' is empty, or has a colon, a slash, a comma or a space"));
  const std::lock_guard lock(registry().mutex);
  auto& all = registry().drivers;
  if (may_be_known && std::ranges::count(all, &driver) != 0) return;
  if (std::ranges::any_of(all, [&](const VccDriver* other) { return other->name == name; }))
    throw Error(cat("there is already a driver named '", name, "'"));
  all.push_back(&driver);
}

// Not under the lock: a library's constructors may call the runtime. Loading one twice does no harm.
void load(const fs::path& file) {
  void* library = dlopen(fs::absolute(file).c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (library == nullptr) throw Error(dlerror());
  const auto entry = reinterpret_cast<decltype(&vcc_driver)>(dlsym(library, "vcc_driver"));
  if (entry == nullptr) throw Error("it does not export the function vcc_driver");
  const VccDriver* driver = entry();
  if (driver == nullptr) throw Error("its vcc_driver gave no driver");
  add(*driver, true);
}

std::set<fs::path> libraries_at(const fs::path& place) {
  std::error_code code;
  if (!fs::is_directory(place, code)) return {place};
  std::set<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(place, code))
    if (file.extension() == ".so") files.insert(file);
  return files;
}

}  // namespace

std::vector<DriverEntry> list_drivers() {
  std::vector<DriverEntry> faults;
  // A set-user-ID program does not load what its caller names.
  const char* path = secure_getenv("VCC_DRIVER_PATH");
  std::istringstream places(path != nullptr ? path : "");
  for (std::string place; std::getline(places, place, ':');) {
    for (const fs::path& file : place.empty() ? std::set<fs::path>() : libraries_at(place)) {
      try {
        load(file);
      } catch (const Error& error) {
        faults.push_back(
            {nullptr, file.filename(), cat("cannot load ", file.string(), " of VCC_DRIVER_PATH: ", error.what())});
      }
    }
  }

  std::vector<DriverEntry> entries;
  const std::lock_guard lock(registry().mutex);
  for (const VccDriver* driver : registry().drivers) entries.push_back({driver, driver->name, ""});
  entries.insert(entries.end(), faults.begin(), faults.end());
  return entries;
}

}  // namespace vcc::detail

VccStatus vcc_register_driver(const VccDriver* driver, VccMessage* why) {
  return vcc::guarded(why, [&] { vcc::detail::add(*driver, false); });
}
