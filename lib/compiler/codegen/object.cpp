#include "compiler/codegen/object.hpp"

#include <lld/Common/Driver.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <vcc/error.hpp>

#include <mutex>
#include <stdexcept>

#include "support/files.hpp"

LLD_HAS_DRIVER(elf)

namespace vcc::compiler {

using namespace llvm;

namespace {

std::string emit(Module& module, TargetMachine& machine, CodeGenFileType type) {
  SmallString<0> object;
  raw_svector_ostream out(object);
  legacy::PassManager generator;
  if (machine.addPassesToEmitFile(generator, out, nullptr, type))
    throw std::logic_error("LLVM cannot write such a file for this target");
  generator.run(module);
  return object.str().str();
}

}  // namespace

std::unique_ptr<llvm::TargetMachine> create_generator(const std::string& triple, const std::string& cpu,
                                                      const std::string& features) {
  [[maybe_unused]] static const bool initialised = [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllDisassemblers();
    return true;
  }();
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(llvm::Triple(triple), problem);
  if (target == nullptr) throw Error(problem);
  // Only operations that carry the `contract` flag may fuse. The math library's exact steps do not.
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Standard;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(llvm::Triple(triple), cpu, features, options, llvm::Reloc::PIC_));
}

std::string emit_object(Module& module, TargetMachine& machine) {
  return emit(module, machine, CodeGenFileType::ObjectFile);
}

std::string emit_assembly(Module& module, TargetMachine& machine) {
  return emit(module, machine, CodeGenFileType::AssemblyFile);
}

std::string link_shared_object(const std::vector<std::string_view>& objects, const std::vector<const char*>& options) {
  const TemporaryFolder folder;
  const fs::path output = folder.path() / "kernel.so";
  std::vector<const char*> words{"ld.lld",           "-shared",     "-Bsymbolic", "-znorelro",
                                 "--hash-style=gnu", "--threads=1", "-o",         output.c_str()};
  append_range(words, options);
  std::vector<fs::path> inputs(objects.size());
  for (const auto& [position, object] : enumerate(objects)) {
    inputs[position] = folder.path() / (std::to_string(position) + ".o");
    write_file_atomically(inputs[position], object);
    words.push_back(inputs[position].c_str());
  }

  // LLD keeps some of its state in globals.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::string report;
  raw_string_ostream out(report);
  if (lld::lldMain(words, out, out, {{lld::Gnu, &lld::elf::link}}).retCode != 0)
    throw std::runtime_error("the linker failed: " + report);
  return read_file(output).value();
}

}  // namespace vcc::compiler
