// Hand-written CUDA and cuBLAS as contenders.
#pragma once

#include <string>
#include <vector>

#include "contenders.hpp"
#include "cuda_module.hpp"

namespace bench::gpu {

// The module stays loaded, since the CUDA runtime in it cleans up when the process ends.
class CudaPeer {
 public:
  CudaPeer(const std::string& path, int device);

  // Each takes its own copy of the problem's arrays as they are now. The hand-written ones come first.
  std::vector<Contender> contenders(const Problem& problem) const;

  std::string versions() const;

 private:
  const CudaModule* module_;
};

}  // namespace bench::gpu
