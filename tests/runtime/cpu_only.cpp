// No artifact is built from this file.
#define VCC_CPU_ONLY
#include <type_traits>

#include "process_kernels.hpp"

namespace process {

static_assert(std::is_same_v<vcc::CurrentBackend, vcc::Cpu>);

[[device]] int unbuilt() { return 7; }

vcc::Context default_context_of_cpu_only() { return {}; }
int launch_from_cpu_only() { return vcc::launch<unbuilt>().get(); }

}  // namespace process
