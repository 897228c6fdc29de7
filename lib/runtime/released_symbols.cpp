// What executables that were built against the first release link to, and the headers no longer declare.
#include <vcc/detail/ranks.hpp>
#include <vcc/kernel_path.hpp>
#include <vcc/npu_desc.hpp>

namespace vcc::detail {

VCC_API ContextState* open_context(std::string_view device) { return open_context(Text(device)); }
VCC_API ContextState* open_context(const Chips& chips) { return open_context(chips.device, chips.count); }
VCC_API ContextState* open_context(const NpuDesc* chips, std::size_t count) { return open_chips(chips, count); }
VCC_API ContextState* open_context(Ranks* ranks, std::string_view device) { return open_context(ranks, Text(device)); }
VCC_API std::string_view device_name(const ContextState* context) { return name_of_device(context).view(); }

VCC_API Allocation adopt(void* memory, Index cells, Index cell_size, Lender lender) {
  return adopt(memory, cells, cell_size, cell_size, lender);
}

VCC_API Task* queue_launch(KernelRecord& kernel, const Arguments& arguments) {
  return queue_launch(kernel, arguments, nullptr, 0);
}

VCC_API Allocation read_npy(std::string_view path, const char* element, const Form& form, Index* sizes,
                            Index* strides) {
  return read_npy(Text(path), element, form, sizes, strides);
}

VCC_API void write_npy(std::string_view path, const char* element, const Window& window) {
  write_npy(Text(path), element, window);
}

// These two are inline now. Taking their addresses keeps a copy of each in the library.
[[gnu::used]] const auto released_kernel_path = &kernel_path;
[[gnu::used]] const auto released_npu_name = &NpuDesc::name;

}  // namespace vcc::detail
