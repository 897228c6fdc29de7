#include "build/generate.hpp"

#include "build/records.hpp"
#include "compiler/image.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace vcc::build {
namespace {

// A note names its file by the last part of the path.
Location place_of(const edf::LoopNote& note, const BuiltKernel& kernel) {
  const auto [rest, column] = llvm::StringRef(note.location).rsplit(':');
  const auto [name, line] = rest.rsplit(':');
  const auto has_name = [&](const edf::Source& source) { return fs::path(source.path).filename() == name.str(); };
  Location place = kernel.location;
  if (llvm::count_if(kernel.entry.sources, has_name) != 1 || line.getAsInteger(10, place.line) ||
      column.getAsInteger(10, place.column))
    return kernel.location;
  place.file = llvm::find_if(kernel.entry.sources, has_name)->path;
  return place;
}

// Empty if there is nothing to say.
std::string remark_on(const edf::LoopNote& note, const edf::Image& image) {
  const compiler::Schedule schedule = compiler::parse_schedule(note.schedule);
  if (schedule.copies_cells)
    return "this loop will be slow on a GPU: it runs on the host, which has to copy the cells that it touches; use "
           "vcc::parallel_for or a reduction";
  // One common level speaks for all.
  const edf::Machine& machine = edf::machine_named(image.level);
  const bool is_telling = machine.has(edf::Feature::WorthTuning) && !machine.has(edf::Feature::MaskRegisters);
  return schedule.heavy && is_telling && !note.reason.empty()
             ? "this loop has much work and stays scalar, because " + note.reason
             : "";
}

void remark_on_slow_loops(BuiltKernel& kernel, const edf::Image& image) {
  for (const edf::LoopNote& note : image.variants.front().loops) {
    const Diagnostic remark{place_of(note, kernel), remark_on(note, image), {}, "remark"};
    if (remark.message.empty()) continue;
    if (llvm::none_of(kernel.warnings, [&](const Diagnostic& made) { return made.summary() == remark.summary(); }))
      kernel.warnings.push_back(remark);
  }
}

}  // namespace

// The key holds no source, so an edit that leaves a kernel's bitcode alone costs it no code generation.
void generate_code(Session& session, std::vector<BuiltKernel>& kernels, const std::vector<std::string>& levels) {
  std::vector<BuiltKernel*> owners;
  std::vector<Task> tasks;
  for (BuiltKernel& kernel : kernels) {
    if (!kernel.problems.empty()) continue;
    const edf::Entry& entry = kernel.entry;
    for (const std::string& level : levels) {
      owners.push_back(&kernel);
      tasks.push_back({cat(hash_text(entry.bitcode), level, ' ', entry.identity.name, entry.signature, entry.fast_math,
                           entry.checked),
                       "compiling " + entry.identity.name,
                       [&] { return to_bytes(compiler::compile(entry, level)); },
                       {},
                       &kernel.seconds});
    }
  }
  for (const auto& [kernel, result] : llvm::zip(owners, session.perform(tasks))) {
    kernel->compiled |= result.fresh;
    if (result.failed) {
      kernel->problems = {kernel->compiler_fault(result.text)};
    } else {
      remark_on_slow_loops(*kernel, kernel->entry.images.emplace_back(from_bytes<edf::Image>(result.text)));
    }
  }
}

}  // namespace vcc::build
