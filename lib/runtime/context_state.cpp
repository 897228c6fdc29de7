#include "runtime/context_state.hpp"

#include <vcc/runtime_kind.hpp>

#include <atomic>
#include <cstdlib>

#include "drivers/builtin.hpp"
#include "runtime/built_targets.hpp"
#include "runtime/modes.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

std::atomic<int> open_contexts;

class ReturnShared final : public Task {
 public:
  explicit ReturnShared(Mirrors& mirrors) : mirrors_(mirrors) {}

 private:
  void run() override { mirrors_.return_to_host(); }

  Mirrors& mirrors_;
};

// Its error, like that of any dropped future, is thrown by the next wait.
void return_shared_memory(ContextState& context) {
  if (!context.mirrors().empty())
    drop(context.queue().submit(std::make_unique<ReturnShared>(context.mirrors()), Work::Blocking));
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
    : settings_(Settings::from_environment()),
      recorder_(settings_.record.empty() ? nullptr : &Recorder::of(settings_.record)),
      device_(find_device(device_name,
                          [this](std::string_view target) { return is_built_for(target, settings_.kernel_folders); })),
      queue_(std::make_shared<Queue>()) {
  if (device_.listing().driver->allocate != drivers::cpu().allocate)
    own_pool_.emplace([this](std::uint64_t bytes) { return device_.allocate(bytes); },
                      [this](Pool::Block block) { device_.free(block.address, block.bytes); });
}

ContextState& ContextState::implicit(bool cpu_only) {
  return cpu_only ? implicit_context<true>() : implicit_context<false>();
}

Launcher& ContextState::launcher(const Kernel& kernel) {
  const std::size_t place = 2 * kernel.number + (runtime_kind() == RuntimeKind::NoStd ? 1 : 0);
  const std::lock_guard lock(launchers_mutex_);
  if (launchers_.size() <= place) launchers_.resize(place + 1);
  std::unique_ptr<Launcher>& launcher = launchers_[place];
  if (launcher) return *launcher;
  launcher = std::make_unique<Launcher>(*this, kernel);
  // Two shared libraries may each have a record of one kernel, so this goes by name.
  if (const std::string& problem = launcher->program.problem();
      !problem.empty() && settings_.fallback == Fallback::Warn)
    warn_once(kernel.name.id, cat(kernel.name.qualified(), " runs its original body, because ", problem));
  return *launcher;
}

ContextState* open_context(std::string_view device) {
  const auto context = std::make_shared<ContextState>(device);
  context->self_ = context;
  ++open_contexts;
  return context.get();
}

void close_context(ContextState* context) noexcept {
  const std::shared_ptr<ContextState> last_share = std::move(context->self_);
  return_shared_memory(*context);
  context->queue().close();
  if (--open_contexts == 0) Pool::host().trim();
}

void sync(ContextState* context) {
  return_shared_memory(*context);
  context->queue().sync();
  if (const Kernel* writer = context->skipped_sharer.exchange(nullptr)) warn_of_skipped_data(*writer);
}

std::string_view device_name(const ContextState* context) { return context->device().listing().name; }

}  // namespace vcc::detail
