// From the values of a call to the slots of a launch.
#include <cstring>
#include <memory_resource>
#include <numeric>

#include "c_api/future.hpp"
#include "c_api/library.hpp"
#include "c_api/values.hpp"
#include "runtime/chips/host_arguments.hpp"
#include "support/text.hpp"

namespace vcc::c_api {
namespace {

// In scalar operations: some tens of milliseconds.
constexpr double brief_work = 2e8;

// Its errors follow a parameter's name.
class Packer {
 public:
  explicit Packer(const VccKernel& kernel)
      : kernel_(kernel),
        row_(kernel.prototype.signature.parameters),
        slots_(row_.slots, &memory_),
        buffers_(row_.tensors.size(), &memory_) {
    for (const std::size_t chip : row_.contexts) slots_[chip + 1].bits = 1;
  }

  // The host's memory has no buffer yet.
  detail::Arguments arguments() const { return {slots_.data(), buffers_.data(), nullptr, false}; }

  void add(const Parameter& parameter, const VccValue& value) {
    if (fit(value, parameter.type, row_) == 0) {
      const bool is_tiled = !parameter.type.is_plain && value.kind == VCC_ARRAY;
      throw Error(cat("takes ", parameter.spelling, ", but is given ", describe(value),
                      is_tiled ? "; copy it into a tensor that has this layout" : ""));
    }
    pack(parameter.type, value);
  }

 private:
  void pack(const Type& type, const VccValue& value) {
    if (type.kind == Type::Number)
      pack_number(type, value.kind == VCC_NUMBER ? value : read_number(Cell::of(value.array), value.array.data));
    if (type.kind == Type::Struct)
      std::memcpy(&slots_[type.slot], value.array.data, static_cast<std::size_t>(type.cell.size));
    if (type.kind == Type::Cells) pack_cells(type, row_.tensors[type.tensor], value);
    for (std::size_t i = 0; i < type.items.size(); ++i) pack(type.items[i], item_in(value, i));
  }

  void pack_number(const Type& type, const VccValue& number) {
    if (!write_number(number, type.cell, &slots_[type.slot]))
      throw Error(cat("is ",
                      number.element == VCC_U64 ? cat(static_cast<std::uint64_t>(number.integer)) : cat(number.integer),
                      ", which does not fit in ", type.cell.spelling()));
    if (type.fills_slot && type.cell.is_integer()) slots_[type.slot].bits = number.integer;
  }

  void pack_cells(const Type& type, const edf::TensorUse& use, const VccValue& value) {
    const VccArray array =
        value.kind != VCC_NOTHING
            ? array_in(value, type)
            : VccArray{nullptr, type.cell.element, static_cast<std::size_t>(type.cell.size), 1, &no_cells, nullptr, 0};
    if (value.kind == VCC_TENSOR) {
      if (value.tensor->cells.context != kernel_.context)
        throw Error("is a tensor of another context than the kernel's");
      buffers_[type.tensor] = value.tensor->cells.buffer.get();
    }
    slots_[use.first_slot].address = array.data;
    auto* const sizes = reinterpret_cast<Index*>(&slots_[use.extent_slot(0)]);
    Index* const strides = sizes + use.axes.size();
    std::array<Index, detail::most_terms> found{};
    const bool is_dense = find_strides(array, type.cell, found);
    if (!is_dense && (use.is_span || !use.is_view))
      throw Error(
          "needs contiguous cells, but has gaps or another order; pass a contiguous copy, or let the kernel take a "
          "View");
    if (use.is_span) {
      sizes[0] = std::accumulate(array.sizes, array.sizes + array.rank, Index{1}, std::multiplies());
      strides[0] = 1;
    } else {
      std::copy_n(array.sizes, array.rank, sizes);
      std::copy_n(type.is_plain ? found.data() : value.tensor->cells.strides.data(), use.stride_count(), strides);
    }
    for (std::size_t axis = 0; axis < use.axes.size(); ++axis)
      if (const auto& [name, fixed] = use.axes[axis]; fixed != dynamic && fixed != sizes[axis])
        throw Error(cat("has ", sizes[axis], " along axis ", name, ", which is fixed at ", fixed));
    if (!is_dense) check_strides(use, sizes, strides);
  }

  static void check_strides(const edf::TensorUse& use, const Index* sizes, Index* strides) try {
    detail::complete_strides(*use.form, sizes, strides, use.writable);
  } catch (const Error& error) {
    throw Error(cat("cannot be used: ", error.what()));
  }

  static constexpr Index no_cells = 0;

  const VccKernel& kernel_;
  const edf::SlotRow& row_;
  std::array<std::byte, 1024> room_;
  std::pmr::monotonic_buffer_resource memory_{room_.data(), room_.size()};
  std::pmr::vector<edf::Slot> slots_;
  std::pmr::vector<detail::Buffer*> buffers_;
};

std::unique_ptr<VccFuture> launch_with(const VccKernel& kernel, std::span<const VccValue> values) {
  const std::vector<Parameter>& parameters = kernel.prototype.parameters;
  if (values.size() != parameters.size())
    kernel.fail(cat(kernel.declaration, " takes ", counted(parameters.size(), "argument"), ", not ", values.size()));
  Packer packer(kernel);
  for (std::size_t place = 0; place < values.size(); ++place) {
    try {
      packer.add(parameters[place], values[place]);
    } catch (const Error& error) {
      const std::string& name = parameters[place].name;
      kernel.fail(cat(name.empty() ? cat("argument ", place + 1) : cat('\'', name, '\''), ' ', error.what()));
    }
  }

  detail::ArtifactKernel& loaded = kernel.loaded();
  const detail::HostArguments shared(loaded.chip, loaded.program.kernel(), packer.arguments());
  const detail::Arguments arguments = shared.arguments();
  auto future = std::make_unique<VccFuture>(loaded.launch(arguments));
  const edf::Signature& signature = kernel.prototype.signature;
  future->kernel = &kernel;
  future->is_brief = loaded.program.does_at_most(brief_work, {arguments.slots, signature.parameters.slots});
  std::vector<const detail::Buffer*> returnable;
  for (std::size_t i = 0; i < signature.parameters.tensors.size(); ++i)
    if (const edf::TensorUse& tensor = signature.parameters.tensors[i];
        !tensor.is_view && tensor.writable && packer.arguments().buffers[i] == nullptr)
      returnable.push_back(arguments.buffers[i]);
  if (!returnable.empty() && !signature.result.tensors.empty()) future->detach_from(returnable);
  return future;
}

}  // namespace
}  // namespace vcc::c_api

using namespace vcc::c_api;

VccStatus vcc_launch(const VccKernel* kernel, const VccValue* arguments, size_t count, VccFuture** future) {
  return status_of([&] {
    if (count != 0) required(arguments, "list of arguments");
    deliver(launch_with(required(kernel, "kernel"), {arguments, count}), future);
  });
}

size_t vcc_match(const VccKernel* kernel, const VccValue* arguments, size_t count) {
  if (kernel == nullptr || count != vcc_parameter_count(kernel) || (count != 0 && arguments == nullptr)) return 0;
  std::size_t total = 1;
  for (std::size_t place = 0; place < count; ++place) {
    const std::size_t own =
        fit(arguments[place], kernel->prototype.parameters[place].type, kernel->prototype.signature.parameters);
    if (own == 0) return 0;
    total += own;
  }
  return total;
}
