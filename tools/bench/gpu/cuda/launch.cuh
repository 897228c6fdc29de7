// The host's side of a launch.
#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

namespace peer {

inline cudaStream_t stream;
inline int multiprocessors;

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

inline void wait() { check(cudaStreamSynchronize(stream)); }

// How many pieces of `piece` cover `whole`.
inline int pieces(int whole, int piece) { return (whole + piece - 1) / piece; }

template <class... Parameters, class... Arguments>
void launch_and_wait(void (*kernel)(Parameters...), dim3 grid, dim3 block, Arguments... arguments) {
  kernel<<<grid, block, 0, stream>>>(arguments...);
  check(cudaGetLastError());
  wait();
}

}  // namespace peer
