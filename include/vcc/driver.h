/* The boundary between vcc's runtime and a device. Plain C.
 *
 * A driver knows memory, code and dispatch. Fallback, ordering and the choice of a variant happen above it.
 *
 * Memory. The host need not be able to address a device's memory, and a device's pointers may be 32 bits. So an
 * address is a 64-bit number that only the driver interprets. The runtime does assume that the addresses of one
 * allocation are consecutive, that live allocations do not overlap, and that none starts at 0.
 *
 * Threads. A device gets one `run`, `start` or `finish` of a launch at a time. Its other calls may come from any thread
 * at any time, but never touch memory that a `run` or a `start` in progress uses.
 *
 * Order. Every call has finished its work when it returns, unless the driver has `start`. That one keeps a queue, and
 * does the work of all its calls in the order in which they were made. A call need then only be done with the host's
 * memory that it was given.
 *
 * Lifetimes. Unless a comment says otherwise, a pointer is valid only during the call that it is passed to. */
#ifndef VCC_DRIVER_H
#define VCC_DRIVER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
/* So that an initialiser which leaves the member out draws no warning. */
#define VCC_OPTIONAL = {}
extern "C" {
#else
#define VCC_OPTIONAL
#endif

/* A driver of version 1 ends after `copy`, and still loads. */
#define VCC_DRIVER_VERSION 2

typedef uint64_t VccAddress;
typedef struct VccDevice VccDevice;
typedef struct VccModule VccModule;
typedef struct VccTicket VccTicket; /* a launch that has been started, and not yet finished */

typedef enum VccStatus { VCC_OK = 0, VCC_FAILED = 1 } VccStatus;

/* A call that fails says why here, in one NUL-terminated line for the user. */
typedef struct VccMessage {
  char text[512];
} VccMessage;

typedef enum VccDeviceFlag {
  VCC_DEVICE_HOST_MEMORY = 1, /* its addresses are host pointers, and it can use any of those */
  VCC_DEVICE_EMULATED = 2,    /* it is opened only by name */
  VCC_DEVICE_UNUSABLE = 4 /* it is not offered, and only keeps the later devices' numbers as their vendor has them */
} VccDeviceFlag;

/* Its strings live as long as the driver. */
typedef struct VccDeviceInfo {
  const char* model;
  const char* target;        /* the --target whose code it runs, or NULL if it runs only original bodies */
  const char* const* levels; /* the target's instruction sets that it has, best first, ending with NULL */
  uint64_t memory_bytes;
  uint32_t cores;
  uint32_t pointer_bits;
  uint32_t flags;
  int32_t preference;   /* the highest is the default device */
  const char* features; /* differs between devices of one model that do not run the same code; may be NULL */
} VccDeviceInfo;

/* The part of a chip that a context opens: all of it, unless an NpuDesc says otherwise. */
typedef struct VccCores {
  uint32_t first;
  uint32_t count;
} VccCores;

/* A kernel as no target has yet changed it. docs/drivers.md describes the LLVM module. */
typedef struct VccPortable {
  const char* kernel;    /* a name for messages */
  const char* signature; /* JSON, as in docs/edf.md */
  const void* bitcode;
  size_t bitcode_size;
  uint32_t fast_math;
} VccPortable;

/* Its entry function, which is the one entry of the image that is made from it. */
#define VCC_PORTABLE_ENTRY "vcc.kernel"

/* Takes a result of any size, in any number of pieces. */
typedef struct VccSink {
  void* runtime;
  void (*append)(void* runtime, const void* bytes, size_t size);
} VccSink;

/* One image of an artifact, or what `finalize` made. */
typedef struct VccImage {
  const char* kernel; /* a name for debuggers and profilers */
  const void* code;
  size_t code_size;
  const char* const* entries; /* a symbol for each variant; `run` takes an index into these */
  uint32_t entry_count;
} VccImage;

/* Arguments and results are rows of 64-bit little-endian slots on every device (docs/edf.md). */
typedef struct VccLaunch {
  const uint64_t* arguments;
  size_t argument_count;
  uint64_t* results;
  size_t result_count;

  /* ctx.alloc inside the kernel. The runtime owns that memory, and frees what the kernel neither releases nor returns.
   * Call these from the thread that called `run`. */
  void* runtime;
  VccStatus (*allocate)(void* runtime, uint64_t bytes, VccAddress* address, VccMessage* why);
  void (*release)(void* runtime, VccAddress address);
} VccLaunch;

/* An argument slot whose value is a result slot of an earlier launch on the same device. */
typedef struct VccLateArgument {
  size_t slot;
  VccTicket* launch;
  size_t result;
} VccLateArgument;

/* One loop of a strided copy. The strides are in bytes. */
typedef struct VccCopyLoop {
  uint64_t extent;
  uint64_t from_stride;
  uint64_t to_stride;
} VccCopyLoop;

typedef struct VccDriver {
  uint32_t version; /* VCC_DRIVER_VERSION */
  const char* name; /* its devices are "name" and "name:1", "name:2", ... */

  /* Fails past the last device. For index 0, `why` then says why there are none. */
  VccStatus (*describe)(uint32_t index, VccDeviceInfo* info, VccMessage* why);

  /* Each context opens its device for itself, and frees its memory and modules before it closes. */
  VccStatus (*open)(uint32_t index, VccCores cores, VccDevice** device, VccMessage* why);
  void (*close)(VccDevice* device);

  /* `bytes` is never 0. The memory is aligned to 64 bytes or more. `free` gets the size that `allocate` got. */
  VccStatus (*allocate)(VccDevice* device, uint64_t bytes, VccAddress* address, VccMessage* why);
  void (*free)(VccDevice* device, VccAddress address, uint64_t bytes);
  VccStatus (*write)(VccDevice* device, VccAddress to, const void* from, uint64_t bytes, VccMessage* why);
  VccStatus (*read)(VccDevice* device, void* to, VccAddress from, uint64_t bytes, VccMessage* why);

  /* NULL for a device with no target. */
  VccStatus (*load)(VccDevice* device, const VccImage* image, VccModule** module, VccMessage* why);
  void (*unload)(VccDevice* device, VccModule* module);
  VccStatus (*run)(VccDevice* device, VccModule* module, uint32_t entry, const VccLaunch* launch, VccMessage* why);

  /* May be NULL. Makes code for `load` from a kernel that has no image for the device. The runtime caches it under the
   * device's model and features, so those must change when the result would. No device need be open. */
  VccStatus (*finalize)(uint32_t index, const VccPortable* source, const VccSink* sink, VccMessage* why);

  /* May be NULL. Turns an image that a family of devices shares into this one's own code, which `load` then gets in
   * its place. The runtime caches that as it does the result of `finalize`. */
  VccStatus (*assemble)(uint32_t index, const VccImage* image, const VccSink* sink, VccMessage* why);

  /* May be NULL, and a copy within the device then goes through the host. The two ranges do not overlap. */
  VccStatus (*copy)(VccDevice* device, VccAddress to, VccAddress from, uint64_t bytes, VccMessage* why);

  /* Version 2. Each of these may be NULL. */

  /* As `run`, but it may return once the work is queued. It writes the results that are tensors, and may leave the
   * others to `finish`. If a launch in `late` fails, this one must change no tensor, and fail too. Not for a device
   * with VCC_DEVICE_HOST_MEMORY. */
  VccStatus (*start)(VccDevice* device, VccModule* module, uint32_t entry, const VccLaunch* launch,
                     const VccLateArgument* late, size_t late_count, VccTicket** ticket, VccMessage* why) VCC_OPTIONAL;
  /* Goes with `start`. Waits for the launch, writes the results that were left, and ends the ticket, even if it fails.
   * Tickets are finished in order. With no ticket, it waits for all the work so far. */
  VccStatus (*finish)(VccDevice* device, VccTicket* ticket, uint64_t* results, VccMessage* why) VCC_OPTIONAL;

  /* Copies a cell for each trip of a nest of loops, so that a change of layout stays on the device. No extent is 0, and
   * the two sides do not overlap. */
  VccStatus (*copy_strided)(VccDevice* device, VccAddress to, VccAddress from, uint64_t cell_bytes,
                            const VccCopyLoop* loops, size_t loop_count, VccMessage* why) VCC_OPTIONAL;

  /* Lets tensors use memory of the device's that the program has allocated by other means, or says why they cannot.
   * Ranges may overlap. `give_back` goes with it, and returns once no queued work uses the range. */
  VccStatus (*borrow)(VccDevice* device, VccAddress address, uint64_t bytes, VccMessage* why) VCC_OPTIONAL;
  void (*give_back)(VccDevice* device, VccAddress address, uint64_t bytes) VCC_OPTIONAL;

  /* Must be NULL. Later functions will take these places, with no new version. */
  void (*reserved[16])(void) VCC_OPTIONAL;
} VccDriver;

/* What a library in VCC_DRIVER_PATH exports. It may be called often, and gives the same driver each time. */
__attribute__((visibility("default"))) const VccDriver* vcc_driver(void);

/* Adds a driver to the process. `driver` must outlive every context. Fails on a later version or a taken name. */
__attribute__((visibility("default"))) VccStatus vcc_register_driver(const VccDriver* driver, VccMessage* why);

#ifdef __cplusplus
}
#endif

#endif
