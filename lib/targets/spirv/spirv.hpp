// From GPU kernels to SPIR-V for OpenCL. LLVM's back end takes only part of LLVM's language, so the kernels are first
// reduced to numbers of ordinary sizes, plain operations on them, and loads and stores.
#pragma once

#include <string>

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace vcc::targets::spirv {

// `nvptx` is the machine that the module was written for.
std::string emit(llvm::Module& module, llvm::TargetMachine& nvptx);

// An instruction on each line, as the raw words that spirv-as takes.
std::string as_words(const std::string& binary);

}  // namespace vcc::targets::spirv
