// vcc._native: what the package needs of the C interface. vcc/_native.pyi describes it.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <numeric>

#include "python/overloads.hpp"

namespace vcc::python {
namespace {

using Sizes = std::vector<std::int64_t>;

// A path in it need not be UTF-8.
nb::object text_of(const char* text) { return nb::steal(PyUnicode_DecodeFSDefault(text)); }

nb::tuple describe_kernel(const Library& library, std::size_t index) {
  const VccKernel* kernel = vcc_kernel_at(library.get(), index);
  nb::list parameters;
  for (std::size_t place = 0; place < vcc_parameter_count(kernel); ++place)
    parameters.append(nb::make_tuple(vcc_parameter_name(kernel, place), vcc_parameter_type(kernel, place)));
  return nb::make_tuple(vcc_kernel_name(kernel), vcc_kernel_declaration(kernel), parameters,
                        vcc_kernel_records(kernel));
}

// Its bytes, which keep it alive, if the host can use them in place.
std::optional<nb::ndarray<nb::numpy, std::uint8_t>> memory_of(const nb::handle& tensor) {
  const VccArray array = vcc_describe(nb::cast<const Tensor&>(tensor).get());
  if (array.data == nullptr) return std::nullopt;
  const auto cells = std::accumulate(array.sizes, array.sizes + array.rank, std::int64_t{1}, std::multiplies());
  return nb::ndarray<nb::numpy, std::uint8_t>(array.data, {static_cast<std::size_t>(cells) * array.struct_bytes},
                                              tensor);
}

template <auto Copy>
void copy(const Tensor& tensor, const Context& context, const nb::handle& array) {
  auto arguments = std::make_unique<Arguments>(context.get());
  VccValue value{};
  try {
    value = arguments->convert(array);
    if (value.kind != VCC_ARRAY) throw Refusal("is not in the host's memory, or is no array");
  } catch (const Refusal& error) {
    throw Refusal(std::string("the array ") + error.what());
  }
  Future(std::move(arguments), {}, true, [&](VccFuture** queued) {
    return Copy(tensor.get(), &value.array, queued);
  }).result();
}

void bind_errors(nb::module_& module) {
  static PyObject* const type = PyErr_NewExceptionWithDoc(
      "vcc.Error", "A wrong argument, a bad artifact, or a kernel that failed.", nullptr, nullptr);
  module.attr("Error") = nb::handle(type);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Refusal& error) {
      PyErr_SetObject(type, text_of(error.what()).ptr());
    }
  });
}

void bind_contexts(nb::module_& module) {
  nb::class_<Context>(module, "Context")
      .def_static(
          "open", [](const char* device) { return Context::from(vcc_open, device); },
          nb::call_guard<nb::gil_scoped_release>())
      .def_prop_ro("device", [](const Context& self) { return vcc_device_name(self.get()); })
      .def("sync",
           [](const Context& self) {
             Future({}, {}, true, [&](VccFuture** queued) { return vcc_sync(self.get(), queued); }).result();
           })
      .def("load",
           [](const Context& self, const nb::bytes& path) { return Library::from(vcc_load, self.get(), path.c_str()); })
      .def("allocate", [](const Context& self, int element, std::size_t bytes, const Sizes& sizes) {
        const VccArray like{nullptr, static_cast<VccElement>(element), bytes, sizes.size(), sizes.data(), nullptr, 0};
        return Tensor::from(vcc_make_tensor, self.get(), &like);
      });
  nb::class_<Guard>(module, "Guard")
      .def_static("dry_run", [] { return Guard::from(vcc_begin_dry_run); })
      .def_static("real_run", [] { return Guard::from(vcc_begin_real_run); })
      .def("end", [](Guard& self) { const Guard ending = std::move(self); });
  module.def("has_interrupted_work", Future::has_interrupted_work);
  module.def("prepare_for_exit", [] { is_exiting = true; });
}

void bind_kernels(nb::module_& module) {
  nb::class_<Library>(module, "Library")
      .def("__len__", [](const Library& self) { return vcc_kernel_count(self.get()); })
      .def("describe", describe_kernel)
      .def("allocate_for", [](const Library& self, std::size_t index, std::size_t parameter, const Sizes& sizes) {
        return Tensor::from(vcc_make_tensor_for, vcc_kernel_at(self.get(), index), parameter, sizes.data(),
                            sizes.size());
      });
  nb::class_<Overloads>(module, "Overloads")
      .def(nb::init<nb::object, nb::object>())
      .def("_add", &Overloads::add)
      .def("__call__", [](const Overloads& self, const nb::args& positional,
                          const nb::kwargs& named) { return self.launch(positional, named, true).result(); })
      .def(
          "launch",
          [](const Overloads& self, const nb::args& positional, const nb::kwargs& named) {
            return self.launch(positional, named, false);
          },
          "Queues the call, and gives its Future.");
  nb::class_<Future>(module, "Future", "A launch that has been queued. It may be dropped, and the work goes on.")
      .def("done", &Future::is_done, "Whether result() would not have to wait.")
      .def("result", &Future::result, "Waits, and gives the kernel's result or raises its error.");
}

void bind_tensors(nb::module_& module) {
  nb::class_<Tensor>(module, "Tensor")
      .def_prop_ro("element", [](const Tensor& self) { return static_cast<int>(vcc_describe(self.get()).element); })
      .def_prop_ro("sizes",
                   [](const Tensor& self) {
                     const VccArray array = vcc_describe(self.get());
                     return Sizes(array.sizes, array.sizes + array.rank);
                   })
      .def("memory", memory_of)
      .def("read", copy<vcc_read>)
      .def("write", copy<vcc_write>);
}

}  // namespace
}  // namespace vcc::python

NB_MODULE(_native, module) {
  using namespace vcc::python;
  // Work that is still running at exit keeps its objects.
  nb::set_leak_warnings(false);
  bind_errors(module);
  bind_contexts(module);
  bind_kernels(module);
  bind_tensors(module);
}
