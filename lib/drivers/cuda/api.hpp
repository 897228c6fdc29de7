// The part of CUDA's driver API that vcc uses, declared here so that building needs no toolkit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "drivers/gpu/library.hpp"

namespace vcc::cuda {

using Result = int;
using Handle = void*;
using Address = std::uint64_t;

// The values are those of cuda.h.
inline constexpr Result out_of_memory = 2;
enum Attribute { Processors = 16, Major = 75, Minor = 76 };
enum PointerAttribute { Ordinal = 9, RangeStart = 11, RangeSize = 12 };
enum JitOption { ErrorLog = 5, ErrorLogSize = 6 };
inline constexpr int most_threads_of_function = 0;
inline constexpr int input_is_ptx = 1;
inline constexpr unsigned stream_does_not_block = 1;
inline constexpr unsigned event_is_not_timed = 2;

// clang-format off
#define VCC_CUDA_FUNCTIONS(X)                                                                                         \
  X(init, cuInit, unsigned)                                                                                           \
  X(version, cuDriverGetVersion, int*)                                                                                \
  X(error_name, cuGetErrorName, Result, const char**)                                                                 \
  X(error_text, cuGetErrorString, Result, const char**)                                                               \
  X(device_count, cuDeviceGetCount, int*)                                                                             \
  X(device, cuDeviceGet, int*, int)                                                                                   \
  X(device_name, cuDeviceGetName, char*, int, int)                                                                    \
  X(device_memory, cuDeviceTotalMem_v2, std::size_t*, int)                                                            \
  X(device_attribute, cuDeviceGetAttribute, int*, Attribute, int)                                                     \
  X(retain_context, cuDevicePrimaryCtxRetain, Handle*, int)                                                           \
  X(push_context, cuCtxPushCurrent_v2, Handle)                                                                        \
  X(pop_context, cuCtxPopCurrent_v2, Handle*)                                                                         \
  X(create_stream, cuStreamCreate, Handle*, unsigned)                                                                 \
  X(destroy_stream, cuStreamDestroy_v2, Handle)                                                                       \
  X(wait_for_stream, cuStreamSynchronize, Handle)                                                                     \
  X(create_event, cuEventCreate, Handle*, unsigned)                                                                   \
  X(destroy_event, cuEventDestroy_v2, Handle)                                                                         \
  X(record_event, cuEventRecord, Handle, Handle)                                                                      \
  X(wait_for_event, cuEventSynchronize, Handle)                                                                       \
  X(follow_event, cuStreamWaitEvent, Handle, Handle, unsigned)                                                        \
  X(pointer_attribute, cuPointerGetAttribute, void*, PointerAttribute, Address)                                       \
  X(allocate, cuMemAlloc_v2, Address*, std::size_t)                                                                   \
  X(free, cuMemFree_v2, Address)                                                                                      \
  X(allocate_pinned, cuMemHostAlloc, Handle*, std::size_t, unsigned)                                                  \
  X(free_pinned, cuMemFreeHost, Handle)                                                                               \
  X(upload, cuMemcpyHtoDAsync_v2, Address, const void*, std::size_t, Handle)                                          \
  X(download, cuMemcpyDtoHAsync_v2, void*, Address, std::size_t, Handle)                                              \
  X(copy, cuMemcpyDtoDAsync_v2, Address, Address, std::size_t, Handle)                                                \
  X(create_link, cuLinkCreate_v2, unsigned, JitOption*, void**, Handle*)                                              \
  X(add_to_link, cuLinkAddData_v2, Handle, int, void*, std::size_t, const char*, unsigned, JitOption*, void**)        \
  X(complete_link, cuLinkComplete, Handle, void**, std::size_t*)                                                      \
  X(destroy_link, cuLinkDestroy, Handle)                                                                              \
  X(load_module, cuModuleLoadData, Handle*, const void*)                                                              \
  X(unload_module, cuModuleUnload, Handle)                                                                            \
  X(find_function, cuModuleGetFunction, Handle*, Handle, const char*)                                                 \
  X(function_attribute, cuFuncGetAttribute, int*, int, Handle)                                                        \
  X(launch, cuLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle,     \
    void**, void**)
// clang-format on

template <class... Parameters>
struct Function {
  Result (*call)(Parameters...);
  const char* name;
};

// It has been initialised.
struct Api {
  Api();

  // "cuMemAlloc failed with CUDA_ERROR_OUT_OF_MEMORY: out of memory"
  std::string explain(const char* function, Result result) const;

  template <class... Parameters>
  void call(const Function<Parameters...>& function, std::type_identity_t<Parameters>... arguments) const {
    if (const Result result = function.call(arguments...); result != 0) throw Error(explain(function.name, result));
  }

#define VCC_MEMBER(member, symbol, ...) Function<__VA_ARGS__> member{nullptr, #symbol};
  VCC_CUDA_FUNCTIONS(VCC_MEMBER)
#undef VCC_MEMBER
};

// Throws vcc::Error with why there is no CUDA.
inline const Api& api() { return gpu::started<Api>("CUDA"); }

}  // namespace vcc::cuda
