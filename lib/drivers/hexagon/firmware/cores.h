/* The device's cores, as compiled kernels see them: the callbacks of docs/edf.md. */
#ifndef VCC_FIRMWARE_CORES_H
#define VCC_FIRMWARE_CORES_H

#include "../protocol.h"

void start_cores(uint32_t count);

/* Null if the kernel succeeded. */
const struct HexagonFailure* run_kernel(uint32_t entry, const uint64_t* arguments, uint64_t* results);

/* The command loop has these. */
void* ask_for_memory(int64_t bytes);
void return_memory(void* address);

#endif
