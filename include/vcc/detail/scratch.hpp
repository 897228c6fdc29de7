// An array for one of the library's algorithms, outside any parallel loop. Only vcc's compiler instantiates it.
#pragma once

#include <vcc/detail/builtins.hpp>
#include <vcc/detail/device.hpp>

namespace vcc::detail {

template <class T>
class Scratch {
 public:
  explicit Scratch(Index size) : cells_(static_cast<T*>(vcc_allocate(vcc_kernel_host(), size * Index{sizeof(T)}))) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { vcc_release(vcc_kernel_host(), cells_); }

  T& operator[](Index i) const { return cells_[i]; }

 private:
  T* cells_;
};

}  // namespace vcc::detail
