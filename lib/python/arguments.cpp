#include "python/arguments.hpp"

#include <bit>
#include <optional>
#include <string>
#include <string_view>

namespace vcc::python {
namespace {

using nb::dlpack::dtype_code;

constexpr int deepest_list = 64;

std::optional<VccElement> element_of(dtype_code code, std::size_t bytes) {
  const int rank = std::countr_zero(bytes);
  const auto among = [&](VccElement first, int least, int most) {
    const bool exists = std::has_single_bit(bytes) && rank >= least && rank <= most;
    return exists ? std::optional(static_cast<VccElement>(first + rank - least)) : std::nullopt;
  };
  switch (code) {
    case dtype_code::Bool: return among(VCC_BOOL, 0, 0);
    case dtype_code::Int: return among(VCC_I8, 0, 3);
    case dtype_code::UInt: return among(VCC_U8, 0, 3);
    case dtype_code::Float: return bytes == 2 ? VCC_F16 : among(VCC_F32, 2, 3);
    case dtype_code::Bfloat: return among(VCC_BF16, 1, 1);
    case dtype_code::Complex: return among(VCC_C64, 3, 4);
    default: return std::nullopt;
  }
}

// The format is that of Python's `struct`, without its byte order.
std::optional<VccElement> element_of(std::string_view format, std::size_t bytes) {
  if (format == "T{H:bfloat16:}") return VCC_BF16;
  if (format.starts_with("T{") || format.ends_with('x')) return VCC_STRUCT;
  if (format == "Zf" || format == "Zd") return element_of(dtype_code::Complex, bytes);
  for (const auto& [letters, code] : {std::pair<std::string_view, dtype_code>{"fde", dtype_code::Float},
                                      {"cbhilqn", dtype_code::Int},
                                      {"BHILQN", dtype_code::UInt},
                                      {"?", dtype_code::Bool}})
    if (format.size() == 1 && letters.find(format.front()) != std::string_view::npos) return element_of(code, bytes);
  return std::nullopt;
}

VccValue convert_integer(nb::handle object) {
  int overflow = 0;
  VccValue value = vcc_integer(PyLong_AsLongLongAndOverflow(object.ptr(), &overflow));
  if (PyBool_Check(object.ptr())) value.element = VCC_BOOL;
  if (overflow == 0) return value;
  std::uint64_t large = 0;
  if (!nb::try_cast(object, large)) throw Refusal("is an integer of more than 64 bits");
  value.element = VCC_U64;
  value.integer = static_cast<std::int64_t>(large);
  return value;
}

VccValue convert_complex(nb::handle object) {
  VccValue value = vcc_real(PyComplex_RealAsDouble(object.ptr()));
  value.element = VCC_C128;
  value.imaginary = PyComplex_ImagAsDouble(object.ptr());
  return value;
}

nb::object dtype_of(nb::handle object) {
  if (nb::hasattr(object, "dtype")) return object.attr("dtype");
  return nb::module_::import_("numpy").attr("asarray")(object).attr("dtype");
}

[[noreturn]] void refuse_cells(nb::handle object, const std::string& why) {
  throw Refusal(std::string("holds ") + nb::str(dtype_of(object)).c_str() + ", " + why);
}

}  // namespace

Arguments::~Arguments() {
  // To give memory back waits for the work that uses it.
  borrowed_.clear();
  for (Py_buffer& buffer : buffers_) PyBuffer_Release(&buffer);
}

VccValue Arguments::convert(nb::handle object, int depth) {
  PyObject* const raw = object.ptr();
  if (PyLong_Check(raw)) return convert_integer(object);
  if (PyFloat_CheckExact(raw)) return vcc_real(PyFloat_AS_DOUBLE(raw));
  if (PyObject_CheckBuffer(raw) != 0) {
    if (PyObject_GetBuffer(raw, &buffers_.emplace_front(), PyBUF_RECORDS_RO) == 0)
      return convert_buffer(object, buffers_.front());
    buffers_.pop_front();
    PyErr_Clear();
  }
  if (object.is_none()) return {};
  if (PyFloat_Check(raw)) return vcc_real(PyFloat_AS_DOUBLE(raw));
  if (PyComplex_Check(raw)) return convert_complex(object);
  if (PyTuple_Check(raw) || PyList_Check(raw)) return convert_items(object, depth);
  if (const nb::object handle = nb::getattr(object, "_handle", nb::none()); nb::isinstance<Tensor>(handle))
    return convert_tensor(object, nb::cast<const Tensor&>(tensors_.emplace_back(handle)));
  if (nb::hasattr(object, "__dlpack__")) return convert_export(object);
  throw Refusal(std::string("is a ") + nb::inst_name(object).c_str() + ", which is no number, array, tensor or tuple");
}

VccValue Arguments::convert_items(nb::handle sequence, int depth) {
  if (depth == deepest_list) throw Refusal("nests its lists too deeply");
  const nb::tuple items(sequence);
  auto* const values = make_room<VccValue>(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) values[i] = convert(items[i], depth + 1);
  return vcc_list(values, items.size());
}

VccValue Arguments::convert_buffer(nb::handle object, const Py_buffer& buffer) {
  static_assert(std::endian::native == std::endian::little);
  std::string_view format = buffer.format;
  if (format.starts_with('>') || format.starts_with('!'))
    refuse_cells(object, "whose byte order is not this machine's");
  if (format.starts_with('<') || format.starts_with('=') || format.starts_with('@')) format.remove_prefix(1);
  const auto bytes = static_cast<std::size_t>(buffer.itemsize);
  const std::optional<VccElement> element = element_of(format, bytes);
  if (!element) refuse_cells(object, "which no kernel can take");
  if (element == VCC_STRUCT) struct_types.emplace_back(count_ - 1, dtype_of(object));
  return vcc_array({buffer.buf, *element, bytes, static_cast<std::size_t>(buffer.ndim), buffer.shape, buffer.strides,
                    buffer.readonly});
}

VccValue Arguments::convert_tensor(nb::handle object, const Tensor& tensor) {
  has_tensors = true;
  if (vcc_describe(tensor.get()).element == VCC_STRUCT) struct_types.emplace_back(count_ - 1, dtype_of(object));
  return vcc_tensor(tensor.get());
}

VccValue Arguments::convert_export(nb::handle object) {
  nb::ndarray<> writable;
  nb::ndarray<nb::ro> array;
  const bool is_writable = nb::try_cast(object, writable, false);
  if (is_writable) array = nb::ndarray<nb::ro>(writable);
  if (!is_writable && !nb::try_cast(object, array, false)) {
    try {
      object.attr("__dlpack__")();
    } catch (const nb::python_error& error) {
      throw Refusal(std::string("cannot be shared: ") + nb::str(error.value()).c_str());
    }
    throw Refusal("cannot be shared through DLPack");
  }
  const std::optional<VccElement> element = element_of(static_cast<dtype_code>(array.dtype().code), array.itemsize());
  if (!element || array.dtype().lanes != 1) refuse_cells(object, "which no kernel can take");
  auto* const strides = make_room<std::int64_t>(array.ndim());
  for (std::size_t axis = 0; axis < array.ndim(); ++axis)
    strides[axis] = array.stride(axis) * static_cast<std::int64_t>(array.itemsize());
  const VccArray cells{
      const_cast<void*>(array.data()), *element, 0, array.ndim(), array.shape_ptr(), strides, is_writable ? 0 : 1};
  exports_.push_back(array);

  const int device = array.device_type();
  if (device == nb::device::cpu::value || device == nb::device::cuda_host::value) return vcc_array(cells);
  if (device != nb::device::cuda::value || !std::string_view(vcc_device_name(context_)).starts_with("cuda"))
    throw Refusal("is on a device of DLPack's type " + std::to_string(device) + ", which " + vcc_device_name(context_) +
                  " cannot reach");
  has_tensors = true;
  try {
    return vcc_tensor(borrowed_.emplace_back(Tensor::from(vcc_borrow, context_, &cells)).get());
  } catch (const Refusal& error) {
    throw Refusal(std::string("cannot be borrowed: ") + error.what());
  }
}

}  // namespace vcc::python
