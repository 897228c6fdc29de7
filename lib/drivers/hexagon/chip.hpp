// One open Hexagon device: a firmware of its own, and the host's side of the protocol.
#pragma once

#include <vcc/driver.h>

#include <mutex>
#include <vector>

#include "drivers/hexagon/heap.hpp"
#include "drivers/hexagon/protocol.h"
#include "drivers/hexagon/transport.hpp"

namespace vcc::hexagon {

struct Module {
  std::string kernel;
  std::uint32_t address;
  std::uint32_t size;
  std::vector<std::uint32_t> entries;
};

// Its members throw vcc::Error. Once the firmware is lost, each that needs it says how that happened.
class Chip {
 public:
  // `timeout` is in seconds, for each call.
  Chip(std::string name, std::uint32_t cores, std::uint64_t memory_bytes, std::optional<double> timeout);

  VccAddress allocate(std::uint64_t bytes);
  void free(VccAddress address, std::uint64_t bytes) { heap_->free(address, bytes); }
  void write(VccAddress to, const void* from, std::uint64_t bytes);
  void read(void* to, VccAddress from, std::uint64_t bytes);

  Module load(const VccImage& image);
  void unload(const Module& module);
  void run(const Module& module, std::uint32_t entry, const VccLaunch& launch);

 private:
  template <class Work>
  void converse(const std::string& kernel, std::uint32_t bytes, Work work);
  HexagonMessage next_message(const Deadline& deadline);
  std::uint32_t command(const HexagonMessage& message, const void* data = nullptr, void* answer = nullptr);

  std::string name_;
  std::uint64_t memory_bytes_;
  std::optional<double> timeout_;
  Transport transport_;
  std::optional<Heap> heap_;
  std::recursive_mutex mutex_;  // the runtime may write while it serves a kernel's allocation
  std::string loss_;
};

}  // namespace vcc::hexagon
