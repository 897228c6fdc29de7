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

std::string_view Image::range(std::uint64_t offset, std::uint64_t size) const {
  if (offset + size > bytes_.size()) throw Error("its code is cut short");
  return bytes_.substr(offset, size);
}

template <class Record>
std::vector<Record> Image::table(std::uint64_t offset, std::uint64_t count) const {
  const std::string_view source = range(offset, count * sizeof(Record));
  std::vector<Record> records(count);
  source.copy(reinterpret_cast<char*>(records.data()), source.size());
  return records;
}

Image::Image(std::string_view bytes) : bytes_(bytes) {
  const Elf32_Ehdr header = table<Elf32_Ehdr>(0, 1).front();
  if (!bytes.starts_with(ELFMAG) || header.e_ident[EI_CLASS] != ELFCLASS32 || header.e_type != ET_DYN ||
      header.e_machine != EM_QDSP6)
    throw Error("its code is not a shared object for Hexagon");
  sections_ = table<Elf32_Shdr>(header.e_shoff, header.e_shnum);
  for (const Elf32_Phdr& segment : table<Elf32_Phdr>(header.e_phoff, header.e_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    const std::uint64_t end = std::uint64_t{segment.p_vaddr} + std::max(segment.p_memsz, segment.p_filesz) + overreach;
    if (end > largest_image) throw Error("its code is too large");
    if (end > memory_.size()) memory_.resize(end);
    range(segment.p_offset, segment.p_filesz).copy(memory_.data() + segment.p_vaddr, segment.p_filesz);
  }
}

std::string Image::placed_at(std::uint32_t base) const {
  std::string memory = memory_;
  for (const Elf32_Shdr& section : sections_) {
    if (section.sh_type != SHT_RELA) continue;
    for (const Elf32_Rela& relocation : table<Elf32_Rela>(section.sh_offset, section.sh_size / sizeof(Elf32_Rela))) {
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
  for (const Elf32_Shdr& section : sections_) {
    if (section.sh_type != SHT_DYNSYM || section.sh_link >= sections_.size()) continue;
    const std::string_view names = range(sections_[section.sh_link].sh_offset, sections_[section.sh_link].sh_size);
    for (const Elf32_Sym& symbol : table<Elf32_Sym>(section.sh_offset, section.sh_size / sizeof(Elf32_Sym))) {
      const std::string_view rest = names.substr(std::min<std::size_t>(symbol.st_name, names.size()));
      if (rest.substr(0, rest.find('\0')) == function && symbol.st_shndx != SHN_UNDEF && symbol.st_value < size())
        return symbol.st_value;
    }
  }
  throw Error(cat("its code lacks the function '", function, "'"));
}

}  // namespace vcc::hexagon
