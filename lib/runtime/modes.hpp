// Follows what skipped launches should have written.
#pragma once

namespace vcc::detail {

struct Kernel;

// Once for the process.
void warn_of_skipped_data(const Kernel& writer);

// The program has read such data since this dry run began, and may have built any tensor from it.
void note_skipped_data_on_host();
bool skipped_data_is_on_host();

}  // namespace vcc::detail
