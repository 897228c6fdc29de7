#include "runtime/program/print_buffer.hpp"

#include <cstdio>

#include "edf/print_abi.hpp"
#include "support/text.hpp"

namespace vcc::detail {

PrintBuffer::PrintBuffer(DeviceMemory& memory)
    : device_(memory.device()), buffer_(Buffer::create(&memory, edf::print_buffer_bytes, 1)) {
  const std::uint64_t none = 0;
  device_.write(address(), &none, sizeof none);
}

void PrintBuffer::print(std::span<const std::string> formats, const std::string& kernel) const {
  std::uint32_t asked = 0;
  device_.read(&asked, address(), sizeof asked);
  if (asked == 0) return;
  std::vector<std::uint64_t> records(std::min(asked, edf::most_print_words));
  device_.read(records.data(), address() + sizeof(std::uint64_t), std::span(records).size_bytes());
  const std::string text = edf::printed_text(formats, records);
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
  if (asked > edf::most_print_words)
    warn(cat("the rest of what ", kernel, " printed was dropped, since one launch keeps ",
             byte_size(8 * std::uint64_t{edf::most_print_words}), " of printf's values"));
}

}  // namespace vcc::detail
