// Each check of the PTX interpreter, on a kernel that breaks that rule, and its counts.
#include "harness/checks.hpp"
#include "ptx/run.hpp"

namespace vcc::ptx {
namespace {

using test::Mentions;

// %rd0 is the address of the cells, %r0 the thread's number, %rd1 its cell, and %rd2 its word of shared memory.
Kernel kernel_of(const std::string& body) {
  return parse(R"(.visible .entry k(.param .u64 cells) .maxntid 64 {
    .reg .pred %p<2>; .reg .b32 %r<4>; .reg .b64 %rd<5>;
    .shared .align 4 .b8 words[256];
    ld.param.b64 %rd0, [cells];  mov.u32 %r0, %tid.x;  mul.wide.u32 %rd3, %r0, 4;
    add.s64 %rd1, %rd0, %rd3;  mov.b64 %rd4, words;  add.s64 %rd2, %rd4, %rd3;)" +
               body + "ret; }")
      .at("k");
}

struct Trial {
  explicit Trial(const std::string& body, unsigned threads = 64) {
    const auto address = reinterpret_cast<Word>(cells.data());
    traffic = run(kernel_of(body), {{1, 1, 1}, {threads, 1, 1}, {address}}, {{address, address + sizeof cells}});
  }

  alignas(32) std::array<std::uint32_t, 512> cells{};
  Traffic traffic;
};

std::string fault_of(const std::string& body, unsigned threads = 64) try {
  const Trial trial(body, threads);
  return "";
} catch (const Fault& fault) {
  return fault.what();
}

TEST_CASE("a shuffle stays within its warp of 32") {
  const Trial trial("shfl.sync.bfly.b32 %r1, %r0, 16, 31, -1; st.global.b32 [%rd1], %r1;");
  CHECK(trial.cells[3] == 19);
  CHECK(trial.cells[50] == 34);
}

TEST_CASE("an access must be aligned, and within its allocation or variable") {
  CHECK(fault_of("ld.global.b32 %r1, [%rd1+1792];").empty());
  CHECK(fault_of("ld.global.b32 %r1, [%rd1+1796];") == Mentions{"in no allocation"});
  CHECK(fault_of("ld.global.v2.b32 {%r1, %r2}, [%rd1];") == Mentions{"not aligned to 8"});
  CHECK(fault_of("st.shared.b32 [%rd2+4], %r0;") == Mentions{"outside its variable"});
}

TEST_CASE("a shuffle's mask names its own thread, and those that it reads") {
  CHECK(fault_of("shfl.sync.bfly.b32 %r1, %r0, 1, 31, 65535;") == Mentions{"not in its own mask"});
  CHECK(fault_of("shfl.sync.bfly.b32 %r1, %r0, 16, 31, 65535;", 16) == Mentions{"not in its mask"});
}

TEST_CASE("a block meets at one barrier") {
  const auto parted_at = [](const std::string& thread) {
    return fault_of("setp.lt.u32 %p0, %r0, " + thread + "; @%p0 bra $other; bar.sync 0; ret; $other: bar.sync 0;");
  };
  CHECK(parted_at("32") == Mentions{"different barriers"});
  CHECK(parted_at("7") == Mentions{"wait elsewhere"});
}

TEST_CASE("a race in shared memory is found, within a warp too, and a barrier mends it") {
  const std::string write = "st.shared.b32 [%rd2], %r0;", read = "ld.shared.b32 %r1, [%rd4];";
  CHECK(fault_of(write + read, 32) == Mentions{"a race in shared memory"});
  CHECK(fault_of(read + write) == Mentions{"a race in shared memory"});
  CHECK(fault_of(write + "bar.warp.sync -1;" + read) == Mentions{"a race in shared memory"});
  CHECK(fault_of(write + "bar.warp.sync -1;" + read, 32).empty());
  CHECK(fault_of(write + "bar.sync 0;" + read).empty());
}

TEST_CASE("a launch past a limit is refused, and so is what the interpreter lacks") {
  CHECK(fault_of("", 65) == Mentions{"the block is too large"});
  CHECK(fault_of(".shared .align 4 .b8 more[49152];") == Mentions{"48 KiB"});
  CHECK(fault_of("sin.approx.f32 %r1, %r0;") == Mentions{"the interpreter lacks"});
}

TEST_CASE("a warp moves whole sectors") {
  const Trial dense("ld.global.b32 %r1, [%rd1];");
  CHECK(dense.traffic.bytes_moved == 256);
  const Trial strided("add.s64 %rd1, %rd1, %rd3; ld.global.b32 %r1, [%rd1];");
  CHECK(strided.traffic.bytes_used == 256);
  CHECK(strided.traffic.bytes_moved == 512);
}

TEST_CASE("a multiprocessor holds its share of the blocks, as far as they fit") {
  const auto warps = [](const std::string& body, unsigned blocks) {
    return resident_warps(kernel_of(body), {{blocks, 1, 1}, {64, 1, 1}, {}});
  };
  CHECK(warps("", 131) == 0);
  CHECK(warps("", 3 * 132) == 6);
  CHECK(warps("", 100'000) == 64);
  CHECK(warps(".shared .align 4 .b8 more[48000];", 100'000) == 8);
}

}  // namespace
}  // namespace vcc::ptx
