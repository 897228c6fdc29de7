#include "cuda_peer.hpp"

#include <dlfcn.h>

#include <memory>
#include <span>

#include "support/text.hpp"

namespace bench::gpu {
namespace {

// A problem's arguments, with the arrays in the GPU's memory.
class Uploaded {
 public:
  Uploaded(const CudaModule& module, const Problem& problem) : module_(module), problem_(problem) {
    for (const Operand& operand : problem.row().call.operands) {
      const std::size_t position = arguments_.size();
      void* memory = problem.arguments()[position];
      if (operand.is_array) {
        memory = arrays_.emplace_back(module.allocate(problem.bytes(position)), module.release).get();
        module.copy(memory, problem.arguments()[position], problem.bytes(position));
      }
      arguments_.push_back(memory);
    }
  }

  void run(const PeerKernel& kernel) const { kernel.run(&problem_.sizes(), arguments_.data()); }

  void fetch_outputs() const {
    for (std::size_t position = 0; position < arguments_.size(); ++position) {
      const Operand& operand = problem_.row().call.operands[position];
      if (operand.is_array && operand.is_output)
        module_.copy(problem_.arguments()[position], arguments_[position], problem_.bytes(position));
    }
  }

 private:
  const CudaModule& module_;
  const Problem& problem_;
  std::vector<std::unique_ptr<void, void (*)(void*)>> arrays_;
  std::vector<void*> arguments_;
};

const CudaModule* load(const std::string& path, int device) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library == nullptr ? nullptr : dlsym(library, "open_cuda_module");
  if (entry == nullptr) throw vcc::Error(dlerror());
  return reinterpret_cast<decltype(&open_cuda_module)>(entry)(device);
}

}  // namespace

CudaPeer::CudaPeer(const std::string& path, int device) : module_(load(path, device)) {}

std::vector<Contender> CudaPeer::contenders(const Problem& problem) const {
  std::vector<Contender> found;
  for (const auto& [kind, peer] :
       {std::pair{Kind::HandWritten, module_->hand_written}, {Kind::Cublas, module_->cublas}}) {
    for (const PeerKernel& kernel : std::span(peer.kernels, peer.count)) {
      if (kernel.kernel != problem.row().kernel()) continue;
      const auto uploaded = std::make_shared<Uploaded>(*module_, problem);
      found.push_back({kind, kernel.form, [uploaded, kernel] { uploaded->run(kernel); },
                       [uploaded] { uploaded->fetch_outputs(); }});
    }
  }
  return found;
}

std::string CudaPeer::versions() const {
  return vcc::cat(module_->hand_written.version, ", ", module_->cublas.version);
}

}  // namespace bench::gpu
