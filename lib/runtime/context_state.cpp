#include "runtime/context_state.hpp"

#include <cstdlib>

#include "support/text.hpp"

namespace vcc::detail {
namespace {

template <bool CpuOnly>
ContextState& implicit_context() {
  static const std::shared_ptr<ContextState>& context = *[] {
    auto* opened = new std::shared_ptr(std::make_shared<ContextState>(CpuOnly ? "cpu" : ""));
    std::atexit([] { context->queue().close(); });
    return opened;
  }();
  return *context;
}

}  // namespace

ContextState::ContextState(std::string_view device_name)
    : settings_(Settings::from_environment()),
      recorder_(settings_.record.empty() ? nullptr : &Recorder::of(settings_.record)),
      device_(find_device(device_name)),
      queue_(std::make_shared<Queue>()) {}

ContextState& ContextState::implicit(bool cpu_only) {
  return cpu_only ? implicit_context<true>() : implicit_context<false>();
}

Launcher& ContextState::launcher(const Kernel& kernel) {
  const std::lock_guard lock(launchers_mutex_);
  if (launchers_.size() <= kernel.number) launchers_.resize(kernel.number + 1);
  std::unique_ptr<Launcher>& launcher = launchers_[kernel.number];
  if (launcher) return *launcher;
  launcher = std::make_unique<Launcher>(*this, kernel, settings_);
  // Two shared libraries may each have a record of one kernel, so this goes by name.
  if (const std::string& problem = launcher->program.problem();
      !problem.empty() && settings_.fallback == Fallback::Warn)
    warn_once(kernel.name.id, cat(kernel.name.qualified(), " runs its original body, because ", problem));
  return *launcher;
}

ContextState* open_context(std::string_view device) {
  const auto context = std::make_shared<ContextState>(device);
  context->self_ = context;
  return context.get();
}

void close_context(ContextState* context) noexcept {
  const std::shared_ptr<ContextState> last_share = std::move(context->self_);
  context->queue().close();
}

void sync(ContextState* context) { context->queue().sync(); }

std::string_view device_name(const ContextState* context) { return context->device().listing().name; }

}  // namespace vcc::detail
