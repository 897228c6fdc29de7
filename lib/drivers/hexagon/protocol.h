/* What the Hexagon driver and its firmware say to each other. Both are built together, so it has no version.
 *
 * The host sends a command, and the device answers with HEXAGON_DONE. While a kernel runs, the device may ask for
 * memory first; the host can then send further commands, and ends with HEXAGON_RESUME. Some messages are followed by
 * data. */
#ifndef VCC_HEXAGON_PROTOCOL_H
#define VCC_HEXAGON_PROTOCOL_H

#include <stdint.h>

enum HexagonKind {
  /* To the device. */
  HEXAGON_START,  /* `size` is the number of cores */
  HEXAGON_MAP,    /* `size` bytes. The answer has their address, or 0. */
  HEXAGON_UNMAP,  /* a range */
  HEXAGON_SEAL,   /* a range, which becomes code */
  HEXAGON_WRITE,  /* a range, then its bytes */
  HEXAGON_READ,   /* a range. Its bytes follow the answer. */
  HEXAGON_RUN,    /* the entry at `address`, with `size` arguments, which follow, and `extra` results */
  HEXAGON_RESUME, /* the address that was asked for, or 0 */

  /* To the host. */
  HEXAGON_DONE,     /* after a run, the results follow */
  HEXAGON_FAILED,   /* in its place: a HexagonFailure follows, whose format is empty if the host knows why */
  HEXAGON_ALLOCATE, /* `size` bytes, whose upper 32 bits are in `extra` */
  HEXAGON_RELEASE,  /* `address`. It has no answer. */
};

struct HexagonMessage {
  uint32_t kind;
  uint32_t address;
  uint32_t size;
  uint32_t extra;
};

struct HexagonFailure {
  int64_t numbers[3];
  char format[512];
  char text[512];
};

enum {
  HEXAGON_CORES = 4,
  HEXAGON_MOST_SLOTS = 1 << 16,

  /* The firmware's files. */
  HEXAGON_SOCKET = 0,
  HEXAGON_HOST_PROCESS = 3, /* readable once the host has ended */
};

#endif
