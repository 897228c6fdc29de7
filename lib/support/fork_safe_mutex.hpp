// A mutex that is never copied into the child of a fork while another thread holds it.
#pragma once

#include <mutex>

namespace vcc {

class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();
  ~ForkSafeMutex();
};

}  // namespace vcc
