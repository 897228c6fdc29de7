// From finished IR to the shared object that an image holds.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace vcc::compiler {

std::unique_ptr<llvm::TargetMachine> create_generator(const std::string& triple, const std::string& cpu,
                                                      const std::string& features);

std::string emit_object(llvm::Module& module, llvm::TargetMachine& machine);
std::string emit_assembly(llvm::Module& module, llvm::TargetMachine& machine);

// Throws with what the linker says.
std::string link_shared_object(const std::vector<std::string_view>& objects, const std::vector<const char*>& options);

}  // namespace vcc::compiler
