#include "runtime/kernel.hpp"

#include <cxxabi.h>
#include <vcc/error.hpp>

#include <atomic>
#include <deque>
#include <map>
#include <typeinfo>

#include "support/fork_safe_mutex.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

void find_axis_rules(Kernel& kernel) {
  std::map<std::string, AxisPlace> first_uses;
  const auto visit = [&](const edf::SlotRow& row, std::vector<AxisRule>& rules, bool defines) {
    for (std::size_t tensor = 0; tensor < row.tensors.size(); ++tensor) {
      for (std::size_t axis = 0; axis < row.tensors[tensor].axes.size(); ++axis) {
        const edf::AxisUse& use = row.tensors[tensor].axes[axis];
        const auto first = first_uses.find(use.name);
        if (first == first_uses.end()) {
          if (defines) first_uses.emplace(use.name, AxisPlace{tensor, axis});
        } else if (defines || use.size == dynamic) {
          rules.push_back({first->second, {tensor, axis}});
        }
      }
    }
  };
  visit(kernel.signature.parameters, kernel.parameter_rules, true);
  visit(kernel.signature.result, kernel.result_rules, false);
}

ForkSafeMutex& kernels_mutex() {
  static auto& mutex = *new ForkSafeMutex;
  return mutex;
}

Kernel& add_kernel(edf::KernelName name, const std::string& type, const std::string& signature) {
  static auto& kernels = *new std::deque<Kernel>;
  Kernel& kernel = kernels.emplace_back(Kernel{.number = kernels.size(),
                                               .name = std::move(name),
                                               .type = type,
                                               .signature_text = signature,
                                               .signature = edf::parse_signature(signature),
                                               .parameter_rules = {},
                                               .result_rules = {},
                                               .original = nullptr});
  find_axis_rules(kernel);
  return kernel;
}

}  // namespace

const Kernel& Kernel::of(KernelRecord& record) {
  const std::atomic_ref resolved(record.resolved);
  if (void* known = resolved.load(std::memory_order_acquire)) return *static_cast<Kernel*>(known);

  const std::lock_guard lock(kernels_mutex());
  if (void* known = resolved.load(std::memory_order_relaxed)) return *static_cast<Kernel*>(known);
  Kernel& kernel = add_kernel(edf::parse_kernel_name(record.mangled_id()), record.mangled_type(), record.signature);
  kernel.original = record.original;
  resolved.store(&kernel, std::memory_order_release);
  return kernel;
}

const Kernel& Kernel::of(const edf::Entry& entry) {
  const std::lock_guard lock(kernels_mutex());
  return add_kernel({{}, entry.identity.name, entry.identity.ids.front()}, entry.identity.type, entry.signature);
}

void Kernel::fail(std::string_view what) const { throw Error(cat(what, " (launch of ", name.qualified(), ')')); }

const char* name_of_thrown_type(void (*thrower)()) {
  try {
    thrower();
  } catch (...) {
    return abi::__cxa_current_exception_type()->name();
  }
  return "";
}

}  // namespace vcc::detail
