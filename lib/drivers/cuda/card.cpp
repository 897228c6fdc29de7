#include "drivers/cuda/card.hpp"

#include <algorithm>
#include <array>
#include <deque>

#include "edf/machine.hpp"
#include "support/guarded.hpp"

namespace vcc::cuda {
namespace {

constexpr int least_capability = 75;

// After these, CUDA refuses all work in the process.
bool is_sticky(Result result) {
  constexpr std::array sticky{214, 220, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911};
  return std::ranges::find(sticky, result) != sticky.end();
}

int attribute(const Api& api, int device, Attribute which) {
  int value = 0;
  api.call(api.device_attribute, &value, which, device);
  return value;
}

int capability(const Api& api, int device) {
  return 10 * attribute(api, device, Major) + attribute(api, device, Minor);
}

struct Cards {
  Cards() {
    const Api& api = cuda::api();
    int count = 0;
    api.call(api.device_count, &count);
    for (int ordinal = 0; ordinal < count; ++ordinal) all.emplace_back(api, ordinal);
    if (std::ranges::none_of(all, &Card::is_usable))
      throw Error(cat("CUDA has ", counted(count, "GPU"), ", and none of sm_75 or later"));
  }

  std::deque<Card> all;
};

}  // namespace

Card& Card::at(std::uint32_t index) {
  std::deque<Card>& cards = gpu::started<Cards>("CUDA").all;
  if (index >= cards.size()) throw Error("there is no such GPU");
  return cards[index];
}

Card::Card(const Api& api, int ordinal) : api_(api), ordinal_(ordinal) {
  api.call(api.device, &device_, ordinal);
  processors_ = attribute(api, device_, Processors);
  is_usable_ = capability(api, device_) >= least_capability;
  std::array<char, 256> name{};
  int version = 0;
  api.call(api.device_name, name.data(), name.size() - 1, device_);
  api.call(api.device_memory, &memory_bytes_, device_);
  api.call(api.version, &version);
  model_ = name.data();
  features_ = cat("sm_", capability(api, device_), ", CUDA ", version);
}

VccDeviceInfo Card::info() const {
  static const std::array<const char*, 2> levels{edf::levels_of(edf::Architecture::Nvptx).front(), nullptr};
  return {.model = model_.c_str(),
          .target = "cuda",
          .levels = levels.data(),
          .memory_bytes = memory_bytes_,
          .cores = static_cast<std::uint32_t>(processors_),
          .pointer_bits = 64,
          .flags = is_usable_ ? 0U : unsigned{VCC_DEVICE_UNUSABLE},
          .preference = 0,
          .features = features_.c_str()};
}

void Card::check(const char* function, Result result) {
  if (result == 0) return;
  std::string text = api_.explain(function, result);
  if (result == out_of_memory) throw Error(cat("out of memory on ", model_, " (", text, ')'));
  if (!is_sticky(result)) throw Error(text);
  text +=
      "; the GPU's tensors are lost, and CUDA allows this process no more work on it. `vcc run --check` finds a "
      "kernel's stray accesses";
  auto loss = std::make_unique<const std::string>("earlier, " + text);
  if (const std::string* none = nullptr; loss_.compare_exchange_strong(none, loss.get())) std::ignore = loss.release();
  throw Error(text);
}

Card::Current::Current(Card& card) : card_(card) {
  if (const std::string* loss = card.loss_) throw Error(*loss);
  if (card.context_ == nullptr) {
    // If two threads get here, both get the same context.
    Handle context = nullptr;
    (*this)(&Api::retain_context, &context, card.device_);
    card.context_ = context;
  }
  (*this)(&Api::push_context, card.context_);
}

Card::Current::~Current() {
  Handle popped = nullptr;
  card_.api_.pop_context.call(&popped);
}

std::string Card::assemble(const std::string& ptx) {
  const Current call(*this);
  std::array<char, 400> log{};
  std::array options{ErrorLog, ErrorLogSize};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  Handle link = nullptr;
  call(&Api::create_link, options.size(), options.data(), values.data(), &link);
  const Owned owner(link, {this, &Api::destroy_link});
  void* code = nullptr;
  std::size_t size = 0;
  try {
    call(&Api::add_to_link, link, input_is_ptx, const_cast<char*>(ptx.c_str()), ptx.size() + 1, "kernel", 0, nullptr,
         nullptr);
    call(&Api::complete_link, link, &code, &size);
  } catch (const Error& error) {
    std::ranges::replace(log, '\n', ' ');
    throw Error(cat(error.what(), log[0] != '\0' ? ": " : "", log.data()));
  }
  return {static_cast<const char*>(code), size};
}

void Release::operator()(Handle handle) const noexcept {
  VccMessage ignored;
  guarded(&ignored, [&] { Card::Current{*card}(function, handle); });
}

}  // namespace vcc::cuda
