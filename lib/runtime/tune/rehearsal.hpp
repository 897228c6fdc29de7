// Runs variants of one launch on copies of its tensors, so that the program's own never change.
#pragma once

#include <span>
#include <vector>

#include "runtime/program/kernel_host.hpp"
#include "runtime/program/program.hpp"
#include "tuning/race.hpp"

namespace vcc::detail {

// What a launch gives its kernel.
struct Operands {
  std::span<const Slot> slots;
  const std::vector<BufferRef>& buffers;  // one for each tensor
};

// Seconds from any fixed moment. Tests put a simulated clock in its place, so that they decide who wins.
VCC_API extern double (*race_clock)();

class Rehearsal final : public tuning::Track {
 public:
  // Data that was never written, or that a skipped launch should have written, is made up unless it controls the
  // kernel. Throws vcc::Error if there is no memory for the copies.
  Rehearsal(DeviceMemory& memory, const Program& program, const Operands& operands, std::vector<Code> contenders);

  tuning::Verdict race(const tuning::Budget& budget);

 private:
  // Tensors that overlap share one area, so that their copies overlap too.
  struct Area {
    edf::ByteRange range;
    std::vector<const edf::TensorUse*> tensors = {};
    bool written = false;
    bool is_unknown = false;
    bool controls = false;
    BufferRef copy = {};
    VccAddress address = 0;  // in the copy
    Allocation start = {};   // on the host: what each run begins with
  };

  struct Output {
    std::vector<edf::Field> fields;
    Index cell_size;
    Index cells;
    Allocation data;  // on the host
  };

  double time(std::size_t contender) override;
  void keep_as_reference() override;
  bool agrees_with_reference() override;
  double elapsed() override { return race_clock() - start_; }

  double run(std::size_t contender, bool zeroes_memory);
  void find_areas(const Program& program, const Operands& operands);
  void copy_area(Area& area);
  void restore(const Area& area) const;
  Allocation on_host(VccAddress address, std::uint64_t bytes, bool snapshot) const;
  std::vector<Output> outputs(bool snapshot);

  double start_ = race_clock();
  DeviceMemory& memory_;
  const edf::Signature& signature_;
  std::vector<Code> contenders_;
  std::vector<bool> has_run_;
  std::vector<Area> areas_;
  std::vector<Slot> arguments_;
  std::vector<Slot> results_;
  KernelHost host_;
  std::vector<Output> reference_;
  // A second run on the first one's output changes nothing. Timed runs then need no restoring, which would leave the
  // caches as no launch finds them, and takes longer than many kernels do.
  bool is_repeatable_ = false;
};

}  // namespace vcc::detail
