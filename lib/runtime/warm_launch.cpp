#include "runtime/warm_launch.hpp"

#include <vcc/context.hpp>

#include <cmath>

#include "runtime/artifact_kernel.hpp"
#include "runtime/context.hpp"
#include "tuning/cells.hpp"

namespace vcc::detail {
namespace {

// Nobody is waiting for an answer, so this takes more samples than a program's own tuning does.
constexpr tuning::Budget patient_budget{1500, 0.04, 0.7};
constexpr tuning::Budget search_budget{200, 0.04, 2};
// Every contender runs and is compared, however long that takes, and a few more runs end the race.
constexpr tuning::Budget comparison_only{0, 0, HUGE_VAL};

}  // namespace

struct WarmLaunch::State {
  Context owner;
  Chip& chip;
  ArtifactKernel launcher;
  std::vector<Slot> arguments;
  std::vector<BufferRef> buffers;

  State(std::string_view device, const edf::Entry& entry, std::vector<Slot> slots)
      : owner(device),
        chip(*Access::state(owner)->chips->local().front()),
        launcher(chip, entry),
        arguments(std::move(slots)) {}

  void make_up(const edf::TensorUse& tensor, Index limit) {
    const Index cells = tensor.span(arguments);
    Buffer& buffer = *buffers.emplace_back(Buffer::create(&chip, cells * tensor.cell_size, tensor.cell_size)).get();
    arguments[tensor.first_slot].bits = static_cast<Index>(buffer.address());
    buffer.contents().set_defined(Defined::All);
    if (buffer.remote_device() == nullptr)
      return tuning::make_up(tensor.fields, tensor.cell_size, arguments[tensor.first_slot].address, cells, limit);
    const Allocation stage = allocate_on_host(cells, tensor.cell_size);
    tuning::make_up(tensor.fields, tensor.cell_size, stage.address, cells, limit);
    chip.device().write(buffer.address(), stage.address, buffer.bytes());
  }

  // Those that these arguments allow, of the artifact and then of `special`.
  void load(std::optional<Module>& special, const edf::Image& image) {
    special.emplace(chip.device(), chip.settings(), launcher.program.name(), image,
                    launcher.program.module()->formats());
  }

  std::vector<Code> contenders(const std::optional<Module>& special) const {
    std::vector<Code> all = launcher.program.module()->all();
    if (special) std::ranges::copy(special->all(), std::back_inserter(all));
    const Fit fit(launcher.program.signature(), arguments);
    std::erase_if(all, [&](const Code& code) { return !fit.allows(code.variant()); });
    return all;
  }

  tuning::Verdict race(const std::vector<Code>& contenders, const tuning::Budget& budget) {
    return Rehearsal(chip, launcher.program, {arguments, buffers}, contenders).race(budget);
  }

  Winner winner_of(const std::vector<Code>& contenders, const tuning::Verdict& verdict) const {
    Winner winner{contenders[verdict.winner].variant().name,
                  verdict.gain,
                  {},
                  find_disagreement(launcher.program, chip.settings(), contenders, verdict),
                  verdict.seconds};
    for (const std::size_t wrong : verdict.wrong) winner.wrong.push_back(contenders[wrong].variant().name);
    return winner;
  }
};

WarmLaunch::WarmLaunch(std::string_view device, const edf::Entry& entry, std::vector<Slot> arguments)
    : state_(std::make_unique<State>(device, entry, std::move(arguments))) {
  const edf::SlotRow& row = state_->launcher.program.signature().parameters;
  for (const edf::TensorUse& tensor : row.tensors)
    state_->make_up(tensor, tuning::smallest_axis(row, state_->arguments));
}

WarmLaunch::~WarmLaunch() = default;

void WarmLaunch::issue() {
  std::vector<Buffer*> buffers;
  buffers.reserve(state_->buffers.size());
  for (const BufferRef& buffer : state_->buffers) buffers.push_back(buffer.get());
  const Arguments arguments{state_->arguments.data(), buffers.data(), nullptr, false};
  Future<void>(state_->launcher.launch(arguments), [](Task*, const Slot*) {}).get();
}

WarmLaunch::Winner WarmLaunch::race(const edf::Image& specialised, const std::string& wanted) {
  std::optional<Module> special;
  if (!specialised.variants.empty()) state_->load(special, specialised);
  std::vector<Code> contenders = state_->contenders(special);
  const auto named = std::ranges::find(contenders, wanted, [](const Code& code) { return code.variant().name; });
  const bool is_named = named != contenders.end();
  if (is_named) contenders = {contenders.front(), *named};

  tuning::Verdict verdict = state_->race(contenders, is_named ? comparison_only : patient_budget);
  if (is_named && verdict.wrong.empty()) verdict = {.winner = 1, .wrong = {}};
  return state_->winner_of(contenders, verdict);
}

WarmLaunch::Winner WarmLaunch::race_searched(const edf::Image& searched) {
  std::optional<Module> special;
  state_->load(special, searched);
  std::vector<Code> contenders = state_->contenders(special);
  const auto is_built = [&](const Code& code) { return code.module != &*special; };
  contenders.erase(std::remove_if(contenders.begin() + 1, contenders.end(), is_built), contenders.end());
  return state_->winner_of(contenders, state_->race(contenders, search_budget));
}

}  // namespace vcc::detail
