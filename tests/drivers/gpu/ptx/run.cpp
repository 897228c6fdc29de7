#include "run.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "shared_memory.hpp"

namespace vcc::ptx {
namespace {

using Lanes = std::uint32_t;
using Words = std::array<Word, warp_size>;

constexpr Word junk = 0xDEAD'BEEF'DEAD'BEEF;
constexpr Word sector_bytes = 32;

template <class Visit>
void for_each_lane(Lanes lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

// What the warps of a block have in common.
struct Block {
  Block(const Kernel& kernel, const Launch& launch, const Allocations& allocations)
      : kernel(kernel), launch(launch), allocations(allocations), shared(kernel), constants(kernel.constants.size()) {
    for (std::size_t i = 0; i < constants.size(); ++i) constants[i].fill(kernel.constants[i]);
  }

  char* global(Word address, unsigned bytes) {
    if (address < recent.first || address + bytes > recent.second) {
      const auto after = allocations.upper_bound(address);
      if (after == allocations.begin() || address >= std::prev(after)->second ||
          bytes > std::prev(after)->second - address)
        throw Fault("the address is in no allocation that the kernel may touch");
      recent = *std::prev(after);
    }
    return reinterpret_cast<char*>(address);
  }

  // It sorts the addresses.
  void count_traffic(std::span<Word> addresses, unsigned bytes) {
    std::ranges::sort(addresses);
    for (std::size_t i = 0; i < addresses.size(); ++i) {
      if (i == 0 || addresses[i] != addresses[i - 1]) traffic.bytes_used += bytes;
      if (i == 0 || addresses[i] / sector_bytes != addresses[i - 1] / sector_bytes) traffic.bytes_moved += sector_bytes;
    }
  }

  const Kernel& kernel;
  const Launch& launch;
  const Allocations& allocations;
  SharedMemory shared;
  std::vector<Words> constants;
  std::uint64_t barriers = 0;
  std::pair<Word, Word> recent;  // the last allocation that was touched
  Traffic traffic;
};

// Each lane has its own place in the code. Those that are furthest behind go first, so lanes that have parted meet
// again.
class Warp {
 public:
  Warp(Block& block, unsigned number)
      : block_(block),
        first_thread_(number * warp_size),
        rows_(block.kernel.rows),
        locals_(warp_size, Variables(block.kernel.local_sizes)) {
    for (Words& row : rows_) row.fill(junk);
    const auto [width, height, depth] = block.launch.threads;
    for (unsigned lane = 0, thread = first_thread_; lane < warp_size && thread < width * height * depth;
         ++lane, ++thread) {
      present_ |= Lanes{1} << lane;
      const std::array index{thread % width, thread / width % height, thread / width / height};
      for (unsigned axis = 0; axis < 3; ++axis) rows_[ThreadIndex + axis][lane] = index[axis];
    }
    for (unsigned axis = 0; axis < 3; ++axis) {
      rows_[BlockSize + axis].fill(block.launch.threads[axis]);
      rows_[GridSize + axis].fill(block.launch.blocks[axis]);
    }
  }

  void start(const std::array<Word, 3>& block_index) {
    for (unsigned axis = 0; axis < 3; ++axis) rows_[BlockIndex + axis].fill(block_index[axis]);
    places_.fill(0);
    live_ = present_;
  }

  // Until it has ended or waits at a barrier, which this gives.
  const Instruction* run() {
    for (Lanes held = 0; live_ != 0;) {
      const Lanes free = live_ & ~held;
      if (free == 0) return barrier_of_all();
      std::size_t place = SIZE_MAX, next = SIZE_MAX;
      for_each_lane(free, [&](unsigned lane) { place = std::min(place, places_[lane]); });
      const Lanes lanes = lanes_at(place);
      for_each_lane(free & ~lanes, [&](unsigned lane) { next = std::min(next, places_[lane]); });
      held = run_together(lanes, place, next) ? 0 : held | lanes;
    }
    return nullptr;
  }

  void pass_barrier() {
    for (std::size_t& place : places_) ++place;
  }

 private:
  Words& row(const Row& operand) { return (operand.is_constant ? block_.constants : rows_)[operand.number]; }
  void set(const Row& result, unsigned lane, Word value) { rows_[result.number][lane] = value & result.mask; }

  Lanes lanes_at(std::size_t place) const {
    Lanes found = 0;
    for_each_lane(live_, [&](unsigned lane) { found |= Lanes{places_[lane] == place} << lane; });
    return found;
  }

  const Instruction* barrier_of_all() const {
    const std::size_t place = places_[static_cast<unsigned>(std::countr_zero(live_))];
    const Instruction& instruction = block_.kernel.code[place];
    if (lanes_at(place) != live_ || instruction.action != Action::Barrier)
      throw Fault("some threads of a warp wait for others, which wait elsewhere, at: " + instruction.text);
    return &instruction;
  }

  // Up to `end`, or until the lanes part or have to wait. False if they could not take one step.
  bool run_together(Lanes lanes, std::size_t place, std::size_t end) {
    const auto leave_at = [&](Lanes some, std::size_t where) {
      for_each_lane(some, [&](unsigned lane) { places_[lane] = where; });
    };
    bool has_moved = false;
    for (; place < end; has_moved = true) {
      const Instruction& instruction = block_.kernel.code[place];
      const Lanes active = guarded(instruction, lanes);
      if (instruction.action == Action::Branch && active != 0) {
        if (active == lanes) {
          place = instruction.targets[0];
          continue;
        }
        leave_at(active, instruction.targets[0]);
        leave_at(lanes & ~active, place + 1);
        return true;
      }
      if (instruction.action == Action::Switch) {
        leave_at(lanes & ~active, place + 1);
        for_each_lane(active, [&](unsigned lane) {
          const Word choice = row(instruction.sources[0])[lane];
          if (choice >= instruction.targets.size()) throw Fault("there is no such target, at: " + instruction.text);
          places_[lane] = instruction.targets[choice];
        });
        return true;
      }
      if (active != 0 && !execute(instruction, active)) break;
      lanes &= live_;
      if (lanes == 0) return true;
      ++place;
    }
    leave_at(lanes, place);
    return has_moved;
  }

  Lanes guarded(const Instruction& instruction, Lanes lanes) {
    if (!instruction.is_guarded) return lanes;
    Lanes active = 0;
    for_each_lane(lanes, [&](unsigned lane) {
      active |= Lanes{(row(instruction.guard)[lane] != 0) == instruction.runs_if} << lane;
    });
    return active;
  }

  // False if the lanes have to wait for others.
  bool execute(const Instruction& instruction, Lanes lanes) try {
    switch (instruction.action) {
      case Action::Compute: compute(instruction, lanes); return true;
      case Action::Barrier: return false;
      case Action::Exit: live_ &= ~lanes; return true;
      case Action::Shuffle:
      case Action::WarpBarrier:
        if (!have_all_arrived(instruction, lanes)) return false;
        instruction.action == Action::Shuffle ? shuffle(instruction, lanes) : void(++barriers_);
        return true;
      default: access(instruction, lanes); return true;
    }
  } catch (const Fault& fault) {
    throw Fault(std::string(fault.what()) + ", in warp " + std::to_string(first_thread_ / warp_size) +
                ", at: " + instruction.text);
  }

  void compute(const Instruction& instruction, Lanes lanes) {
    const Words &first = row(instruction.sources[0]), &second = row(instruction.sources[1]),
                &third = row(instruction.sources[2]);
    for_each_lane(lanes, [&](unsigned lane) {
      const Word a = first[lane], b = second[lane], c = third[lane];
      for (std::size_t i = 0; i < instruction.results.size(); ++i)
        set(instruction.results[i], lane, instruction.functions[i](a, b, c));
    });
  }

  // The last operand names the lanes that take part. Those that have ended are not waited for.
  bool have_all_arrived(const Instruction& instruction, Lanes lanes) {
    Lanes named = 0;
    for_each_lane(lanes, [&](unsigned lane) {
      const auto members = static_cast<Lanes>(row(instruction.sources.back())[lane]);
      if ((members >> lane & 1) == 0) throw Fault("a thread is not in its own mask");
      named |= members;
    });
    return (named & live_ & ~lanes) == 0;
  }

  void shuffle(const Instruction& instruction, Lanes lanes) {
    const Words values = row(instruction.sources[0]);
    for_each_lane(lanes, [&](unsigned lane) {
      const Word source =
          instruction.functions[0](lane, row(instruction.sources[1])[lane], row(instruction.sources[2])[lane]);
      if (((row(instruction.sources[3])[lane] & present_) >> source & 1) == 0)
        throw Fault("a shuffle reads a lane that is not in its mask");
      set(instruction.results[0], lane, (lanes >> source & 1) != 0 ? values[source] : junk);
    });
  }

  void access(const Instruction& instruction, Lanes lanes) {
    const unsigned bytes = instruction.bytes();
    Words global_addresses;
    std::size_t count = 0;
    for_each_lane(lanes, [&](unsigned lane) {
      Word address = row(instruction.sources[0])[lane] + static_cast<Word>(instruction.offset);
      if (address % bytes != 0) throw Fault("the address is not aligned to " + std::to_string(bytes) + " bytes");
      Space space = instruction.space;
      if (space == Space::Generic) {
        space = address >> 60 == shared_window >> 60  ? Space::Shared
                : address >> 60 == local_window >> 60 ? Space::Local
                                                      : Space::Global;
        if (space != Space::Global) address %= shared_window;
      }
      if (space == Space::Global) global_addresses[count++] = address;
      transfer(instruction, lane, locate(instruction, space, address, lane));
    });
    block_.count_traffic(std::span(global_addresses).first(count), bytes);
  }

  char* locate(const Instruction& instruction, Space space, Word address, unsigned lane) {
    const unsigned bytes = instruction.bytes();
    if (space == Space::Global) return block_.global(address, bytes);
    if (space == Space::Shared)
      return block_.shared.touch(address, bytes, instruction.is_guess ? Action::Atomic : instruction.action,
                                 {first_thread_ + lane, block_.barriers, barriers_});
    if (instruction.action == Action::Atomic) throw Fault("an atomic is on a thread's own memory");
    if (space == Space::Local) return locals_[lane].at(locals_[lane].place_of(address, bytes));
    if (instruction.action != Action::Load || address + bytes > Word{8} * block_.kernel.parameters)
      throw Fault("there is no such parameter");
    return reinterpret_cast<char*>(const_cast<Word*>(block_.launch.arguments.data())) + address;
  }

  void transfer(const Instruction& instruction, unsigned lane, char* cells) {
    const std::size_t size = instruction.type.bits / 8;
    const auto source = [&](std::size_t i) {
      return i < instruction.sources.size() ? row(instruction.sources[i])[lane] : 0;
    };
    const auto load = [&](std::size_t i) {
      Word value = 0;
      std::memcpy(&value, cells + i * size, size);
      return value;
    };
    const auto store = [&](std::size_t i, Word value) { std::memcpy(cells + i * size, &value, size); };
    if (instruction.action == Action::Atomic) {
      const Word old = load(0);
      store(0, instruction.functions[0](old, source(1), source(2)));
      set(instruction.results[0], lane, old);
    } else if (instruction.action == Action::Store) {
      for (std::size_t i = 1; i < instruction.sources.size(); ++i) store(i - 1, source(i));
    } else {
      for (std::size_t i = 0; i < instruction.results.size(); ++i)
        set(instruction.results[i], lane, instruction.type.extended(load(i)));
    }
  }

  Block& block_;
  unsigned first_thread_;
  std::vector<Words> rows_;
  std::vector<Variables> locals_;
  std::array<std::size_t, warp_size> places_{};
  Lanes present_ = 0;
  Lanes live_ = 0;
  std::uint64_t barriers_ = 0;
};

void run_block(Block& block, std::vector<Warp>& warps) {
  block.shared.scramble();
  for (const Instruction* barrier = nullptr;; barrier = nullptr) {
    ++block.barriers;
    for (Warp& warp : warps) {
      const Instruction* reached = warp.run();
      if (reached != nullptr && barrier != nullptr && reached != barrier)
        throw Fault("two warps of a block wait at different barriers");
      if (reached != nullptr) barrier = reached;
    }
    if (barrier == nullptr) return;
    for (Warp& warp : warps) warp.pass_barrier();
  }
}

}  // namespace

void check_limits(const Kernel& kernel, const Launch& launch) {
  const auto require = [&](bool holds, const char* rule) {
    if (!holds) throw Fault(kernel.name + ": " + rule);
  };
  const auto total = [](const std::vector<Word>& sizes) { return std::reduce(sizes.begin(), sizes.end()); };
  const auto [x, y, z] = launch.threads;
  require(launch.block_count() != 0 && std::min({x, y, z}) != 0, "no size may be 0");
  require(launch.blocks[0] <= INT32_MAX && std::max(launch.blocks[1], launch.blocks[2]) <= 65535,
          "the grid is too large");
  require(z <= 64 && Word{x} * y * z <= std::min(kernel.most_threads, 1024U), "the block is too large");
  require(launch.arguments.size() == kernel.parameters && kernel.parameters * 8 <= 4096, "the parameters do not fit");
  require(total(kernel.shared_sizes) <= 48 << 10, "a block has at most 48 KiB of static shared memory");
  require(total(kernel.local_sizes) <= 512 << 10, "a thread has at most 512 KiB of local memory");
}

Word resident_warps(const Kernel& kernel, const Launch& launch) {
  // From the table of compute capability 9.0 in CUDA's programming guide. Each block costs 1 KiB more than it declares.
  constexpr Word processors = 132, most_blocks = 32, most_warps = 64, shared_bytes = 228 << 10;
  const Word own_bytes = std::reduce(kernel.shared_sizes.begin(), kernel.shared_sizes.end(), Word{1024});
  const Word warps = launch.warps_in_block();
  return warps *
         std::min({launch.block_count() / processors, most_blocks, most_warps / warps, shared_bytes / own_bytes});
}

Traffic run(const Kernel& kernel, const Launch& launch, const Allocations& allocations, Word most_blocks) try {
  check_limits(kernel, launch);
  Block block(kernel, launch, allocations);
  std::vector<Warp> warps;
  warps.reserve(launch.warps_in_block());
  for (unsigned number = 0; number < launch.warps_in_block(); ++number) warps.emplace_back(block, number);
  // From the last block, since nothing may rely on their order.
  const Word count = std::min(launch.block_count(), most_blocks);
  for (Word turn = count; turn-- != 0;) {
    const Word number = turn * (launch.block_count() / count);
    const auto [width, height, depth] = launch.blocks;
    for (Warp& warp : warps) warp.start({number % width, number / width % height, number / width / height});
    run_block(block, warps);
  }
  return block.traffic;
} catch (const Fault& fault) {
  throw Fault(kernel.name + ": " + fault.what());
}

}  // namespace vcc::ptx
