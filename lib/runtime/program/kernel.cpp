#include "runtime/program/kernel.hpp"

#include <cxxabi.h>
#include <link.h>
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

std::deque<Kernel>& all_kernels() {
  static auto& kernels = *new std::deque<Kernel>;
  return kernels;
}

// Whether its record is gone, or is now that of a library which was loaded in the same place. No library is unmapped
// during the walk, so the record can be read there.
bool is_unloaded(Kernel& kernel) {
  const auto holds_record = [](dl_phdr_info* object, std::size_t, void* state) {
    const auto* sought = static_cast<const Kernel*>(state);
    for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const std::uintptr_t offset =
          reinterpret_cast<std::uintptr_t>(sought->record) - object->dlpi_addr - segment.p_vaddr;
      if (segment.p_type == PT_LOAD && offset < segment.p_memsz && segment.p_memsz - offset >= sizeof(KernelRecord))
        return sought->record->resolved == sought ? 1 : 0;
    }
    return 0;
  };
  return kernel.record != nullptr && dl_iterate_phdr(holds_record, &kernel) == 0;
}

Kernel* take_over(const edf::KernelName& name, const std::string& type, const std::string& signature) {
  for (Kernel& kernel : all_kernels()) {
    if (kernel.name.id != name.id || kernel.type != type || kernel.signature_text != signature || !is_unloaded(kernel))
      continue;
    ++kernel.takeovers;
    return &kernel;
  }
  return nullptr;
}

Kernel& add_kernel(edf::KernelName name, const std::string& type, const std::string& signature) {
  std::deque<Kernel>& kernels = all_kernels();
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
  const edf::KernelName name = edf::parse_kernel_name(record.mangled_id());
  Kernel* abandoned = take_over(name, record.mangled_type(), record.signature);
  Kernel& kernel = abandoned != nullptr ? *abandoned : add_kernel(name, record.mangled_type(), record.signature);
  kernel.record = &record;
  kernel.original = record.original;
  resolved.store(&kernel, std::memory_order_release);
  return kernel;
}

const Kernel& Kernel::of(const edf::Entry& entry) {
  const std::lock_guard lock(kernels_mutex());
  for (const Kernel& kernel : all_kernels())
    if (kernel.record == nullptr && kernel.name.function == entry.identity.name &&
        kernel.name.id == entry.identity.ids.front() && kernel.type == entry.identity.type &&
        kernel.signature_text == entry.signature)
      return kernel;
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
