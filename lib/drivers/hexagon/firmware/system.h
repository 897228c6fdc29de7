/* All that the firmware asks of what is under it: here Linux's system calls, as QEMU provides them. */
#ifndef VCC_FIRMWARE_SYSTEM_H
#define VCC_FIRMWARE_SYSTEM_H

#include <stdint.h>

/* These two end the firmware if the host has gone. */
void receive_bytes(void* to, uint32_t size);
void send_bytes(const void* from, uint32_t size);

/* Zeroed, with unmapped memory on both sides. Null if there is no room. */
void* map_memory(uint32_t size);
void unmap_memory(void* address, uint32_t size);
void seal_as_code(void* address, uint32_t size);

void start_thread(void (*work)(void*), void* argument);
void wait_while_equal(uint32_t* word, uint32_t value);
void wake_all(uint32_t* word);

/* From then on, the firmware ends when the host does, whatever its other threads are doing. */
void tie_to_host(void);

#endif
