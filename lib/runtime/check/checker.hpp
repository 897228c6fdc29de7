// One launch of a kernel that was built with --check: answers its hooks, and words the first fault (docs/checking.md).
#pragma once

#include <deque>
#include <map>
#include <span>

#include "runtime/check/shadow.hpp"
#include "runtime/program/kernel_host.hpp"
#include "runtime/program/program.hpp"

namespace vcc::detail {

class Checker : edf::CheckHooks {
 public:
  // Has to see the buffers before the launch declares its outputs defined.
  Checker(const Program& program, std::span<const Slot> arguments, const std::vector<BufferRef>& buffers);

  // Throws vcc::Error for a fault.
  void run(const Code& code, KernelHost& host, std::span<Slot> results);

 private:
  struct Parameter {
    const edf::TensorUse* use;
    Buffer* buffer;
    edf::ByteRange range;
    bool has_gaps;
    Shadow* shadow = nullptr;    // shared by those that overlap, and null if none of those is writable
    Zeroed<char> readable = {};  // with gaps: the cells known to be the tensor's own, or that this launch wrote
  };

  // A scratch tensor, or a local variable.
  struct Block {
    Shadow shadow;
    const char* location;
    std::uint64_t record_size = 1;
  };

  // The memory of one access: at most one of these.
  struct Place {
    Parameter* parameter = nullptr;
    Block* block = nullptr;
  };

  // The message is these three parts; the kernel may know a better middle one.
  struct Fault {
    std::string before;
    std::string cell = {};
    std::string after = {};
    bool takes_indices = false;
  };

  template <auto Member, class... Arguments>
  static auto guarded(CheckHooks* hooks, Arguments... arguments) noexcept;

  void on_enter(const char* location, std::int32_t in_order, std::int32_t rank, Index n0, Index n1, Index n2);
  void on_next() { loops_.next(); }
  void on_leave() { loops_.leave(); }
  void on_allocate(const void* address, Index bytes, const char* location);
  void on_records(const void* address, Index size);
  void on_release(const void* address);
  void on_declare(const void* address, Index bytes);
  void on_access(const edf::CheckSite* site, const void* pointer, Index size, const void* base);
  void on_bad_index(const edf::CheckSite* site, const void* address, const edf::CheckedIndex* indices, Index rank);
  void on_bad_offset(const edf::CheckSite* site, Index offset, Index size);
  void on_explain(const edf::CheckedIndex* indices, Index rank) noexcept;

  void share_shadows();
  Place locate(const edf::CheckSite& site, std::uint64_t address, const void* base);
  bool holds(Parameter& parameter, std::uint64_t address);
  void check_cells(const edf::CheckSite& site, Parameter& parameter, std::uint64_t address, std::uint64_t bytes);
  void check_race(const edf::CheckSite& site, Place place, std::uint64_t address, std::uint64_t bytes);
  std::string name_of(Place place) const;
  void report(std::string before, Place place, std::uint64_t address, std::string after = "");
  void keep_results(const KernelHost& host, std::span<const Slot> results);

  const Program& program_;
  std::vector<Slot> arguments_;
  std::vector<Parameter> parameters_;
  std::deque<Shadow> shadows_;
  std::map<std::uint64_t, Block> blocks_;
  std::vector<const edf::CheckSite*> sites_;  // by number, for those that a record names
  LoopNest loops_;
  std::optional<Fault> fault_;
  bool out_of_memory_ = false;
};

}  // namespace vcc::detail
