#include "launch.hpp"

#include <bit>

#include "edf/signature.hpp"
#include "support/text.hpp"

namespace random_kernels {
namespace {

using vcc::Index;
using vcc::detail::Access;

constexpr vcc::Axis<"Byte"> byte;
using Bytes = vcc::View<const std::uint8_t, vcc::m<byte>>;

template <class Byte>
Bytes share(vcc::Context& context, std::span<Byte> pages) {
  return context.share(vcc::HostTensor<Byte, vcc::m<byte>>::borrow(pages, byte(std::ssize(pages))));
}

}  // namespace

std::string module_source(const std::string& file, const std::vector<std::uint64_t>& seeds) {
  std::string text = vcc::cat("#include \"", file, "\"\nextern \"C\" {\n");
  for (const std::uint64_t seed : seeds)
    text += vcc::cat("auto* seed_", seed, " = &vcc::detail::kernel_record<generated::seed_", seed, "::kernel>;\n");
  return text + "}\n";
}

std::uint64_t launch(Entry& entry, vcc::Context& context, const Arguments& arguments) {
  const vcc::edf::SlotRow row = vcc::edf::parse_signature(entry.signature).parameters;
  std::vector<vcc::detail::Slot> slots(row.slots);
  const std::array<Index, 3> scalars{arguments.p, arguments.q, std::bit_cast<std::uint32_t>(arguments.x)};
  for (std::size_t i = 0; i < scalars.size(); ++i) slots[row.scalars.at(i).slot].bits = scalars[i];
  for (const std::size_t chip : row.contexts) slots[chip + 1].bits = 1;

  std::vector<Bytes> shared;
  std::vector<vcc::detail::Buffer*> buffers;
  for (const Window& window : arguments.tensors) {
    const vcc::edf::TensorUse& tensor = row.tensors.at(shared.size());
    shared.push_back(window.is_written ? share(context, window.pages)
                                       : share<const std::uint8_t>(context, window.pages));
    const auto& cells = Access::cells(shared.back());
    buffers.push_back(cells.owner.get());
    slots[tensor.first_slot].bits =
        reinterpret_cast<Index>(cells.data) + (static_cast<std::uint8_t*>(window.data) - window.pages.data());
    for (std::size_t axis = 0; axis < window.extents.size(); ++axis) {
      slots[tensor.extent_slot(axis)].bits = window.extents[axis];
      slots[tensor.stride_slot(axis)].bits = window.strides[axis];
    }
  }
  const auto receive = [](vcc::detail::Task*, const vcc::detail::Slot* results) {
    return static_cast<std::uint64_t>(results->bits);
  };
  auto* const state = row.contexts.empty() ? nullptr : Access::state(context);
  const std::uint64_t result =
      vcc::Future<std::uint64_t>(
          vcc::detail::queue_launch(entry, {slots.data(), buffers.data(), state, false}, nullptr, 0), receive)
          .get();
  context.sync();
  return result;
}

}  // namespace random_kernels
