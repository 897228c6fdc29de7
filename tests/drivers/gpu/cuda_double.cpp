// A stream does its work as late as CUDA allows, so a missing wait shows as wrong data. New memory holds junk.
#include "cuda_double.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <mutex>
#include <utility>

namespace vcc::test {
namespace {

using Address = std::uint64_t;
using Handle = void*;

constexpr int invalid_value = 1;
constexpr int out_of_memory = 2;
constexpr int illegal_address = 700;
constexpr std::string_view machine_code = "machine code of ";
constexpr std::size_t most_junk_bytes = 16 << 20;

struct Stream {
  std::deque<std::function<void()>> queued;
  std::size_t finished = 0;

  std::size_t issued() const { return finished + queued.size(); }
};

struct Event {
  Handle stream = nullptr;
  std::size_t issued = 0;
};

struct State {
  std::mutex mutex;
  bool is_initialised = false;
  int sticky_error = 0;
  const char* function = "";  // that is being called
  ptx::Allocations allocations;
  ptx::Allocations pinned;
  std::map<Handle, std::string> links;
  std::map<Handle, char*> logs;
  std::map<Handle, ptx::Module> modules;
  std::map<Handle, Handle> modules_of_kernels;
  std::map<Handle, Stream> streams;  // null is the default stream
  std::map<Handle, Event> events;
};

State& state() {
  static auto& all = *new State;
  return all;
}

thread_local std::size_t pushed = 0;

void require(bool holds, std::string_view rule) {
  if (holds) return;
  const std::string& text =
      cuda_double().broken_rules.emplace_back(std::string(state().function) + ": " + std::string(rule));
  if (cuda_double().is_watched) return;
  std::fprintf(stderr, "the double of libcuda: %s\n", text.c_str());
  std::abort();
}

enum class Needs { Nothing, Init, Context };

int enter(const char* function, Needs needs, const std::function<void()>& work) {
  const std::lock_guard lock(state().mutex);
  CudaDouble& self = cuda_double();
  state().function = function;
  if (self.is_watched) self.calls.emplace_back(function);
  require(needs == Needs::Nothing || state().is_initialised, "cuInit comes first");
  require(needs != Needs::Context || pushed != 0, "a context must be current");
  if (needs == Needs::Context && state().sticky_error != 0) return state().sticky_error;
  if (self.is_watched && (self.calls.size() == self.failing_call || self.failing_function == function)) {
    if (self.error == illegal_address) state().sticky_error = self.error;
    return self.error;
  }
  try {
    work();
  } catch (const ptx::Fault& fault) {
    require(false, fault.what());
    return state().sticky_error = illegal_address;
  }
  return 0;
}

// Its address is not used again, so that a later use of the handle is seen.
Handle make(const char* kind) {
  static auto& all = *new std::deque<char>;
  cuda_double().live[&all.emplace_back()] = kind;
  return &all.back();
}

Handle make_memory(const char* kind, std::size_t bytes, ptx::Allocations& allocations) {
  Handle memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  cuda_double().live[memory] = kind;
  allocations[reinterpret_cast<Address>(memory)] = reinterpret_cast<Address>(memory) + bytes;
  return std::memset(memory, 0xA5, std::min(bytes, most_junk_bytes));
}

void require_live(Handle handle, const char* kind) {
  const auto found = cuda_double().live.find(handle);
  require(found != cuda_double().live.end() && found->second == kind, "the handle must be live, and of its kind");
}

void finish_up_to(Stream& stream, std::size_t count) {
  for (; stream.finished < count; ++stream.finished, stream.queued.pop_front()) stream.queued.front()();
}

void enqueue(Handle stream, std::function<void()> work) {
  if (stream != nullptr) require_live(stream, "stream");
  state().streams[stream].queued.push_back(std::move(work));
}

int give_back(const char* function, Handle handle, const char* kind, const std::function<void()>& more = [] {}) {
  return enter(function, Needs::Context, [&] {
    require_live(handle, kind);
    cuda_double().live.erase(handle);
    more();
  });
}

std::size_t unmap(Handle memory, ptx::Allocations& allocations) {
  const auto entry = allocations.extract(reinterpret_cast<Address>(memory));
  munmap(memory, entry.mapped() - entry.key());
  return entry.mapped() - entry.key();
}

const std::pair<const Address, Address>* holder_of(const ptx::Allocations& allocations, Address address,
                                                   std::size_t bytes) {
  const auto after = allocations.upper_bound(address);
  return after != allocations.begin() && address + bytes <= std::prev(after)->second ? &*std::prev(after) : nullptr;
}

// Each side is the device's memory or the host's pinned memory, when the copy is queued and when it is done.
void queue_copy(Address to, const ptx::Allocations& targets, Address from, const ptx::Allocations& sources,
                std::size_t bytes, Handle stream) {
  const auto is_sound = [=, &targets, &sources] {
    const bool holds = holder_of(targets, to, bytes) != nullptr && holder_of(sources, from, bytes) != nullptr;
    require(holds, "each side of a copy must lie within one live allocation, which on the host is pinned");
    return holds;
  };
  is_sound();
  enqueue(stream, [=] {
    if (is_sound()) std::memcpy(reinterpret_cast<Handle>(to), reinterpret_cast<Handle>(from), bytes);
  });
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
  return enter(__func__, Needs::Init, [&] { *bytes = std::size_t{80} << 30; });
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  return enter(__func__, Needs::Init, [&] {
    const int capability = cuda_double().capabilities.at(static_cast<std::size_t>(device));
    *value = attribute == 75 ? capability / 10 : attribute == 76 ? capability % 10 : 132;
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
    finish_up_to(state().streams[stream], state().streams[stream].issued());
  });
}

int cuEventCreate(Handle* event, unsigned) {
  return enter(__func__, Needs::Context, [&] { *event = make("event"); });
}

int cuEventDestroy_v2(Handle event) { return give_back(__func__, event, "event"); }

int cuEventRecord(Handle event, Handle stream) {
  return enter(__func__, Needs::Context, [&] { state().events[event] = {stream, state().streams[stream].issued()}; });
}

int cuEventSynchronize(Handle event) {
  return enter(__func__, Needs::Context, [&] {
    const auto [stream, issued] = state().events[event];
    finish_up_to(state().streams[stream], issued);
  });
}

int cuStreamWaitEvent(Handle stream, Handle event, unsigned) {
  return enter(__func__, Needs::Context, [&] {
    enqueue(stream, [mark = state().events[event]] { finish_up_to(state().streams[mark.stream], mark.issued); });
  });
}

int cuPointerGetAttribute(void* value, int attribute, Address address) {
  const std::pair<const Address, Address>* holder = nullptr;
  const int result = enter(__func__, Needs::Context, [&] {
    holder = holder_of(state().allocations, address, 1);
    if (holder == nullptr) return;
    // The card's ordinal, and the start and the size of the allocation.
    if (attribute == 9) *static_cast<int*>(value) = 0;
    if (attribute == 11) *static_cast<Address*>(value) = holder->first;
    if (attribute == 12) *static_cast<std::size_t*>(value) = holder->second - holder->first;
  });
  return result == 0 && holder == nullptr ? invalid_value : result;
}

int cuMemAlloc_v2(Address* address, std::size_t bytes) {
  bool fits = true;
  const int result = enter(__func__, Needs::Context, [&] {
    require(bytes != 0, "the size must not be 0");
    fits = bytes <= cuda_double().free_bytes;
    if (!fits) return;
    cuda_double().free_bytes -= bytes;
    *address = reinterpret_cast<Address>(make_memory("memory", bytes, state().allocations));
  });
  return fits ? result : out_of_memory;
}

int cuMemFree_v2(Address address) {
  Handle memory = reinterpret_cast<Handle>(address);
  return give_back(__func__, memory, "memory", [&] { cuda_double().free_bytes += unmap(memory, state().allocations); });
}

int cuMemHostAlloc(Handle* memory, std::size_t bytes, unsigned) {
  return enter(__func__, Needs::Context, [&] { *memory = make_memory("pinned", bytes, state().pinned); });
}

int cuMemFreeHost(Handle memory) {
  return give_back(__func__, memory, "pinned", [&] { unmap(memory, state().pinned); });
}

int cuMemcpyHtoDAsync_v2(Address to, Address from, std::size_t bytes, Handle stream) {
  return enter(__func__, Needs::Context,
               [&] { queue_copy(to, state().allocations, from, state().pinned, bytes, stream); });
}

int cuMemcpyDtoHAsync_v2(Address to, Address from, std::size_t bytes, Handle stream) {
  return enter(__func__, Needs::Context,
               [&] { queue_copy(to, state().pinned, from, state().allocations, bytes, stream); });
}

int cuMemcpyDtoDAsync_v2(Address to, Address from, std::size_t bytes, Handle stream) {
  return enter(__func__, Needs::Context,
               [&] { queue_copy(to, state().allocations, from, state().allocations, bytes, stream); });
}

int cuLinkCreate_v2(unsigned, int*, void** values, Handle* link) {
  return enter(__func__, Needs::Context, [&] { state().logs[*link = make("link")] = static_cast<char*>(values[0]); });
}

int cuLinkAddData_v2(Handle link, int, void* ptx, std::size_t bytes, const char*, unsigned, int*, void**) {
  const int result = enter(__func__, Needs::Context, [&] {
    require(static_cast<char*>(ptx)[bytes - 1] == '\0', "PTX must end with a NUL");
    state().links[link] = std::string(machine_code) + static_cast<char*>(ptx);
  });
  if (result != 0) std::snprintf(state().logs[link], 100, "line 7:\nthe assembler's complaint");
  return result;
}

int cuLinkComplete(Handle link, void** code, std::size_t* bytes) {
  return enter(__func__, Needs::Context, [&] {
    *code = state().links[link].data();
    *bytes = state().links[link].size();
  });
}

int cuLinkDestroy(Handle link) {
  std::ranges::fill(state().links[link], '?');
  return give_back(__func__, link, "link");
}

int cuModuleLoadData(Handle* module, const char* code) {
  return enter(__func__, Needs::Context, [&] {
    const std::string_view text = code;
    state().modules[*module = make("module")] =
        ptx::parse(text.substr(text.starts_with(machine_code) ? machine_code.size() : 0));
  });
}

int cuModuleUnload(Handle module) {
  return give_back(__func__, module, "module", [&] { state().modules.erase(module); });
}

int cuModuleGetFunction(ptx::Kernel** function, Handle module, const char* name) {
  return enter(__func__, Needs::Context, [&] {
    require(state().modules[module].contains(name), "the kernel must exist");
    state().modules_of_kernels[*function = &state().modules[module][name]] = module;
  });
}

int cuFuncGetAttribute(int* value, int, const ptx::Kernel* function) {
  return enter(__func__, Needs::Context, [&] { *value = static_cast<int>(function->most_threads); });
}

int cuLaunchKernel(ptx::Kernel* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x, unsigned y,
                   unsigned z, unsigned, Handle stream, ptx::Word** parameters, void** extra) {
  return enter(__func__, Needs::Context, [&] {
    require(parameters != nullptr && extra == nullptr, "parameters are given in one way");
    ptx::Launch launch{{grid_x, grid_y, grid_z}, {x, y, z}, {}};
    for (const ptx::Word* word : std::span(parameters, function->parameters)) launch.arguments.push_back(*word);
    ptx::check_limits(*function, launch);
    enqueue(stream, [function, launch, module = state().modules_of_kernels[function]] {
      if (!state().modules.contains(module)) throw ptx::Fault("a module was unloaded while its kernel was queued");
      const ptx::Traffic traffic = ptx::run(*function, launch, state().allocations, cuda_double().most_blocks);
      if (cuda_double().is_watched)
        cuda_double().launches.push_back({function->name, launch, traffic, ptx::resident_warps(*function, launch)});
    });
  });
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace vcc::test
