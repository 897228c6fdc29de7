#include "drivers/native/debug_symbols.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <vcc/detail/builtins.hpp>

#include <mutex>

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

// gdb wants a file whose sections and symbols already have their run-time addresses.
std::string rebase(const drivers::HostElfFile& file, std::uint64_t base) {
  std::string copy(file.bytes());
  const auto replace = [&](std::uint64_t offset, const auto& record) {
    std::memcpy(copy.data() + offset, &record, sizeof record);
    return offset + sizeof record;
  };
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

// perf reads /tmp/perf-PID.map after the process has gone, so the file cannot be cleaned up. It is written only on
// request, or for a child of perf, which sets PERF_BUILDID_DIR.
void append_to_perf_map(const drivers::HostElfFile& file, std::uint64_t base) {
  if (environment("VCC_PERF_MAP").value_or(environment("PERF_BUILDID_DIR") ? "1" : "0") != "1") return;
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

DebugSymbols::DebugSymbols(const drivers::HostElfFile& file, const char* base)
    : rebased_(rebase(file, reinterpret_cast<std::uint64_t>(base))) {
  append_to_perf_map(file, reinterpret_cast<std::uint64_t>(base));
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
