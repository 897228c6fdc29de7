#include "runtime/context_state.hpp"

#include <cstdlib>
#include <set>

#include "support/text.hpp"

namespace vcc::detail {
namespace {

// Two shared libraries may each have a record of one kernel, so this goes by name.
void warn_of_fallback_once(const Kernel& kernel, const Program& program) {
  static std::mutex mutex;
  static auto& warned = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  if (warned.insert(kernel.name.id).second)
    warn(cat(kernel.name.qualified(), " runs its original body, because ", program.problem()));
}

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
    : settings_(Settings::from_environment()), device_(find_device(device_name)), queue_(std::make_shared<Queue>()) {}

ContextState& ContextState::implicit(bool cpu_only) {
  return cpu_only ? implicit_context<true>() : implicit_context<false>();
}

const Program& ContextState::program(const Kernel& kernel) {
  const std::lock_guard lock(programs_mutex_);
  if (programs_.size() <= kernel.number) programs_.resize(kernel.number + 1);
  std::unique_ptr<Program>& program = programs_[kernel.number];
  if (!program) {
    program = std::make_unique<Program>(kernel, device_, settings_);
    if (!program->problem().empty() && settings_.fallback == Fallback::Warn) warn_of_fallback_once(kernel, *program);
  }
  return *program;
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
