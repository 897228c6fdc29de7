#include "cores.h"

#include "system.h"

struct Core;
typedef int32_t (*Entry)(struct Core*, const uint64_t* arguments, uint64_t* results);
typedef int32_t (*Task)(struct Core*, const void* captures, int64_t task);

/* Compiled code keeps the host's layout, in which a pointer takes 8 bytes. */
#define SLOT __attribute__((aligned(8)))

struct Core {
  int32_t (*parallel)(struct Core*, Task, const void* captures, int64_t count) SLOT;
  void* (*allocate)(struct Core*, int64_t bytes)SLOT;
  void (*release)(struct Core*, void* address) SLOT;
  void (*fail)(struct Core*, const char* format, const char* text, int64_t a, int64_t b, int64_t c) SLOT;
  void* (*scratch)(struct Core*, int64_t bytes)SLOT;

  void* scratch_memory SLOT;
  uint32_t scratch_size;
};

static struct Core cores[HEXAGON_CORES];
static uint32_t core_count;

static struct {
  Task task;
  const void* captures;
  uint32_t count;
  uint32_t next;
  uint32_t round; /* each new value sets the other cores to work */
  uint32_t busy;  /* how many of those have not finished it */
} region;

static uint32_t has_failed;
static struct HexagonFailure failure;

static void take_tasks(struct Core* core) {
  while (__atomic_load_n(&has_failed, __ATOMIC_RELAXED) == 0) {
    const uint32_t task = __atomic_fetch_add(&region.next, 1, __ATOMIC_RELAXED);
    if (task >= region.count) return;
    region.task(core, region.captures, task);
  }
}

static void serve_regions(void* core) {
  for (uint32_t round = 0;; ++round) {
    wait_while_equal(&region.round, round);
    take_tasks(core);
    if (__atomic_sub_fetch(&region.busy, 1, __ATOMIC_ACQ_REL) == 0) wake_all(&region.busy);
  }
}

static int32_t parallel(struct Core* core, Task task, const void* captures, int64_t count) {
  region.task = task;
  region.captures = captures;
  region.count = (uint32_t)count;
  region.next = 0;
  region.busy = core_count - 1;
  __atomic_add_fetch(&region.round, 1, __ATOMIC_RELEASE);
  wake_all(&region.round);
  take_tasks(core);
  for (uint32_t busy; (busy = __atomic_load_n(&region.busy, __ATOMIC_ACQUIRE)) != 0;)
    wait_while_equal(&region.busy, busy);
  return (int32_t)has_failed;
}

static void* allocate(struct Core* core, int64_t bytes) {
  (void)core;
  return ask_for_memory(bytes);
}

static void release(struct Core* core, void* address) {
  (void)core;
  return_memory(address);
}

static void copy_text(char* to, uint32_t size, const char* from) {
  for (; from != 0 && *from != '\0' && size > 1; --size) *to++ = *from++;
  *to = '\0';
}

static void fail(struct Core* core, const char* format, const char* text, int64_t a, int64_t b, int64_t c) {
  (void)core;
  if (__atomic_exchange_n(&has_failed, 1, __ATOMIC_RELAXED) != 0) return;
  copy_text(failure.format, sizeof failure.format, format);
  copy_text(failure.text, sizeof failure.text, text);
  failure.numbers[0] = a;
  failure.numbers[1] = b;
  failure.numbers[2] = c;
}

static void* scratch(struct Core* core, int64_t bytes) {
  if (core->scratch_memory != 0 && bytes <= core->scratch_size) return core->scratch_memory;
  if (core->scratch_memory != 0) unmap_memory(core->scratch_memory, core->scratch_size);
  core->scratch_size = (uint32_t)bytes | 1;
  core->scratch_memory = bytes <= INT32_MAX ? map_memory(core->scratch_size) : 0;
  if (core->scratch_memory == 0) fail(core, "out of memory: the device has no %d bytes for a core", "", bytes, 0, 0);
  return core->scratch_memory;
}

void start_cores(uint32_t count) {
  core_count = count;
  for (struct Core* core = cores; core != cores + count; ++core) {
    core->parallel = parallel;
    core->allocate = allocate;
    core->release = release;
    core->fail = fail;
    core->scratch = scratch;
    if (core != cores) start_thread(serve_regions, core);
  }
}

const struct HexagonFailure* run_kernel(uint32_t entry, const uint64_t* arguments, uint64_t* results) {
  has_failed = 0;
  failure.format[0] = '\0';
  return ((Entry)entry)(cores, arguments, results) == 0 ? 0 : &failure;
}
