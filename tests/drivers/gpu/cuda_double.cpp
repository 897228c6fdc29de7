// Copies on a stream happen as late as CUDA allows, so a buffer that is reused too early shows as wrong data.
#include "cuda_double.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <mutex>

namespace vcc::test {
namespace {

using Address = std::uint64_t;
using Handle = void*;

constexpr int out_of_memory = 2;
constexpr int illegal_address = 700;
constexpr std::string_view machine_code = "machine code of ";

struct State {
  std::mutex mutex;
  bool is_initialised = false;
  int sticky_error = 0;
  std::map<Address, std::size_t> allocations;
  std::map<Handle, std::string> texts;  // of links and modules
  std::map<Handle, char*> logs;
  std::deque<std::function<void()>> queued;
  std::size_t finished = 0;
  std::map<Handle, std::size_t> events;
};

State& state() {
  static auto& all = *new State;
  return all;
}

thread_local std::size_t pushed = 0;

void require(bool holds, const char* rule) {
  if (!holds) cuda_double().broken_rules.push_back(cuda_double().calls.back() + ": " + rule);
}

enum class Needs { Nothing, Init, Context };

int enter(const char* function, Needs needs, const std::function<void()>& work) {
  const std::lock_guard lock(state().mutex);
  CudaDouble& self = cuda_double();
  self.calls.emplace_back(function);
  require(needs == Needs::Nothing || state().is_initialised, "cuInit comes first");
  require(needs != Needs::Context || pushed != 0, "a context must be current");
  if (needs == Needs::Context && state().sticky_error != 0) return state().sticky_error;
  if (self.calls.size() == self.failing_call || self.failing_function == function) {
    if (self.error == illegal_address) state().sticky_error = self.error;
    return self.error;
  }
  work();
  return 0;
}

Handle make(const char* kind, std::size_t bytes = 1) {
  Handle handle = std::aligned_alloc(256, (bytes + 255) / 256 * 256);
  cuda_double().live[handle] = kind;
  return std::memset(handle, 0, bytes);
}

void require_live(Handle handle, const char* kind) {
  const auto found = cuda_double().live.find(handle);
  require(found != cuda_double().live.end() && found->second == kind, "the handle must be live, and of its kind");
}

void finish_up_to(std::size_t count) {
  for (; state().finished < count; ++state().finished, state().queued.pop_front()) state().queued.front()();
}

std::size_t issued() { return state().finished + state().queued.size(); }

// Its memory is not used again, so that a later use of the handle is seen.
int give_back(const char* function, Handle handle, const char* kind) {
  return enter(function, Needs::Context, [&] {
    require_live(handle, kind);
    cuda_double().live.erase(handle);
  });
}

Handle on_device(Address address, std::size_t bytes) {
  const auto after = state().allocations.upper_bound(address);
  require(after != state().allocations.begin() && address + bytes <= std::prev(after)->first + std::prev(after)->second,
          "a copy must lie within one allocation");
  return reinterpret_cast<Handle>(address);
}

void queue_copy(Handle to, const void* from, std::size_t bytes, Handle stream, const void* host_side) {
  require_live(stream, "stream");
  state().queued.emplace_back([=] { std::memcpy(to, from, bytes); });
  // A copy with memory that is not pinned is done with it on return.
  if (host_side != nullptr && !cuda_double().live.contains(const_cast<void*>(host_side))) finish_up_to(issued());
}

}  // namespace

CudaDouble& cuda_double() {
  static auto& self = *new CudaDouble;
  return self;
}

std::size_t contexts_pushed() { return pushed; }

// NOLINTBEGIN(readability-identifier-naming): these names are CUDA's.
extern "C" {

int cuInit(unsigned) {
  return enter(__func__, Needs::Nothing, [] { state().is_initialised = true; });
}

int cuGetErrorName(int error, const char** name) {
  *name = error == illegal_address ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "CUDA_ERROR_OF_THE_DOUBLE";
  return 0;
}

int cuGetErrorString(int, const char** text) {
  *text = "as the test asked";
  return 0;
}

int cuDriverGetVersion(int* version) {
  return enter(__func__, Needs::Nothing, [&] { *version = 13000; });
}

int cuDeviceGetCount(int* count) {
  return enter(__func__, Needs::Init, [&] { *count = static_cast<int>(cuda_double().capabilities.size()); });
}

int cuDeviceGet(int* device, int ordinal) {
  return enter(__func__, Needs::Init, [&] { *device = ordinal; });
}

int cuDeviceGetName(char* name, int size, int) {
  return enter(__func__, Needs::Init,
               [&] { std::snprintf(name, static_cast<std::size_t>(size), "test double, not a GPU"); });
}

int cuDeviceTotalMem_v2(std::size_t* bytes, int) {
  return enter(__func__, Needs::Init, [&] { *bytes = std::size_t{1} << 30; });
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  return enter(__func__, Needs::Init, [&] {
    const int capability = cuda_double().capabilities.at(static_cast<std::size_t>(device));
    *value = attribute == 75 ? capability / 10 : attribute == 76 ? capability % 10 : 4;
  });
}

int cuDevicePrimaryCtxRetain(Handle* context, int) {
  return enter(__func__, Needs::Init, [&] { *context = &state(); });
}

int cuCtxPushCurrent_v2(Handle context) {
  return enter(__func__, Needs::Init, [&] {
    require(context == &state(), "the context must have been retained");
    ++pushed;
  });
}

int cuCtxPopCurrent_v2(Handle*) {
  --pushed;
  return 0;
}

int cuStreamCreate(Handle* stream, unsigned) {
  return enter(__func__, Needs::Context, [&] { *stream = make("stream"); });
}

int cuStreamDestroy_v2(Handle stream) { return give_back(__func__, stream, "stream"); }

int cuStreamSynchronize(Handle stream) {
  return enter(__func__, Needs::Context, [&] {
    require_live(stream, "stream");
    finish_up_to(issued());
  });
}

int cuEventCreate(Handle* event, unsigned) {
  return enter(__func__, Needs::Context, [&] { *event = make("event"); });
}

int cuEventDestroy_v2(Handle event) { return give_back(__func__, event, "event"); }

int cuEventRecord(Handle event, Handle) {
  return enter(__func__, Needs::Context, [&] { state().events[event] = issued(); });
}

int cuEventSynchronize(Handle event) {
  return enter(__func__, Needs::Context, [&] { finish_up_to(state().events[event]); });
}

int cuMemAlloc_v2(Address* address, std::size_t bytes) {
  bool fits = true;
  const int result = enter(__func__, Needs::Context, [&] {
    require(bytes != 0, "the size must not be 0");
    fits = bytes <= cuda_double().free_bytes;
    if (!fits) return;
    cuda_double().free_bytes -= bytes;
    *address = reinterpret_cast<Address>(make("memory", bytes));
    state().allocations[*address] = bytes;
  });
  return fits ? result : out_of_memory;
}

int cuMemFree_v2(Address address) {
  const int result = give_back(__func__, reinterpret_cast<Handle>(address), "memory");
  const std::lock_guard lock(state().mutex);
  if (result == 0) cuda_double().free_bytes += state().allocations.extract(address).mapped();
  return result;
}

int cuMemHostAlloc(Handle* memory, std::size_t bytes, unsigned) {
  return enter(__func__, Needs::Context, [&] { *memory = make("pinned", bytes); });
}

int cuMemFreeHost(Handle memory) { return give_back(__func__, memory, "pinned"); }

int cuMemcpyHtoDAsync_v2(Address to, const void* from, std::size_t bytes, Handle stream) {
  return enter(__func__, Needs::Context, [&] { queue_copy(on_device(to, bytes), from, bytes, stream, from); });
}

int cuMemcpyDtoHAsync_v2(void* to, Address from, std::size_t bytes, Handle stream) {
  return enter(__func__, Needs::Context, [&] { queue_copy(to, on_device(from, bytes), bytes, stream, to); });
}

int cuMemcpyDtoDAsync_v2(Address to, Address from, std::size_t bytes, Handle stream) {
  return enter(__func__, Needs::Context,
               [&] { queue_copy(on_device(to, bytes), on_device(from, bytes), bytes, stream, nullptr); });
}

int cuLinkCreate_v2(unsigned, int*, void** values, Handle* link) {
  return enter(__func__, Needs::Context, [&] { state().logs[*link = make("link")] = static_cast<char*>(values[0]); });
}

int cuLinkAddData_v2(Handle link, int, void* ptx, std::size_t bytes, const char*, unsigned, int*, void**) {
  const int result = enter(__func__, Needs::Context, [&] {
    require(static_cast<char*>(ptx)[bytes - 1] == '\0', "PTX must end with a NUL");
    state().texts[link] = std::string(machine_code) + static_cast<char*>(ptx);
  });
  if (result != 0) std::snprintf(state().logs[link], 100, "line 7:\nthe assembler's complaint");
  return result;
}

int cuLinkComplete(Handle link, void** code, std::size_t* bytes) {
  return enter(__func__, Needs::Context, [&] {
    *code = state().texts[link].data();
    *bytes = state().texts[link].size();
  });
}

int cuLinkDestroy(Handle link) {
  std::ranges::fill(state().texts[link], '?');
  return give_back(__func__, link, "link");
}

int cuModuleLoadData(Handle* module, const void* code) {
  return enter(__func__, Needs::Context, [&] {
    const std::string& text = state().texts[*module = make("module")] = static_cast<const char*>(code);
    require(text.starts_with(machine_code), "a module must have been assembled");
  });
}

int cuModuleUnload(Handle module) { return give_back(__func__, module, "module"); }

int cuModuleGetFunction(Handle* function, Handle module, const char* name) {
  return enter(__func__, Needs::Context, [&] {
    require(state().texts[module].find(std::string(".entry ") + name + '(') != std::string::npos,
            "the kernel must exist");
    *function = module;
  });
}

int cuFuncGetAttribute(int* value, int, Handle) {
  return enter(__func__, Needs::Context, [&] { *value = 128; });
}

int cuLaunchKernel(Handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x, unsigned y,
                   unsigned z, unsigned, Handle stream, void** parameters, void** extra) {
  return enter(__func__, Needs::Context, [&] {
    require_live(function, "module");
    require_live(stream, "stream");
    require(std::min({grid_x, grid_y, grid_z, x, y, z}) != 0, "no size may be 0");
    require(std::max(grid_y, grid_z) <= 65535 && z <= 64 && x * y * z <= 128, "the sizes must be within the limits");
    require(parameters != nullptr && extra == nullptr, "parameters are given in one way");
  });
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace vcc::test
