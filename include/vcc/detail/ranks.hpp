// What the runtime needs of the processes that a context spans. <vcc/mpi.hpp> supplies it, so the runtime has no MPI.
#pragma once

#include <vcc/detail/runtime.hpp>

#include <cstdint>

namespace vcc::detail {

// Every rank makes the same calls in the same order, from one thread at a time. They throw vcc::Error.
class Ranks {
 public:
  struct Message {
    void* bytes = nullptr;
    std::uint64_t size = 0;
  };

  using Combine = void (*)(const void* from, void* into, Index cells);

  // The ranks with one `number`. All ranks give the same `division`, which names how they are numbered.
  struct Team {
    std::uint64_t division;
    int number;
  };

  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  virtual void all_gather(const void* own, void* all, int size) = 0;
  virtual void all_reduce(void* cells, Index count, int cell_size, Combine combine, Team team) = 0;
  // Each array has a message for each rank.
  virtual void exchange(const Message* sent, const Message* received) = 0;

  int rank = 0;
  int count = 1;
  int machine = 0;                  // the lowest rank that runs on this one's
  bool allows_any_thread = false;   // otherwise only the thread that issues work may make these calls
  ContextState* context = nullptr;  // once it is open
};

// Takes over `ranks`, even if it throws.
VCC_API ContextState* open_context(Ranks* ranks, Text device);

// Finishes the context's work, tells the other ranks, and destroys its Ranks.
VCC_API void leave_ranks(ContextState* context) noexcept;

}  // namespace vcc::detail
