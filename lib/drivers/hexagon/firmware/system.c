#include "system.h"

#include "../protocol.h"

/* From asm-generic/unistd.h. */
enum Call {
  READ = 63,
  WRITE = 64,
  PPOLL = 73,
  EXIT_GROUP = 94,
  FUTEX = 98,
  MUNMAP = 215,
  CLONE = 220,
  MMAP2 = 222,
  MPROTECT = 226,
  PRLIMIT64 = 261
};

enum { INTERRUPTED = -4, PAGE = 1 << 16, STACK = 8 << 20 };
enum { READABLE = 1, WRITABLE = 2, EXECUTABLE = 4 };

static int32_t call(enum Call number, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  register uint32_t r0 __asm__("r0") = a;
  register uint32_t r1 __asm__("r1") = b;
  register uint32_t r2 __asm__("r2") = c;
  register uint32_t r3 __asm__("r3") = d;
  register int32_t r4 __asm__("r4") = -1; /* mmap's file */
  register uint32_t r5 __asm__("r5") = 0;
  register uint32_t r6 __asm__("r6") = number;
  __asm__ volatile("trap0(#1)" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r3), "r"(r4), "r"(r5), "r"(r6) : "memory");
  return (int32_t)r0;
}

static _Noreturn void stop(uint32_t status) {
  for (;;) call(EXIT_GROUP, status, 0, 0, 0);
}

static void transfer(enum Call direction, uint32_t address, uint32_t size) {
  /* QEMU checks each page of what it is offered, and a socket takes little at a time. */
  const uint32_t most = 1 << 18;
  while (size > 0) {
    const int32_t moved = call(direction, HEXAGON_SOCKET, address, size < most ? size : most, 0);
    if (moved == INTERRUPTED) continue;
    if (moved <= 0) stop(moved != 0);
    address += (uint32_t)moved;
    size -= (uint32_t)moved;
  }
}

void receive_bytes(void* to, uint32_t size) { transfer(READ, (uint32_t)to, size); }
void send_bytes(const void* from, uint32_t size) { transfer(WRITE, (uint32_t)from, size); }

static uint32_t whole_pages(uint32_t size) { return (size + PAGE - 1) & -PAGE; }

void* map_memory(uint32_t size) {
  const uint32_t private_anonymous_unreserved = 0x4022;
  if (size > UINT32_MAX - 3 * PAGE) return 0;
  const uint32_t start = call(MMAP2, 0, whole_pages(size) + 2 * PAGE, 0, private_anonymous_unreserved);
  if (start > (uint32_t)-PAGE || call(MPROTECT, start + PAGE, whole_pages(size), READABLE | WRITABLE, 0) != 0) return 0;
  return (void*)(start + PAGE);
}

void unmap_memory(void* address, uint32_t size) {
  call(MUNMAP, (uint32_t)address - PAGE, whole_pages(size) + 2 * PAGE, 0, 0);
}

void seal_as_code(void* address, uint32_t size) {
  call(MPROTECT, (uint32_t)address, whole_pages(size), READABLE | EXECUTABLE, 0);
}

void start_thread(void (*work)(void*), void* argument) {
  const int32_t share_everything = 0x50f00;
  char* const stack = map_memory(STACK);
  if (stack == 0) stop(1);
  register int32_t r0 __asm__("r0") = share_everything;
  register char* r1 __asm__("r1") = stack + STACK;
  register uint32_t r6 __asm__("r6") = CLONE;
  /* The new thread has this one's registers but not its frame, so it must not come back to C. */
  __asm__ volatile(
      "trap0(#1)\n"
      "p0 = cmp.eq(r0, #0)\n"
      "if (!p0) jump 1f\n"
      "r0 = %[argument]\n"
      "callr %[work]\n"
      "1:"
      : "+&r"(r0)
      : "r"(r1), "r"(r6), [work] "r"(work), [argument] "r"(argument)
      : "memory", "p0");
  if (r0 < 0) stop(1);
}

enum { FUTEX_WAIT_PRIVATE = 128, FUTEX_WAKE_PRIVATE = 129 };

void wait_while_equal(uint32_t* word, uint32_t value) {
  while (__atomic_load_n(word, __ATOMIC_ACQUIRE) == value) call(FUTEX, (uint32_t)word, FUTEX_WAIT_PRIVATE, value, 0);
}

void wake_all(uint32_t* word) { call(FUTEX, (uint32_t)word, FUTEX_WAKE_PRIVATE, INT32_MAX, 0); }

/* The socket alone would not do: a child that the host forked keeps it open. */
static void watch_host(void* unused) {
  (void)unused;
  struct {
    int32_t file;
    int16_t events;
    int16_t seen;
  } watched[] = {{HEXAGON_SOCKET, 0, 0}, {HEXAGON_HOST_PROCESS, 1, 0}};
  while (call(PPOLL, (uint32_t)watched, 2, 0, 0) == INTERRUPTED) {
  }
  stop(0);
}

void tie_to_host(void) {
  /* A kernel's fault is the host's to report, and leaves no core file. */
  const uint32_t core_files = 4;
  static const uint64_t none[2] = {0, 0};
  call(PRLIMIT64, 0, core_files, (uint32_t)none, 0);
  start_thread(watch_host, 0);
}
