// Python's objects as values of the C interface. The memory of their arrays stays where it is while this lives.
#pragma once

#include <nanobind/ndarray.h>

#include <array>
#include <forward_list>
#include <memory_resource>
#include <vector>

#include "python/handles.hpp"

namespace vcc::python {

class Arguments {
 public:
  // Memory that lies on a GPU is borrowed by `context`.
  explicit Arguments(VccContext* context) : context_(context) {}
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments();

  // Throws Refusal, with a text that follows the argument's name.
  VccValue convert(nb::handle object) {
    ++count_;
    return convert(object, 0);
  }

  // It lasts as long as this does.
  template <class T>
  T* make_room(std::size_t count) {
    return static_cast<T*>(memory_.allocate(count * sizeof(T), alignof(T)));
  }

  bool holds_memory() const { return !buffers_.empty() || !exports_.empty(); }

  // For each struct, or array of structs, in order: the number of its argument, and its dtype.
  std::vector<std::pair<std::size_t, nb::object>> struct_types;
  bool has_tensors = false;

 private:
  VccValue convert(nb::handle object, int depth);
  VccValue convert_items(nb::handle sequence, int depth);
  VccValue convert_buffer(nb::handle object, const Py_buffer& buffer);
  VccValue convert_tensor(nb::handle object, const Tensor& tensor);
  VccValue convert_export(nb::handle object);

  VccContext* context_;
  std::size_t count_ = 0;
  std::array<std::byte, 2048> room_;  // a small call would be mostly malloc
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
  std::pmr::forward_list<Py_buffer> buffers_{&memory_};
  std::vector<nb::ndarray<nb::ro>> exports_;
  std::vector<nb::object> tensors_;
  std::vector<Tensor> borrowed_;
};

}  // namespace vcc::python
