// Modules cross processes, and enter artifacts, as bitcode.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace vcc::compiler {

std::string write_bitcode(const llvm::Module& module);

// Both throw vcc::Error on malformed bitcode. A lazy module reads bodies from `bitcode` as they are needed.
std::unique_ptr<llvm::Module> read_bitcode(std::string_view bitcode, llvm::LLVMContext& context);
std::unique_ptr<llvm::Module> read_bitcode_lazily(std::string_view bitcode, llvm::LLVMContext& context);

std::string bitcode_as_text(std::string_view bitcode);

// Adds to `module` the definitions that it declares and `library` has, with what those need.
void link_needed(llvm::Module& module, std::unique_ptr<llvm::Module> library);

}  // namespace vcc::compiler
