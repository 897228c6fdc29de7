#include "c_api/context.hpp"

#include <vcc/dry_run.hpp>

#include <variant>

#include "support/text.hpp"

namespace vcc::c_api {

OpenContext::OpenContext(std::string_view device)
    : owner(device), state(*detail::Access::state(owner)), chip(*state.chips->local().front()) {
  if (!state.chips->is_single())
    throw Error(cat("C and Python use one chip at a time, and ", owner.device(), " is several"));
  if (chip.device().listing().info.target == nullptr)
    throw Error(cat("the device ", chip.name(), " runs only original bodies, which an artifact lacks; use native"));
}

}  // namespace vcc::c_api

using namespace vcc::c_api;

struct VccGuard {
  std::variant<vcc::DryRun, vcc::RealRun> mode;
};

VccStatus vcc_open(const char* device, VccContext** context) {
  return give(context, [&] { return new VccContext{std::make_shared<OpenContext>(device != nullptr ? device : "")}; });
}

void vcc_close(VccContext* context) { delete context; }

const char* vcc_device_name(const VccContext* context) {
  return context != nullptr ? context->open->chip.name().c_str() : "";
}

VccStatus vcc_begin_dry_run(VccGuard** guard) {
  return give(guard, [] { return new VccGuard{decltype(VccGuard::mode)(std::in_place_type<vcc::DryRun>)}; });
}

VccStatus vcc_begin_real_run(VccGuard** guard) {
  return give(guard, [] { return new VccGuard{decltype(VccGuard::mode)(std::in_place_type<vcc::RealRun>)}; });
}

void vcc_end(VccGuard* guard) { delete guard; }
