// The addresses of what images import. They are linked and not looked up, since a static program has no dlsym.
#pragma once

#include <string_view>

namespace vcc::native {

// Throws vcc::Error for a name that is not on the list.
char* address_of_import(std::string_view name);

}  // namespace vcc::native
