#include "shared_memory.hpp"

#include <algorithm>

namespace vcc::ptx {

Variables::Variables(const std::vector<Word>& sizes) : sizes_(sizes) {
  for (const Word size : sizes) {
    starts_.push_back(bytes_.size());
    bytes_.resize(bytes_.size() + (size + 15) / 16 * 16);
  }
  scramble();
}

void Variables::scramble() { std::ranges::fill(bytes_, '\xCD'); }

std::size_t Variables::place_of(Word address, unsigned bytes) const {
  const Word number = address / variable_pitch - 1, offset = address % variable_pitch;
  if (number >= sizes_.size() || offset + bytes > sizes_[number]) throw Fault("the address is outside its variable");
  return starts_[number] + offset;
}

SharedMemory::SharedMemory(const Kernel& kernel) : variables_(kernel.shared_sizes) {
  for (const Instruction& each : kernel.code)
    if (each.type.bits != 0 && (each.space == Space::Shared || each.space == Space::Generic))
      grain_ = std::min(grain_, each.bytes());
  histories_.resize(variables_.size() / grain_);
}

void SharedMemory::Pair::add(const Moment& now) {
  auto& [first, second] = static_cast<std::array<Moment, 2>&>(*this);
  if (!first.may_meet(now)) {
    first = now;
  } else if (second.barriers != now.barriers || second.thread / warp_size == first.thread / warp_size) {
    second = now;
  }
}

char* SharedMemory::touch(Word address, unsigned bytes, Action action, const Moment& now) {
  const std::size_t place = variables_.place_of(address, bytes);
  const auto refuse = [&](const Moment& earlier, const char* verb) {
    if (earlier.may_meet(now))
      throw Fault("a race in shared memory: thread " + std::to_string(earlier.thread) + ' ' + verb +
                  " this word, with no barrier between");
  };
  for (std::size_t grain = place / grain_; grain < (place + bytes) / grain_; ++grain) {
    History& history = histories_[grain];
    refuse(history.write, "wrote");
    for (const std::size_t i : {0, 1}) {
      if (action != Action::Load) refuse(history.reads[i], "read");
      if (action != Action::Atomic) refuse(history.atomics[i], "updated");
    }
    if (action == Action::Store) {
      history.write = now;
    } else {
      (action == Action::Load ? history.reads : history.atomics).add(now);
    }
  }
  return variables_.at(place);
}

}  // namespace vcc::ptx
