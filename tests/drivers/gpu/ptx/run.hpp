// Runs a kernel's grid on the host, a block at a time, and stops at the first breach of PTX's rules. It is a tool for
// tests: it is not a GPU, and has never been compared with one.
#pragma once

#include <span>

#include "kernel.hpp"

namespace vcc::ptx {

// The ends of the allocations that a kernel may touch, by their beginnings. Their addresses are the host's.
using Allocations = std::map<Word, Word>;

struct Launch {
  std::array<unsigned, 3> blocks;
  std::array<unsigned, 3> threads;
  std::vector<Word> arguments;

  Word block_count() const { return Word{blocks[0]} * blocks[1] * blocks[2]; }
  unsigned warps_in_block() const { return (threads[0] * threads[1] * threads[2] + warp_size - 1) / warp_size; }
};

// Of global memory. A warp's access moves each sector of 32 bytes that one of its threads touches.
struct Traffic {
  Word bytes_used = 0;
  Word bytes_moved = 0;
};

// Throws Fault if no card of sm_75 would take it.
void check_limits(const Kernel& kernel, const Launch& launch);

// On the emptiest of an H100's multiprocessors. Registers are left out: they never allow fewer than 8 warps.
Word resident_warps(const Kernel& kernel, const Launch& launch);

// Throws Fault. With `most_blocks`, it runs only that many, spread over the grid.
Traffic run(const Kernel& kernel, const Launch& launch, const Allocations& allocations, Word most_blocks = ~Word{0});

}  // namespace vcc::ptx
