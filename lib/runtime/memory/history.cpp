#include "runtime/memory/history.hpp"

#include "support/text.hpp"

namespace vcc::detail {
namespace {

std::atomic<bool> has_reached_host;

}  // namespace

void warn_of_skipped_data(const edf::KernelName& writer) {
  warn_once("dry run", cat("a tensor is read back that ", writer.qualified(),
                           " would have written, but a dry run skipped that launch"));
}

void note_skipped_data_on_host() { has_reached_host = true; }
void forget_skipped_data_on_host() { has_reached_host = false; }
bool skipped_data_is_on_host() { return has_reached_host; }

}  // namespace vcc::detail
