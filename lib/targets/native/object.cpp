#include "targets/native/object.hpp"

#include <lld/Common/Driver.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>
#include <stdexcept>

#include "edf/control_abi.hpp"
#include "support/files.hpp"

LLD_HAS_DRIVER(elf)

namespace vcc::targets::native {

using namespace llvm;

namespace {

void check_imports(StringRef object) {
  const auto file = cantFail(object::ObjectFile::createObjectFile({object, "kernel"}));
  for (const object::SymbolRef& symbol : file->symbols()) {
    const StringRef name = cantFail(symbol.getName());
    if ((cantFail(symbol.getFlags()) & object::SymbolRef::SF_Undefined) != 0 && !name.empty() &&
        name != "_GLOBAL_OFFSET_TABLE_" && !edf::is_importable(name))
      throw std::runtime_error("its code would need '" + name.str() + "', which a device does not have");
  }
}

std::string link(StringRef object) {
  const TemporaryFolder folder;
  const fs::path input = folder.path() / "kernel.o";
  const fs::path output = folder.path() / "kernel.so";
  write_file_atomically(input, object);

  // LLD keeps some of its state in globals.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::string report;
  raw_string_ostream out(report);
  const lld::Result result = lld::lldMain({"ld.lld", "-shared", "-Bsymbolic", "-znorelro", "--hash-style=gnu",
                                           "--threads=1", input.c_str(), "-o", output.c_str()},
                                          out, out, {{lld::Gnu, &lld::elf::link}});
  if (result.retCode != 0) throw std::runtime_error("the linker failed: " + report);
  return read_file(output).value();
}

}  // namespace

std::string emit_shared_object(Module& module, TargetMachine& machine) {
  SmallString<0> object;
  raw_svector_ostream out(object);
  legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, out, nullptr, CodeGenFileType::ObjectFile))
    throw std::logic_error("LLVM cannot write object files for this target");
  passes.run(module);
  check_imports(object);
  return link(object);
}

}  // namespace vcc::targets::native
