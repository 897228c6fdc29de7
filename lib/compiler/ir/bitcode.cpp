#include "compiler/ir/bitcode.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <vcc/error.hpp>

namespace vcc::compiler {
namespace {

std::unique_ptr<llvm::Module> checked(llvm::Expected<std::unique_ptr<llvm::Module>> module) {
  if (!module) throw Error("cannot read bitcode: " + toString(module.takeError()));
  return std::move(*module);
}

}  // namespace

std::string write_bitcode(const llvm::Module& module) {
  std::string bitcode;
  llvm::raw_string_ostream out(bitcode);
  llvm::WriteBitcodeToFile(module, out);
  return bitcode;
}

std::unique_ptr<llvm::Module> read_bitcode(std::string_view bitcode, llvm::LLVMContext& context) {
  return checked(llvm::parseBitcodeFile({bitcode, "kernel"}, context));
}

std::unique_ptr<llvm::Module> read_bitcode_lazily(std::string_view bitcode, llvm::LLVMContext& context) {
  return checked(llvm::getLazyBitcodeModule({bitcode, "kernel"}, context));
}

std::string bitcode_as_text(std::string_view bitcode) {
  llvm::LLVMContext context;
  std::string text;
  llvm::raw_string_ostream out(text);
  read_bitcode(bitcode, context)->print(out, nullptr);
  return text;
}

void link_needed(llvm::Module& module, std::unique_ptr<llvm::Module> library) {
  // The default handler would end the process.
  std::string report;
  llvm::LLVMContext& context = module.getContext();
  context.setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo* info, void* text) {
        llvm::raw_string_ostream out(*static_cast<std::string*>(text));
        llvm::DiagnosticPrinterRawOStream printer(out);
        info->print(printer);
      },
      &report);
  const bool failed = llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded);
  context.setDiagnosticHandlerCallBack(nullptr);
  if (failed) throw Error("cannot link: " + report);
}

}  // namespace vcc::compiler
