// How a GPU image's control code, its kernels and the driver meet. Artifacts depend on these layouts.
//
// Control code holds only device addresses, except for the locals whose addresses go nowhere. So Host's `allocate`
// gives one, `fail` takes two, and memory is reached through `read` and `write`. `parallel` and `scratch` are null.
#pragma once

#include <array>
#include <cstddef>

#include "edf/control_abi.hpp"

namespace vcc::edf {

// Every kernel of a region takes one row of 64-bit words. The control code writes the counts, and from `Own` on the
// identity and the captures. The driver writes the three addresses between.
enum Word : unsigned { Counts = 0, Constants = 3, Failure, Partials, Own };

// The driver adds these to the row. A kernel whose gates are not 0 does nothing unless those records are all clear.
// `Frames` holds its threads' large locals. The last two are for the kernel that merges a reduction.
inline constexpr unsigned most_gates = 3;
enum AddedWord : unsigned { Gates = 0, Frames = most_gates, PartialCount, Total };
inline constexpr unsigned added_words = Total + 1;

// OpenCL promises 1,024 bytes of parameters. A longer row is put in device memory, and the kernel gets its address.
inline constexpr std::size_t most_direct_words = 120;

enum FailureState : std::uint64_t { Clear, Failed, Stopped };

// In device memory. The first thread to fail sets `state`, and writes the rest. A kernel that its gates stop says so.
struct FailureRecord {
  FailureState state = Clear;
  std::uint64_t format = 0;
  std::array<std::int64_t, 3> numbers = {};
  std::array<char, 472> text = {};
};

// The results of a reduction's blocks or teams, on the host, each in a whole number of words.
struct PartialResults {
  const void* first;
  std::int64_t count;
};

}  // namespace vcc::edf
