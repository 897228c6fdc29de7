#include "drivers/cuda/api.hpp"

namespace vcc::cuda {

Api::Api() {
  const gpu::Library library("libcuda.so.1", "it comes with NVIDIA's driver");
#define VCC_BIND(member, ...) library.bind((member).call, (member).name);
  VCC_CUDA_FUNCTIONS(VCC_BIND)
#undef VCC_BIND
  call(init, 0);
}

std::string Api::explain(const char* function, Result result) const {
  const std::string_view name = function;
  const char* code = nullptr;
  const char* text = nullptr;
  const bool is_known = error_name.call(result, &code) == 0 && error_text.call(result, &text) == 0;
  return cat(name.substr(0, name.find('_')), " failed with ", is_known ? cat(code, ": ", text) : cat("error ", result));
}

}  // namespace vcc::cuda
