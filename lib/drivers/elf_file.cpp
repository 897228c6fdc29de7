#include "drivers/elf_file.hpp"

#include <vcc/error.hpp>

#include "support/text.hpp"

namespace vcc::drivers {

template <class Elf>
ElfFile<Elf>::ElfFile(std::string_view bytes) : bytes_(bytes), header_(table<Header>(0, 1).front()) {
  if (!bytes.starts_with(ELFMAG) || header_.e_ident[EI_CLASS] != Elf::word_size || header_.e_type != ET_DYN ||
      header_.e_machine != Elf::machine)
    throw Error(cat("its code is not a shared object for ", Elf::name));
  sections_ = table<Section>(header_.e_shoff, header_.e_shnum);
}

template <class Elf>
std::string_view ElfFile<Elf>::range(std::uint64_t offset, std::uint64_t size) const {
  if (offset > bytes_.size() || size > bytes_.size() - offset) throw Error("its code is cut short");
  return bytes_.substr(offset, size);
}

template <class Elf>
auto ElfFile<Elf>::symbols(std::uint32_t table_type) const -> std::vector<Symbol> {
  std::vector<Symbol> found;
  for (const Section& section : sections_) {
    if (section.sh_type != table_type) continue;
    if (section.sh_link >= sections_.size()) throw Error("its code has symbols with no names");
    const Section& strings = sections_[section.sh_link];
    const std::string_view names = range(strings.sh_offset, strings.sh_size);
    for (const auto& record : records<typename Elf::Symbol>(section)) {
      if (record.st_name > names.size()) throw Error("its code has symbols with no names");
      const std::string_view rest = names.substr(record.st_name);
      found.push_back({rest.substr(0, rest.find('\0')), record});
    }
  }
  return found;
}

template class ElfFile<HostElf>;
template class ElfFile<HexagonElf>;

}  // namespace vcc::drivers
