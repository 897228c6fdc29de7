#include "drivers/native/debug_symbols.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <vcc/detail/builtins.hpp>

#include <mutex>

#include "support/descriptor.hpp"
#include "support/fork_safe_mutex.hpp"
#include "support/machine.hpp"
#include "support/text.hpp"

namespace vcc::native {

enum class JitAction : std::uint32_t { None, Register, Unregister };

struct JitDescriptor {
  std::uint32_t version;
  JitAction action;
  JitEntry* relevant;
  JitEntry* first;
};

// gdb finds these two by name. They are weak, because the program may hold another JIT that defines them too.
VCC_API __attribute__((weak)) JitDescriptor jit_descriptor asm("__jit_debug_descriptor") = {1, JitAction::None, nullptr,
                                                                                            nullptr};
VCC_API __attribute__((weak, noinline)) void tell_debugger() asm("__jit_debug_register_code");
void tell_debugger() { asm volatile("" : : : "memory"); }

namespace {

// Never destroyed, since a static destructor may unload a kernel.
ForkSafeMutex& list_mutex() {
  static auto& mutex = *new ForkSafeMutex;
  return mutex;
}

void announce(JitAction action, JitEntry& entry) {
  jit_descriptor.action = action;
  jit_descriptor.relevant = &entry;
  tell_debugger();
}

// Only an image with line tables keeps the relocations of a section that is not loaded.
std::vector<std::uint64_t> offsets_of_debug_addresses(const drivers::HostElfFile& file) {
  constexpr auto address = drivers::HostElf::machine == EM_X86_64 ? R_X86_64_64 : R_AARCH64_ABS64;
  std::vector<std::uint64_t> offsets;
  for (const Elf64_Shdr& section : file.sections()) {
    if (section.sh_type != SHT_RELA || section.sh_info == 0 || section.sh_info >= file.sections().size()) continue;
    const Elf64_Shdr& target = file.sections()[section.sh_info];
    if ((target.sh_flags & SHF_ALLOC) != 0) continue;
    for (const Elf64_Rela& relocation : file.records<Elf64_Rela>(section))
      if (ELF64_R_TYPE(relocation.r_info) == address) offsets.push_back(target.sh_offset + relocation.r_offset);
  }
  return offsets;
}

// gdb wants a file whose sections, symbols and line tables already have their run-time addresses.
std::string rebase(const drivers::HostElfFile& file, std::uint64_t base) {
  std::string copy(file.bytes());
  const auto replace = [&](std::uint64_t offset, const auto& record) {
    std::memcpy(copy.data() + offset, &record, sizeof record);
    return offset + sizeof record;
  };
  for (const std::uint64_t offset : offsets_of_debug_addresses(file)) {
    std::uint64_t address = 0;
    std::memcpy(&address, file.range(offset, sizeof address).data(), sizeof address);
    replace(offset, address + base);
  }
  std::uint64_t section_offset = file.header().e_shoff;
  for (Elf64_Shdr section : file.sections()) {
    if ((section.sh_flags & SHF_ALLOC) != 0) section.sh_addr += base;
    section_offset = replace(section_offset, section);
    if (section.sh_type != SHT_SYMTAB && section.sh_type != SHT_DYNSYM) continue;
    std::uint64_t symbol_offset = section.sh_offset;
    for (Elf64_Sym symbol : file.records<Elf64_Sym>(section)) {
      if (symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE) symbol.st_value += base;
      symbol_offset = replace(symbol_offset, symbol);
    }
  }
  Elf64_Ehdr header = file.header();
  header.e_phnum = 0;
  header.e_phoff = 0;
  replace(0, header);
  return copy;
}

// perf reads its files after the process has gone, so they cannot be cleaned up. They are written only on request, or
// for a child of perf, which sets PERF_BUILDID_DIR.
bool is_watched_by_perf() {
  return environment("VCC_PERF_MAP").value_or(environment("PERF_BUILDID_DIR") ? "1" : "0") == "1";
}

// perf annotates only code that is mapped from a file, so the same bytes are mapped from one.
void map_from_file(const drivers::HostElfFile& file, char* base) {
  // It would take any name that begins with "/tmp/perf-" for a map.
  std::string path = cat("/tmp/vcc-perf-", getpid(), "-XXXXXX.so");
  const Descriptor copy(mkostemps(path.data(), 3, O_CLOEXEC));
  bool is_mapped = copy.get() >= 0 && copy.write_all(file.bytes());
  const auto page = static_cast<std::uint64_t>(getpagesize());
  for (const Elf64_Phdr& segment : file.segments()) {
    if (!is_mapped || segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    const std::uint64_t slack = segment.p_vaddr % page;
    is_mapped = segment.p_align >= page &&
                mmap(base + segment.p_vaddr - slack, segment.p_memsz + slack, PROT_READ | PROT_EXEC,
                     MAP_PRIVATE | MAP_FIXED, copy.get(), static_cast<off_t>(segment.p_offset - slack)) != MAP_FAILED;
  }
  if (!is_mapped) warn(cat("cannot map a kernel from ", path, ", so perf will not show its source"));
}

void append_to_perf_map(const drivers::HostElfFile& file, std::uint64_t base) {
  std::string lines;
  for (const auto& [name, symbol] : file.symbols(SHT_SYMTAB))
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size != 0)
      lines += cat(std::hex, base + symbol.st_value, ' ', symbol.st_size, ' ', name, '\n');
  const std::string path = cat("/tmp/perf-", getpid(), ".map");
  const int map = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);
  if (map < 0 || write(map, lines.data(), lines.size()) < 0) warn(cat("cannot write ", path));
  if (map >= 0) close(map);
}

}  // namespace

DebugSymbols::DebugSymbols(const drivers::HostElfFile& file, char* base)
    : rebased_(rebase(file, reinterpret_cast<std::uint64_t>(base))) {
  if (is_watched_by_perf()) {
    append_to_perf_map(file, reinterpret_cast<std::uint64_t>(base));
    if (!offsets_of_debug_addresses(file).empty()) map_from_file(file, base);
  }
  const std::lock_guard lock(list_mutex());
  entry_ = {jit_descriptor.first, nullptr, rebased_.data(), rebased_.size()};
  if (entry_.next != nullptr) entry_.next->previous = &entry_;
  jit_descriptor.first = &entry_;
  announce(JitAction::Register, entry_);
}

DebugSymbols::~DebugSymbols() {
  const std::lock_guard lock(list_mutex());
  (entry_.previous != nullptr ? entry_.previous->next : jit_descriptor.first) = entry_.next;
  if (entry_.next != nullptr) entry_.next->previous = entry_.previous;
  announce(JitAction::Unregister, entry_);
}

}  // namespace vcc::native
