// Bounds-checked reading of a shared object in memory, of 32 or 64 bits. Each member throws vcc::Error if it is
// malformed.
#pragma once

#include <elf.h>

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace vcc::drivers {

struct HostElf {
  using Header = Elf64_Ehdr;
  using Section = Elf64_Shdr;
  using Segment = Elf64_Phdr;
  using Symbol = Elf64_Sym;
  static constexpr int word_size = ELFCLASS64;
#if defined(__x86_64__)
  static constexpr int machine = EM_X86_64;
#else
  static constexpr int machine = EM_AARCH64;
#endif
  static constexpr const char* name = "this processor";
};

struct HexagonElf {
  using Header = Elf32_Ehdr;
  using Section = Elf32_Shdr;
  using Segment = Elf32_Phdr;
  using Symbol = Elf32_Sym;
  static constexpr int word_size = ELFCLASS32;
  static constexpr int machine = EM_QDSP6;
  static constexpr const char* name = "Hexagon";
};

template <class Elf>
class ElfFile {
 public:
  using Header = typename Elf::Header;
  using Section = typename Elf::Section;
  using Segment = typename Elf::Segment;

  struct Symbol {
    std::string_view name;
    typename Elf::Symbol record;
  };

  // `bytes` must outlive this.
  explicit ElfFile(std::string_view bytes);

  std::string_view bytes() const { return bytes_; }
  const Header& header() const { return header_; }
  const std::vector<Section>& sections() const { return sections_; }
  std::vector<Segment> segments() const { return table<Segment>(header_.e_phoff, header_.e_phnum); }

  // From the table of this type: SHT_SYMTAB or SHT_DYNSYM.
  std::vector<Symbol> symbols(std::uint32_t table_type) const;

  std::string_view range(std::uint64_t offset, std::uint64_t size) const;

  template <class Record>
  std::vector<Record> records(const Section& section) const {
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
  Header header_;
  std::vector<Section> sections_;
};

using HostElfFile = ElfFile<HostElf>;

}  // namespace vcc::drivers
