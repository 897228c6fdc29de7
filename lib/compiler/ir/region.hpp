// A parallel loop or a reduction, as the portable IR holds it: an opaque call, which no LLVM pass can take apart.
//
//   call @vcc.region(ptr @body, ptr @merge, ptr %total, i64 %n0, i64 %n1, i64 %n2, captures...)
//   define @body(i64 %i0, i64 %i1, i64 %i2, ptr %partial, captures...)    one iteration
//   define @merge(ptr %partial, ptr %other, captures...)                  folds *other into *partial; has no region
//
// There are always three indices, and the last is innermost; a region of lower rank has leading counts of 1. In a
// reduction, *total is the identity before the call and the result after it. A parallel_for has null for both.
#pragma once

#include <llvm/IR/Instructions.h>
#include <vcc/detail/region.hpp>

#include <array>
#include <vector>

namespace vcc::compiler {

using detail::RegionKind;

inline constexpr llvm::StringLiteral region_name = "vcc.region";
inline constexpr unsigned region_axes = 3;

template <class T>
using PerAxis = std::array<T, region_axes>;

struct RegionTraits {
  RegionKind kind = RegionKind::Loop;
  unsigned rank = 1;
  std::uint64_t total_size = 0;
  llvm::Align total_alignment;
  std::string location;
};

class Region {
 public:
  static constexpr unsigned first_count = 3;
  static constexpr unsigned first_capture = first_count + region_axes;  // of the call
  static constexpr unsigned first_body_capture = region_axes + 1;
  static constexpr unsigned first_merge_capture = 2;

  explicit Region(llvm::CallInst* call) : call_(call) {}

  // The regions that `function` itself calls, in order.
  static std::vector<Region> in(llvm::Function& function);

  static llvm::FunctionCallee declare(llvm::Module& module);
  static void describe(llvm::Function& body, const RegionTraits& traits);

  llvm::CallInst& call() const { return *call_; }
  llvm::Function& body() const { return *llvm::cast<llvm::Function>(call_->getArgOperand(0)); }
  llvm::Function& merge() const { return *llvm::cast<llvm::Function>(call_->getArgOperand(1)); }  // of a reduction
  llvm::Value* total() const { return call_->getArgOperand(2); }
  llvm::Value* count(unsigned axis) const { return call_->getArgOperand(first_count + axis); }
  llvm::SmallVector<llvm::Value*> captures() const;
  RegionTraits traits() const;
  RegionKind kind() const;
  bool is_reduction() const;
  unsigned first_axis() const { return region_axes - traits().rank; }

  // The body, and a reduction's merge.
  llvm::SmallVector<llvm::Function*, 2> functions() const;

  // What the caller passes for a parameter of the body: a capture, the total for the partial, a count for an index.
  llvm::Value* operand_for(const llvm::Argument& parameter) const;

 private:
  llvm::CallInst* call_;
};

// Which capture `value` is, if it is a parameter of a body that stands for one.
std::optional<unsigned> capture_number(const llvm::Value* value);
inline bool is_capture(const llvm::Value* value) { return capture_number(value).has_value(); }

// Parents before the regions nested in them.
std::vector<Region> all_regions(llvm::Function& entry);

// Whether the function, or a region inside it, calls vcc_fail.
bool can_fail(llvm::Function& function);

// The region whose body `function` is, if it is one.
std::optional<Region> region_of(llvm::Function& function);

// Why a loop that the user wrote as parallel has to run in order. These stay with the module, for `vcc inspect`.
void note_ordered_loop(llvm::Module& module, llvm::StringRef location, llvm::StringRef reason);
llvm::SmallVector<std::pair<std::string, std::string>> ordered_loops(const llvm::Module& module);

}  // namespace vcc::compiler
