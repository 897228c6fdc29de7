// The speed-up that a kernel's tasks would allow on a machine with more cores than this one.
#pragma once

#include <cstddef>

#include "../problem.hpp"
#include "../stopwatch.hpp"

namespace bench {

inline constexpr int modelled_threads = 64;

struct ThreadModel {
  double one_thread = absent;  // seconds
  double many_threads = absent;
  std::size_t parallel_calls = 0;
  std::size_t tasks = 0;
};

// Runs the default variant on one thread, and times each task. In the model, the tasks of a parallel call go in order
// to the thread that is free first, and the time outside tasks stays serial. It is an upper bound, since it knows
// nothing of memory bandwidth, shared caches or the cost of waking threads.
ThreadModel model_threads(Problem& problem);

}  // namespace bench
