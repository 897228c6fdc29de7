/* A driver from outside vcc. Its "device" is one thread of this machine, and it makes its own code from the portable
 * bitcode, so it runs artifacts that were built without knowledge of it. */
#include <inttypes.h>
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compile.h"

typedef void (*Entry)(void* host, const uint64_t* arguments, uint64_t* results);

struct VccModule {
  LLVMOrcLLJITRef linker;
  Entry entry;
};

/* The launch that this thread is running. */
static _Thread_local struct Run {
  const VccLaunch* launch;
  VccMessage* why;
  jmp_buf end;
} current;

/* The three functions that portable code calls. */

static void kernel_fails(const char* format, const char* text, int64_t a, int64_t b, int64_t c) {
  const int64_t numbers[] = {a, b, c};
  FILE* message = fmemopen(current.why->text, sizeof current.why->text, "w");
  for (int used = 0; message != NULL && *format != '\0'; ++format) {
    if (strncmp(format, "%s", 2) == 0) {
      fputs(text, message), ++format;
    } else if (strncmp(format, "%d", 2) == 0 && used < 3) {
      fprintf(message, "%" PRId64, numbers[used++]), ++format;
    } else {
      fputc(*format, message);
    }
  }
  if (message != NULL) fclose(message);
  longjmp(current.end, 1);
}

static void* kernel_allocates(void* host, int64_t bytes) {
  (void)host;
  VccAddress address = 0;
  if (current.launch->allocate(current.launch->runtime, (uint64_t)bytes, &address, current.why) != VCC_OK)
    longjmp(current.end, 1);
  return (void*)address;
}

static void kernel_releases(void* host, void* address) {
  (void)host;
  current.launch->release(current.launch->runtime, (VccAddress)address);
}

static VccStatus describe(uint32_t index, VccDeviceInfo* info, VccMessage* why) {
  static const char* const no_levels[] = {NULL};
  if (index != 0) return fail_with(why, "there is one sample device");
  /* The cache keeps finalised code under `features`, so that names the compiler which made it. */
  *info = (VccDeviceInfo){.model = "Sample device",
                          .target = "sample",
                          .levels = no_levels,
                          .memory_bytes = UINT64_C(4) << 30,
                          .cores = 1,
                          .pointer_bits = 64,
                          .flags = VCC_DEVICE_EMULATED,
                          .features = "sample compiler 1"};
  return VCC_OK;
}

static VccStatus open_device(uint32_t index, VccCores cores, VccDevice** device, VccMessage* why) {
  (void)index, (void)cores, (void)why;
  *device = NULL;
  return VCC_OK;
}

static void close_device(VccDevice* device) { (void)device; }

static VccStatus allocate(VccDevice* device, uint64_t bytes, VccAddress* address, VccMessage* why) {
  (void)device;
  *address = (VccAddress)aligned_alloc(64, (bytes + 63) / 64 * 64);
  return *address != 0 ? VCC_OK : fail_with(why, "out of memory on the sample device");
}

static void free_memory(VccDevice* device, VccAddress address, uint64_t bytes) {
  (void)device, (void)bytes;
  free((void*)address);
}

static VccStatus write_memory(VccDevice* device, VccAddress to, const void* from, uint64_t bytes, VccMessage* why) {
  (void)device, (void)why;
  memcpy((void*)to, from, bytes);
  return VCC_OK;
}

static VccStatus read_memory(VccDevice* device, void* to, VccAddress from, uint64_t bytes, VccMessage* why) {
  (void)device, (void)why;
  memcpy(to, (const void*)from, bytes);
  return VCC_OK;
}

static LLVMErrorRef define(LLVMOrcLLJITRef linker, const char* name, void (*function)(void)) {
  LLVMOrcCSymbolMapPair symbol = {LLVMOrcLLJITMangleAndIntern(linker, name), {(uintptr_t)function, {0, 0}}};
  return LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(linker), LLVMOrcAbsoluteSymbols(&symbol, 1));
}

static void unload(VccDevice* device, VccModule* module) {
  (void)device;
  if (module->linker != NULL) LLVMConsumeError(LLVMOrcDisposeLLJIT(module->linker));
  free(module);
}

/* The math functions come from this process. */
static VccStatus load(VccDevice* device, const VccImage* image, VccModule** loaded, VccMessage* why) {
  VccModule* module = calloc(1, sizeof *module);
  if (module == NULL) return fail_with(why, "out of memory");
  LLVMOrcExecutorAddress entry = 0;
  LLVMErrorRef error = LLVMOrcCreateLLJIT(&module->linker, NULL);
  if (!error) error = define(module->linker, "vcc_fail", (void (*)(void))kernel_fails);
  if (!error) error = define(module->linker, "vcc_allocate", (void (*)(void))kernel_allocates);
  if (!error) error = define(module->linker, "vcc_release", (void (*)(void))kernel_releases);
  if (!error)
    error = LLVMOrcLLJITAddObjectFile(module->linker, LLVMOrcLLJITGetMainJITDylib(module->linker),
                                      LLVMCreateMemoryBufferWithMemoryRangeCopy(image->code, image->code_size, ""));
  if (!error) error = LLVMOrcLLJITLookup(module->linker, &entry, image->entries[0]);
  if (error) {
    char* text = LLVMGetErrorMessage(error);
    fail_with(why, text);
    LLVMDisposeErrorMessage(text);
    unload(device, module);
    return VCC_FAILED;
  }
  module->entry = (Entry)entry;
  *loaded = module;
  return VCC_OK;
}

static VccStatus run(VccDevice* device, VccModule* module, uint32_t entry, const VccLaunch* launch, VccMessage* why) {
  (void)device, (void)entry;
  current.launch = launch;
  current.why = why;
  if (setjmp(current.end) != 0) return VCC_FAILED;
  module->entry(&current, launch->arguments, launch->results);
  return VCC_OK;
}

__attribute__((constructor)) static void start_llvm(void) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
}

const VccDriver* vcc_driver(void) {
  static const VccDriver driver = {.version = VCC_DRIVER_VERSION,
                                   .name = "sample",
                                   .describe = describe,
                                   .open = open_device,
                                   .close = close_device,
                                   .allocate = allocate,
                                   .free = free_memory,
                                   .write = write_memory,
                                   .read = read_memory,
                                   .load = load,
                                   .unload = unload,
                                   .run = run,
                                   .finalize = finalize};
  return &driver;
}
