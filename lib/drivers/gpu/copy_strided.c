// Copies a nest of five loops, in units of 1 to 8 bytes. A block takes a tile of the first two loops through shared
// memory, so that neighbouring threads read neighbouring units and write neighbouring units.
//
// Clang compiles it to PTX and to SPIR-V. As OpenCL C it would get a second, callable copy.
typedef unsigned long Word;

#ifdef __NVPTX__
#define THREAD __nvvm_read_ptx_sreg_tid_x()
#define THREADS __nvvm_read_ptx_sreg_ntid_x()
#define BLOCK __nvvm_read_ptx_sreg_ctaid_x()
#define BLOCKS __nvvm_read_ptx_sreg_nctaid_x()
#define BARRIER __syncthreads()
#else
__attribute__((overloadable, const)) Word get_local_id(unsigned axis);
__attribute__((overloadable, const)) Word get_local_size(unsigned axis);
__attribute__((overloadable, const)) Word get_group_id(unsigned axis);
__attribute__((overloadable, const)) Word get_num_groups(unsigned axis);
__attribute__((overloadable, convergent)) void barrier(unsigned fences);
#define THREAD get_local_id(0)
#define THREADS get_local_size(0)
#define BLOCK get_group_id(0)
#define BLOCKS get_num_groups(0)
#define BARRIER barrier(1 /* CLK_LOCAL_MEM_FENCE */)
#endif

#define GLOBAL __attribute__((address_space(1)))
#define SHARED __attribute__((address_space(3), loader_uninitialized))
#define TILE_BITS 10
#define LOOP(name) Word name##_extent, Word name##_from, Word name##_to
#define STEP(name)                              \
  source += rest % name##_extent * name##_from; \
  target += rest % name##_extent * name##_to;   \
  rest /= name##_extent

static inline __attribute__((always_inline)) Word load(Word address, Word unit) {
  if (unit == 8) return *(GLOBAL const Word*)address;
  if (unit == 4) return *(GLOBAL const unsigned*)address;
  return unit == 2 ? *(GLOBAL const unsigned short*)address : *(GLOBAL const unsigned char*)address;
}

static inline __attribute__((always_inline)) void store(Word address, Word unit, Word value) {
  if (unit & 8) *(GLOBAL Word*)address = value;
  if (unit & 4) *(GLOBAL unsigned*)address = value;
  if (unit & 2) *(GLOBAL unsigned short*)address = value;
  if (unit & 1) *(GLOBAL unsigned char*)address = value;
}

__attribute__((device_kernel)) void copy_strided(Word to, Word from, Word unit, Word width_bits, Word is_transposed,
                                                 Word tiles, LOOP(across), LOOP(down), LOOP(third), LOOP(fourth),
                                                 LOOP(fifth)) {
  // Each line has a unit of padding, and at least two that count.
  static SHARED Word tile[3 << (TILE_BITS - 1)];
  const unsigned height_bits = TILE_BITS - width_bits;
  const unsigned width = 1U << width_bits, height = 1U << height_bits;
  const Word columns = ((across_extent - 1) >> width_bits) + 1, rows = ((down_extent - 1) >> height_bits) + 1;
  for (Word number = BLOCK; number < tiles; number += BLOCKS) {
    const Word left = number % columns * width, top = number / columns % rows * height;
    Word source = from, target = to, rest = number / columns / rows;
    STEP(third);
    STEP(fourth);
    STEP(fifth);
    for (unsigned cell = THREAD; cell < 1 << TILE_BITS; cell += THREADS) {
      const unsigned x = is_transposed ? cell >> height_bits : cell & (width - 1);
      const unsigned y = is_transposed ? cell & (height - 1) : cell >> width_bits;
      if (left + x < across_extent && top + y < down_extent)
        tile[y * (width + 1) + x] = load(source + (left + x) * across_from + (top + y) * down_from, unit);
    }
    BARRIER;
    for (unsigned cell = THREAD; cell < 1 << TILE_BITS; cell += THREADS) {
      const unsigned x = cell & (width - 1), y = cell >> width_bits;
      if (left + x < across_extent && top + y < down_extent)
        store(target + (left + x) * across_to + (top + y) * down_to, unit, tile[y * (width + 1) + x]);
    }
    BARRIER;
  }
}
