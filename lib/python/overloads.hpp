// The kernels of one name, and the call that chooses among them.
#pragma once

#include <span>
#include <string>

#include "python/future.hpp"

namespace vcc::python {

class Overloads {
 public:
  Overloads(nb::object context, nb::object library)
      : context_(std::move(context)), library_(std::move(library)), device_(nb::cast<const Context&>(context_).get()) {}

  // `struct_types` has a (parameter, name, dtype) for each struct among the parameters. `finish` is a Future's.
  void add(std::size_t index, const nb::list& struct_types, nb::object finish);

  Future launch(const nb::args& positional, const nb::kwargs& named, bool will_wait) const;

 private:
  struct StructType {
    std::size_t parameter;
    std::string name;
    nb::object dtype;
  };

  struct Overload {
    const VccKernel* kernel;
    std::vector<std::string> parameters;
    std::vector<StructType> struct_types;
    nb::object finish;

    std::string title_of(std::size_t parameter) const;
  };

  // One call's arguments, in the order of an overload's parameters.
  struct Attempt {
    const Overload* overload = nullptr;
    std::unique_ptr<Arguments> arguments;
    std::span<VccValue> values;
  };

  // These throw Refusal.
  Attempt arrange(const Overload& overload, const nb::args& positional, const nb::kwargs& named) const;
  Attempt choose(const nb::args& positional, const nb::kwargs& named) const;
  static void check_structs(const Attempt& attempt);

  nb::object context_;
  nb::object library_;
  VccContext* device_;
  std::vector<Overload> overloads_;
};

}  // namespace vcc::python
