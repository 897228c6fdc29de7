// The interface of the module that nvcc builds. Its functions throw std::runtime_error.
#pragma once

#include <cstddef>

#include "../peers/peer.hpp"

// A kernel's arrays are in the GPU's memory, and its scalars and result in the host's. It returns when it has finished.
struct CudaModule {
  Peer hand_written;
  Peer cublas;  // has no kernels on a machine without the library
  void* (*allocate)(std::size_t bytes);
  void (*release)(void* memory);
  void (*copy)(void* to, const void* from, std::size_t bytes);  // in any direction
};

extern "C" [[gnu::visibility("default")]] const CudaModule* open_cuda_module(int device);
