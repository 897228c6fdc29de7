// The handles and the errors of the C interface, as Python holds them.
#pragma once

#include <nanobind/nanobind.h>
#include <vcc/runtime.h>

#include <memory>
#include <stdexcept>

namespace vcc::python {

namespace nb = nanobind;

// It becomes a vcc.Error.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void check(VccStatus status) {
  if (status != VCC_OK) throw Refusal(vcc_last_error());
}

// Once the interpreter is ending, handles are left alone: to end one may mean a wait for a kernel that Ctrl-C has left.
inline bool is_exiting = false;

template <class T, void (*End)(T*)>
class Handle {
 public:
  // `make` is a function of the C interface, whose last parameter takes the handle.
  template <class Make, class... Inputs>
  static Handle from(Make make, Inputs... inputs) {
    T* made = nullptr;
    check(make(inputs..., &made));
    return Handle(made);
  }

  T* get() const { return pointer_.get(); }

 private:
  struct Ender {
    void operator()(T* pointer) const {
      if (is_exiting) return;
      const nb::gil_scoped_release unlocked;
      End(pointer);
    }
  };

  explicit Handle(T* pointer) : pointer_(pointer) {}

  std::unique_ptr<T, Ender> pointer_;
};

using Context = Handle<VccContext, vcc_close>;
using Library = Handle<VccLibrary, vcc_unload>;
using Tensor = Handle<VccTensor, vcc_free_tensor>;
using Guard = Handle<VccGuard, vcc_end>;

}  // namespace vcc::python
