// Bounds-checked reading of an ELF file in memory.
#pragma once

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace vcc::native {

class ElfFile {
 public:
  struct Symbol {
    std::string_view name;
    Elf64_Sym record;
  };

  // Throws vcc::Error unless `bytes` are a shared object for this processor. They must outlive this.
  explicit ElfFile(std::string_view bytes);

  std::string_view bytes() const { return bytes_; }
  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<Elf64_Shdr>& sections() const { return sections_; }
  std::vector<Elf64_Phdr> segments() const { return table<Elf64_Phdr>(header_.e_phoff, header_.e_phnum); }

  // From the table of this type: SHT_SYMTAB or SHT_DYNSYM.
  std::vector<Symbol> symbols(std::uint32_t table_type) const;

  std::string_view range(std::uint64_t offset, std::uint64_t size) const;

  template <class Record>
  std::vector<Record> records(const Elf64_Shdr& section) const {
    return table<Record>(section.sh_offset, section.sh_size / sizeof(Record));
  }

 private:
  template <class Record>
  std::vector<Record> table(std::uint64_t offset, std::uint64_t count) const {
    const std::string_view source = range(offset, count * sizeof(Record));
    std::vector<Record> records(count);
    if (count != 0) std::memcpy(records.data(), source.data(), source.size());
    return records;
  }

  std::string_view bytes_;
  Elf64_Ehdr header_;
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace vcc::native
