/* The firmware: it takes commands in order, and reports the end of each. */
#include "cores.h"
#include "system.h"

static void tell(enum HexagonKind kind, uint32_t address, uint32_t size, uint32_t extra) {
  const struct HexagonMessage message = {kind, address, size, extra};
  send_bytes(&message, sizeof message);
}

static void run(const struct HexagonMessage* command) {
  static uint64_t slots[HEXAGON_MOST_SLOTS];
  uint64_t* const results = slots + command->size;
  receive_bytes(slots, command->size * sizeof *slots);
  for (uint32_t i = 0; i < command->extra; ++i) results[i] = 0;
  const struct HexagonFailure* failure = run_kernel(command->address, slots, results);
  tell(failure == 0 ? HEXAGON_DONE : HEXAGON_FAILED, 0, 0, 0);
  if (failure == 0) {
    send_bytes(results, command->extra * sizeof *results);
  } else {
    send_bytes(failure, sizeof *failure);
  }
}

/* Returns only for HEXAGON_RESUME, with its address. */
static void* serve(void) {
  for (;;) {
    struct HexagonMessage command;
    receive_bytes(&command, sizeof command);
    void* address = (void*)command.address;
    switch (command.kind) {
      case HEXAGON_RESUME: return address;
      case HEXAGON_RUN: run(&command); continue;
      case HEXAGON_START: start_cores(command.size); break;
      case HEXAGON_MAP: address = map_memory(command.size); break;
      case HEXAGON_UNMAP: unmap_memory(address, command.size); break;
      case HEXAGON_SEAL: seal_as_code(address, command.size); break;
      case HEXAGON_WRITE: receive_bytes(address, command.size); break;
      default: break;
    }
    tell(HEXAGON_DONE, (uint32_t)address, 0, 0);
    if (command.kind == HEXAGON_READ) send_bytes(address, command.size);
  }
}

void* ask_for_memory(int64_t bytes) {
  tell(HEXAGON_ALLOCATE, 0, (uint32_t)bytes, (uint32_t)(bytes >> 32));
  return serve();
}

void return_memory(void* address) { tell(HEXAGON_RELEASE, (uint32_t)address, 0, 0); }

_Noreturn void start_firmware(void) {
  tie_to_host();
  for (;;) serve();
}
