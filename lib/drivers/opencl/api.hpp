// The part of OpenCL 2.1 that vcc uses, declared here so that building needs no headers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "drivers/gpu/library.hpp"

namespace vcc::opencl {

using Result = std::int32_t;
using Handle = void*;
using Bits = std::uint64_t;
using Size = std::size_t;

// The values are those of CL/cl.h.
enum Query : std::uint32_t {
  DeviceType = 0x1000,
  VendorNumber = 0x1001,
  ComputeUnits = 0x1002,
  AddressBits = 0x100d,
  FloatArithmetic = 0x101b,
  MemoryBytes = 0x101f,
  DeviceName = 0x102b,
  DriverVersion = 0x102d,
  SharedMemory = 0x1053,
  Languages = 0x105b,
  BuildLog = 0x1183,
  MostThreads = 0x11b0,
  ReachableMemory = 0x11b6
};
inline constexpr Bits cpu_device = 1 << 1;
inline constexpr Bits gpu_device = 1 << 2;
inline constexpr Bits any_device = 0xffffffff;
inline constexpr Bits coarse_grained = 1 << 0;
inline constexpr Bits rounds_correctly = 1 << 7;
inline constexpr Bits readable_and_writable = 1 << 0;

// Those of cl_ext_intel.h.
inline constexpr unsigned intel = 0x8086;
inline constexpr Bits of_any_size = 1 << 23;

// clang-format off
#define VCC_OPENCL_FUNCTIONS(X)                                                                                       \
  X(Result, platforms, clGetPlatformIDs, unsigned, Handle*, unsigned*)                                                \
  X(Result, devices, clGetDeviceIDs, Handle, Bits, unsigned, Handle*, unsigned*)                                      \
  X(Result, device_info, clGetDeviceInfo, Handle, Query, Size, void*, Size*)                                          \
  X(Handle, create_context, clCreateContext, const void*, unsigned, const Handle*, void*, void*, Result*)             \
  X(Handle, create_queue, clCreateCommandQueueWithProperties, Handle, Handle, const void*, Result*)                   \
  X(Result, release_queue, clReleaseCommandQueue, Handle)                                                             \
  X(Result, flush, clFlush, Handle)                                                                                   \
  X(Result, finish, clFinish, Handle)                                                                                 \
  X(void*, allocate, clSVMAlloc, Handle, Bits, Size, unsigned)                                                        \
  X(void, free, clSVMFree, Handle, void*)                                                                             \
  X(Result, copy, clEnqueueSVMMemcpy, Handle, unsigned, void*, const void*, Size, unsigned, const Handle*, Handle*)   \
  X(Handle, create_program, clCreateProgramWithIL, Handle, const void*, Size, Result*)                                \
  X(Result, build, clBuildProgram, Handle, unsigned, const Handle*, const char*, void*, void*)                        \
  X(Result, build_info, clGetProgramBuildInfo, Handle, Handle, Query, Size, void*, Size*)                             \
  X(Result, release_program, clReleaseProgram, Handle)                                                                \
  X(Handle, create_kernel, clCreateKernel, Handle, const char*, Result*)                                              \
  X(Result, release_kernel, clReleaseKernel, Handle)                                                                  \
  X(Result, kernel_info, clGetKernelWorkGroupInfo, Handle, Handle, Query, Size, void*, Size*)                         \
  X(Result, set_argument, clSetKernelArg, Handle, unsigned, Size, const void*)                                        \
  X(Result, set_info, clSetKernelExecInfo, Handle, Query, Size, const void*)                                          \
  X(Result, launch, clEnqueueNDRangeKernel, Handle, Handle, unsigned, const Size*, const Size*, const Size*,          \
    unsigned, const Handle*, Handle*)
// clang-format on

void check(const char* function, Result result);

template <class Returned, class... Parameters>
struct Function {
  Returned (*call)(Parameters...);
  const char* name;

  // For one that returns its status. Throws vcc::Error.
  void operator()(Parameters... arguments) const { check(name, call(arguments...)); }

  // For one that returns a handle, and gives its status through a last parameter.
  template <class... Arguments>
  Handle make(Arguments... arguments) const {
    Result result = 0;
    Handle handle = call(arguments..., &result);
    check(name, result);
    return handle;
  }

  // For a query whose answer is a text.
  template <class... Arguments>
  std::string text(Arguments... arguments) const {
    Size size = 0;
    (*this)(arguments..., 0, nullptr, &size);
    std::vector<char> letters(size + 1);
    (*this)(arguments..., size, letters.data(), nullptr);
    return letters.data();
  }
};

struct Api {
  Api();

#define VCC_MEMBER(Returned, member, symbol, ...) Function<Returned, __VA_ARGS__> member{nullptr, #symbol};
  VCC_OPENCL_FUNCTIONS(VCC_MEMBER)
#undef VCC_MEMBER
};

}  // namespace vcc::opencl
