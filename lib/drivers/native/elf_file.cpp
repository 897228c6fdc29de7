#include "drivers/native/elf_file.hpp"

#include <vcc/error.hpp>

namespace vcc::native {
namespace {

#if defined(__x86_64__)
constexpr int this_machine = EM_X86_64;
#else
constexpr int this_machine = EM_AARCH64;
#endif

}  // namespace

ElfFile::ElfFile(std::string_view bytes) : bytes_(bytes), header_(table<Elf64_Ehdr>(0, 1).front()) {
  if (!bytes.starts_with(ELFMAG) || header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_type != ET_DYN ||
      header_.e_machine != this_machine)
    throw Error("its code is not a shared object for this processor");
  sections_ = table<Elf64_Shdr>(header_.e_shoff, header_.e_shnum);
}

std::string_view ElfFile::range(std::uint64_t offset, std::uint64_t size) const {
  if (offset > bytes_.size() || size > bytes_.size() - offset) throw Error("its code is cut short");
  return bytes_.substr(offset, size);
}

std::vector<ElfFile::Symbol> ElfFile::symbols(std::uint32_t table_type) const {
  std::vector<Symbol> found;
  for (const Elf64_Shdr& section : sections_) {
    if (section.sh_type != table_type) continue;
    if (section.sh_link >= sections_.size()) throw Error("its code has symbols with no names");
    const Elf64_Shdr& strings = sections_[section.sh_link];
    const std::string_view names = range(strings.sh_offset, strings.sh_size);
    for (const Elf64_Sym& record : records<Elf64_Sym>(section)) {
      if (record.st_name > names.size()) throw Error("its code has symbols with no names");
      const std::string_view rest = names.substr(record.st_name);
      found.push_back({rest.substr(0, rest.find('\0')), record});
    }
  }
  return found;
}

}  // namespace vcc::native
