#include "runtime/tune/recorder.hpp"

#include <vcc/error.hpp>

#include <map>

#include "support/text.hpp"
#include "tuning/workload.hpp"

namespace vcc::detail {
namespace {

// Overloads share a name, so the names of the scalars stay.
std::string without_values(tuning::Request request) {
  for (edf::Json& value : request.scalars) value = value.size();
  return tuning::to_line(request);
}

}  // namespace

Recorder& Recorder::of(const fs::path& file) {
  static auto& mutex = *new ForkSafeMutex;
  static auto& recorders = *new std::map<fs::path, Recorder*>;
  const std::lock_guard lock(mutex);
  Recorder*& recorder = recorders[file];
  if (recorder == nullptr) recorder = new Recorder(file);
  return *recorder;
}

Recorder::Recorder(fs::path file) try : file_(std::move(file)) {
  std::error_code ignored;
  const std::string text = fs::is_regular_file(file_, ignored) ? read_file(file_).value_or("") : "";
  const tuning::Workload workload = tuning::parse_workload(text);
  if (workload.requests.empty() && !workload.faults.empty())
    throw Error(cat(file_.string(), " holds something other than a workload, and is left as it is"));
  for (const tuning::Request& request : workload.requests) in_file_.insert(without_values(request));
  append_to_file(file_, text.empty() || text.ends_with('\n') ? "" : "\n");
} catch (const Error& error) {
  throw Error(cat("VCC_RECORD: ", error.what()));
}

void Recorder::record(const Program& program, std::span<const Slot> arguments) {
  const Kernel& kernel = program.kernel();
  std::vector<Index> shape;
  shape.reserve(kernel.signature.shape_slots.size());
  for (const std::size_t slot : kernel.signature.shape_slots) shape.push_back(arguments[slot].bits);
  const std::lock_guard lock(mutex_);
  if (!seen_.emplace(kernel.number, std::move(shape)).second) return;
  const tuning::Request request =
      tuning::request_for(program.name(), arguments, program.signature(), program.parameter_names());
  if (!in_file_.insert(without_values(request)).second) return;
  try {
    append_to_file(file_, tuning::to_line(request));
  } catch (const Error& error) {
    warn_once("record " + file_.string(), cat("VCC_RECORD misses launches: ", error.what()));
  }
}

}  // namespace vcc::detail
