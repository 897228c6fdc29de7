// Shows loaded code by name in gdb and perf. No file backs that code, so each has to be told.
#pragma once

#include <cstdint>
#include <string>

#include "drivers/elf_file.hpp"

namespace vcc::native {

// An entry of the list that gdb's manual lays down under "JIT Compilation Interface".
struct JitEntry {
  JitEntry* next = nullptr;
  JitEntry* previous = nullptr;
  const char* file = nullptr;
  std::uint64_t size = 0;
};

class DebugSymbols {
 public:
  DebugSymbols(const drivers::HostElfFile& file, char* base);
  DebugSymbols(const DebugSymbols&) = delete;
  DebugSymbols& operator=(const DebugSymbols&) = delete;
  ~DebugSymbols();

 private:
  std::string rebased_;
  JitEntry entry_;
};

}  // namespace vcc::native
