// Follows what the launches that a dry run skipped should have written.
#pragma once

#include <atomic>

#include "edf/kernel_name.hpp"

namespace vcc::detail {

// Of one buffer.
class History {
 public:
  // The skipped launch that should have been the last to write here, if there is one.
  const edf::KernelName* skipped_writer() const { return skipped_writer_.load(std::memory_order_relaxed); }

  // Whether any cell may stem from what a skipped launch should have written.
  bool is_suspect() const { return suspect_.load(std::memory_order_relaxed); }

  void set(const edf::KernelName* skipped_writer, bool suspect) {
    skipped_writer_.store(skipped_writer, std::memory_order_relaxed);
    suspect_.store(suspect, std::memory_order_relaxed);
  }

 private:
  std::atomic<const edf::KernelName*> skipped_writer_{nullptr};
  std::atomic<bool> suspect_{false};
};

// Once for the process.
void warn_of_skipped_data(const edf::KernelName& writer);

// The program has read such data since this dry run began, and may have built any tensor from it.
void note_skipped_data_on_host();
void forget_skipped_data_on_host();
bool skipped_data_is_on_host();

}  // namespace vcc::detail
