// The device "remote": the host cannot address its memory, its addresses have 32 bits, and no artifact has its code.
// Linking remote_driver.cpp registers it.
#pragma once

#include <vcc/driver.h>

#include <atomic>
#include <cstdint>

namespace vcc::test {

inline constexpr std::uint64_t remote_memory_bytes = std::uint64_t{256} << 20;

struct RemoteActivity {
  std::atomic<int> open_devices;
  std::atomic<int> allocations;
  std::atomic<int> refusals;  // of allocations
  std::atomic<int> reads;
  std::atomic<int> writes;
  std::atomic<bool> unplugged;  // makes reads and writes fail
};

RemoteActivity& remote_activity();
const VccDriver& remote_driver();

}  // namespace vcc::test
