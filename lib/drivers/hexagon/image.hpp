// A Hexagon shared object, laid out and relocated on the host, so that the firmware has only to receive it.
#pragma once

#include <string>
#include <string_view>

#include "drivers/elf_file.hpp"

namespace vcc::hexagon {

// Each member throws vcc::Error if the code is malformed.
class Image {
 public:
  // `bytes` must outlive it.
  explicit Image(std::string_view bytes);

  std::uint32_t size() const { return static_cast<std::uint32_t>(memory_.size()); }

  // What the device's memory is to hold from `base` on.
  std::string placed_at(std::uint32_t base) const;

  std::uint32_t offset_of(std::string_view function) const;

 private:
  drivers::ElfFile<drivers::HexagonElf> file_;
  std::string memory_;
};

}  // namespace vcc::hexagon
