#include "drivers/native/loaded_image.hpp"

#include <sys/mman.h>
#include <unistd.h>
#include <vcc/error.hpp>

#include <algorithm>
#include <cerrno>
#include <string>
#include <system_error>

#include "drivers/native/imports.hpp"
#include "edf/control_abi.hpp"
#include "support/descriptor.hpp"
#include "support/loop_clock.hpp"
#include "support/text.hpp"

namespace vcc::native {
namespace {

constexpr std::uint64_t largest_image = std::uint64_t{1} << 30;

#if defined(__x86_64__)
enum Relocation {
  Relative = R_X86_64_RELATIVE,
  Word = R_X86_64_64,
  Data = R_X86_64_GLOB_DAT,
  Call = R_X86_64_JUMP_SLOT
};
#else
enum Relocation {
  Relative = R_AARCH64_RELATIVE,
  Word = R_AARCH64_ABS64,
  Data = R_AARCH64_GLOB_DAT,
  Call = R_AARCH64_JUMP_SLOT
};
#endif

Error mapping_failure() { return Error(cat("its code cannot be mapped: ", std::generic_category().message(errno))); }

// A hardened host lets no memory become executable (PR_SET_MDWE), but lets a file be mapped so. That is the second
// choice, since perf looks for a kernel's symbols only where memory has no file.
void make_executable(char* begin, std::size_t size) {
  if (mprotect(begin, size, PROT_READ | PROT_EXEC) == 0) return;
  const Descriptor file(memfd_create("vcc-kernel", MFD_CLOEXEC));
  if (file.get() < 0 || !file.write_all({begin, size}) ||
      mmap(begin, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file.get(), 0) == MAP_FAILED)
    throw mapping_failure();
}

}  // namespace

void LoadedImage::Unmap::operator()(char* memory) const { munmap(memory, size); }

LoadedImage::LoadedImage(const drivers::HostElfFile& file) : memory_(nullptr, Unmap{0}) {
  std::vector<Elf64_Phdr> segments = file.segments();
  std::erase_if(segments, [](const Elf64_Phdr& segment) { return segment.p_type != PT_LOAD; });
  std::uint64_t size = 0;
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_vaddr > largest_image || segment.p_memsz > largest_image) throw Error("its code is too large");
    size = std::max(size, segment.p_vaddr + segment.p_memsz);
  }

  void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw mapping_failure();
  memory_ = {static_cast<char*>(mapped), Unmap{size}};
  for (const Elf64_Phdr& segment : segments)
    std::ranges::copy(file.range(segment.p_offset, segment.p_filesz), at(segment.p_vaddr, segment.p_filesz));
  relocate(file);

  // A kernel has no mutable globals, so nothing stays writable.
  if (mprotect(base(), size, PROT_READ) != 0) throw mapping_failure();
  const auto page = static_cast<std::uint64_t>(getpagesize());
  for (const Elf64_Phdr& segment : segments) {
    if ((segment.p_flags & PF_X) == 0) continue;
    char* begin = base() + segment.p_vaddr / page * page;
    // Other segments may share its first page and its last.
    char* end = base() + (segment.p_vaddr + segment.p_memsz + page - 1) / page * page;
    make_executable(begin, static_cast<std::size_t>(end - begin));
    __builtin___clear_cache(begin, end);
  }
}

char* LoadedImage::at(std::uint64_t offset, std::uint64_t size) const {
  const std::size_t mapped = memory_.get_deleter().size;
  if (offset > mapped || size > mapped - offset) throw Error("its code points outside itself");
  return base() + offset;
}

void LoadedImage::relocate(const drivers::HostElfFile& file) const {
  const std::vector<drivers::HostElfFile::Symbol> symbols = file.symbols(SHT_DYNSYM);
  const edf::LoopHook hook = LoopClock::enter;
  for (const auto& [name, symbol] : symbols)
    if (name == edf::loop_hook_symbol)
      std::memcpy(at(symbol.st_value, sizeof hook), static_cast<const void*>(&hook), sizeof hook);
  for (const Elf64_Shdr& section : file.sections()) {
    if (section.sh_type != SHT_RELA || (section.sh_flags & SHF_ALLOC) == 0) continue;
    for (const Elf64_Rela& relocation : file.records<Elf64_Rela>(section)) {
      const auto kind = ELF64_R_TYPE(relocation.r_info);
      char* target = base();
      if (kind == Word || kind == Data || kind == Call) {
        if (ELF64_R_SYM(relocation.r_info) >= symbols.size()) throw Error("its code names a symbol that it lacks");
        const auto& [name, symbol] = symbols[ELF64_R_SYM(relocation.r_info)];
        target = symbol.st_shndx == SHN_UNDEF ? address_of_import(name) : at(symbol.st_value, 0);
      } else if (kind != Relative) {
        throw Error(cat("its code has a relocation of the unknown type ", kind));
      }
      const std::uint64_t value =
          reinterpret_cast<std::uint64_t>(target) + static_cast<std::uint64_t>(relocation.r_addend);
      std::memcpy(at(relocation.r_offset, sizeof value), &value, sizeof value);
    }
  }
}

void* LoadedImage::find(const drivers::HostElfFile& file, std::string_view name) const {
  for (const auto& [exported, symbol] : file.symbols(SHT_DYNSYM))
    if (exported == name && symbol.st_shndx != SHN_UNDEF) return at(symbol.st_value, symbol.st_size);
  throw Error(cat("its code lacks the function '", name, "'"));
}

}  // namespace vcc::native
