// How bytes reach the firmware: here a socket to a child process under qemu-hexagon. Nothing else knows that, so a
// phone's FastRPC would replace transport.cpp, and firmware/system.c on the other side.
#pragma once

#include <vcc/error.hpp>

#include <chrono>
#include <optional>
#include <string>

#include "support/descriptor.hpp"

namespace vcc::hexagon {

using Deadline = std::optional<std::chrono::steady_clock::time_point>;

// The firmware has ended, and its memory with it.
class Lost : public Error {
 public:
  enum class Cause { Fault, Timeout, Other };

  Lost(Cause cause, const std::string& text) : Error(text), cause(cause) {}

  Cause cause;
};

class Transport {
 public:
  // Why no firmware can be started, with the remedy. Empty if one can.
  static std::string obstacle();

  // Throws vcc::Error.
  Transport();
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  ~Transport();

  // False in a child of the process that made it.
  bool is_ours() const;

  // These throw Lost, and must not be called after that.
  void send(const void* bytes, std::size_t size, const Deadline& deadline);
  void receive(void* bytes, std::size_t size, const Deadline& deadline);

 private:
  void wait_for(short event, const Deadline& deadline);
  std::optional<int> stop();
  Lost loss();

  std::optional<Descriptor> socket_;
  Descriptor log_;
  int owner_;
  int process_ = 0;
};

}  // namespace vcc::hexagon
