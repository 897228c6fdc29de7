// What the runtime knows of a kernel from the program alone.
#pragma once

#include <vcc/detail/runtime.hpp>

#include <string>
#include <vector>

#include "edf/artifact.hpp"
#include "edf/kernel_name.hpp"
#include "edf/signature.hpp"

namespace vcc::detail {

// An axis of one of the tensors in a SlotRow.
struct AxisPlace {
  std::size_t tensor;
  std::size_t axis;
};

// An axis that must have the size that it has at its first use among the parameters.
struct AxisRule {
  AxisPlace first;
  AxisPlace other;
};

struct Kernel {
  // Made at the first launch, and kept for the life of the process. If its library is unloaded, the next that has a
  // kernel of this name and signature takes it over.
  static const Kernel& of(KernelRecord& record);
  // One that only an artifact knows, which has no original body.
  static const Kernel& of(const edf::Entry& entry);

  std::size_t number;  // from 0, in the order of first launch
  edf::KernelName name;
  std::string type;
  std::string signature_text;
  edf::Signature signature;
  std::vector<AxisRule> parameter_rules;
  std::vector<AxisRule> result_rules;
  void (*original)(KernelHost* host, const Slot* arguments, Slot* results);
  const KernelRecord* record = nullptr;
  unsigned takeovers = 0;  // what was loaded before the last one may be another library's code

  // "<what> (launch of demo::axpy)"
  [[noreturn]] void fail(std::string_view what) const;
};

}  // namespace vcc::detail
