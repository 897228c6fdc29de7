#include "drivers/native/imports.hpp"

#include <vcc/error.hpp>

#include "edf/imports.hpp"
#include "support/text.hpp"

namespace vcc::native {

// Only the addresses matter. These names spare us each function's type, and some have no declaration in C++ at all.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
#define VCC_IMPORT(name) [[gnu::visibility("default")]] void imported##name() asm(#name);
VCC_FOR_EACH_IMPORT
#undef VCC_IMPORT

char* address_of_import(std::string_view name) {
#define VCC_IMPORT(name) {#name, imported##name},
  static constexpr std::pair<std::string_view, void (*)()> imports[] = {VCC_FOR_EACH_IMPORT};
#undef VCC_IMPORT
  for (const auto& [known, function] : imports)
    if (known == name) return reinterpret_cast<char*>(function);
  throw Error(cat("its code needs the function '", name, "', which this runtime does not lend"));
}

}  // namespace vcc::native
