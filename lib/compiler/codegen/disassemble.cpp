#include "compiler/codegen/disassemble.hpp"

#include <llvm-c/Disassembler.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Target/TargetMachine.h>
#include <vcc/error.hpp>

#include <array>
#include <iomanip>

#include "support/text.hpp"

namespace vcc::compiler {

using namespace llvm;

namespace {

template <class T>
T checked(Expected<T> value) {
  if (!value) throw Error("cannot read the code: " + toString(value.takeError()));
  return std::move(*value);
}

std::string list_instructions(LLVMDisasmContextRef disassembler, std::string bytes, std::uint64_t address) {
  std::string text;
  std::array<char, 1024> line{};
  for (std::size_t offset = 0, size = 0; offset < bytes.size(); offset += size) {
    size = LLVMDisasmInstruction(disassembler, reinterpret_cast<std::uint8_t*>(bytes.data() + offset),
                                 bytes.size() - offset, address + offset, line.data(), line.size());
    if (size == 0) break;
    text += cat(std::hex, std::setw(8), address + offset, ':', line.data(), '\n');
  }
  return text;
}

}  // namespace

std::string disassemble_object(const std::string& code, const TargetMachine& machine) {
  const std::unique_ptr<void, void (*)(LLVMDisasmContextRef)> disassembler(
      LLVMCreateDisasmCPUFeatures(
          machine.getTargetTriple().str().c_str(), machine.getTargetCPU().str().c_str(),
          machine.getTargetFeatureString().str().c_str(), nullptr, 0, nullptr,
          [](void*, std::uint64_t, std::uint64_t* kind, std::uint64_t, const char**) -> const char* {
            *kind = LLVMDisassembler_ReferenceType_InOut_None;
            return nullptr;
          }),
      LLVMDisasmDispose);
  const auto file = checked(object::ObjectFile::createELFObjectFile({code, "kernel"}));
  std::string text;
  for (const object::ELFSymbolRef symbol : file->symbols()) {
    if (symbol.getELFType() != ELF::STT_FUNC || symbol.getSize() == 0) continue;
    const object::SectionRef section = *checked(symbol.getSection());
    const std::uint64_t address = checked(symbol.getAddress());
    const StringRef bytes = checked(section.getContents()).substr(address - section.getAddress(), symbol.getSize());
    text +=
        cat(checked(symbol.getName()).str(), ":\n", list_instructions(disassembler.get(), bytes.str(), address), '\n');
  }
  return text;
}

}  // namespace vcc::compiler
