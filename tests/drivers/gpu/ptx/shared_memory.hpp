// One block's shared memory, which knows which thread last touched each word, and so finds races.
#pragma once

#include "kernel.hpp"

namespace vcc::ptx {

// The variables of one space, which start with junk in them.
class Variables {
 public:
  explicit Variables(const std::vector<Word>& sizes);

  // Where an access lies among all their bytes. Throws unless it is within one variable.
  std::size_t place_of(Word address, unsigned bytes) const;

  char* at(std::size_t place) { return &bytes_[place]; }
  std::size_t size() const { return bytes_.size(); }
  void scramble();

 private:
  const std::vector<Word>& sizes_;
  std::vector<std::size_t> starts_;
  std::vector<char> bytes_;
};

// A thread, and how many barriers its block and its warp have passed.
struct Moment {
  unsigned thread = 0;
  std::uint64_t barriers = 0;  // from 1, and on from block to block
  std::uint64_t warp_barriers = 0;

  bool may_meet(const Moment& other) const {
    return barriers == other.barriers && thread != other.thread &&
           (thread / warp_size != other.thread / warp_size || warp_barriers == other.warp_barriers);
  }
};

class SharedMemory {
 public:
  explicit SharedMemory(const Kernel& kernel);

  // Throws if it races with an earlier access.
  char* touch(Word address, unsigned bytes, Action action, const Moment& now);

  void scramble() { variables_.scramble(); }

 private:
  // Two of the readers, and of the atomics, stand for all: from two warps, if there are such.
  struct Pair : std::array<Moment, 2> {
    void add(const Moment& now);
  };

  struct History {
    Moment write;
    Pair reads, atomics;
  };

  Variables variables_;
  unsigned grain_ = 4;  // in bytes: the kernel's narrowest access
  std::vector<History> histories_;
};

}  // namespace vcc::ptx
