#include "drivers/hexagon/image.hpp"

#include <vcc/error.hpp>

#include <cstring>

#include "support/text.hpp"

namespace vcc::hexagon {
namespace {

constexpr std::uint64_t largest_image = 256 << 20;

// From LLVM's ELFRelocs/Hexagon.def. An image imports nothing, so it needs no other.
constexpr unsigned relative_relocation = 35;

// An unaligned vector is loaded as the two aligned ones around it.
constexpr std::uint64_t overreach = 128;

}  // namespace

Image::Image(std::string_view bytes) : file_(bytes) {
  for (const Elf32_Phdr& segment : file_.segments()) {
    if (segment.p_type != PT_LOAD) continue;
    const std::uint64_t end = std::uint64_t{segment.p_vaddr} + std::max(segment.p_memsz, segment.p_filesz) + overreach;
    if (end > largest_image) throw Error("its code is too large");
    if (end > memory_.size()) memory_.resize(end);
    file_.range(segment.p_offset, segment.p_filesz).copy(memory_.data() + segment.p_vaddr, segment.p_filesz);
  }
}

std::string Image::placed_at(std::uint32_t base) const {
  std::string memory = memory_;
  for (const Elf32_Shdr& section : file_.sections()) {
    if (section.sh_type != SHT_RELA) continue;
    for (const Elf32_Rela& relocation : file_.records<Elf32_Rela>(section)) {
      const std::uint32_t value = base + static_cast<std::uint32_t>(relocation.r_addend);
      if (ELF32_R_TYPE(relocation.r_info) != relative_relocation)
        throw Error(cat("its code has a relocation of the unknown type ", ELF32_R_TYPE(relocation.r_info)));
      if (std::uint64_t{relocation.r_offset} + sizeof value > memory.size())
        throw Error("its code points outside itself");
      std::memcpy(memory.data() + relocation.r_offset, &value, sizeof value);
    }
  }
  return memory;
}

std::uint32_t Image::offset_of(std::string_view function) const {
  for (const auto& [name, symbol] : file_.symbols(SHT_DYNSYM))
    if (name == function && symbol.st_shndx != SHN_UNDEF && symbol.st_value < size()) return symbol.st_value;
  throw Error(cat("its code lacks the function '", function, "'"));
}

}  // namespace vcc::hexagon
