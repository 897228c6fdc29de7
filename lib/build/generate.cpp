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

// The most steps of a product that share a lane, or 0 if it has no product.
unsigned dot_steps(const edf::Image& image) {
  unsigned most = 0;
  for (const edf::LoopNote& note : image.variants.front().loops)
    if (const compiler::Schedule schedule = compiler::parse_schedule(note.schedule);
        schedule.form == compiler::Form::Product)
      most = std::max(most, schedule.dot);
  return most;
}

// Null unless it could help. Where a level has dot products of pairs, a product without those has no bytes either.
const edf::Machine* extension_for(const edf::Image& image) {
  const bool has_pairs = edf::machine_named(image.level).has(edf::Feature::DotPairs);
  return dot_steps(image) > (has_pairs ? 1 : 0) ? edf::extension_of(image.level) : nullptr;
}

struct Wanted {
  BuiltKernel* kernel;
  std::string level;
};

// The key holds no source, so an edit that leaves a kernel's bitcode alone costs it no code generation.
// Returns the extensions that are worth a try.
std::vector<Wanted> add_images(Session& session, const std::vector<Wanted>& images) {
  std::vector<Task> tasks;
  for (const Wanted& wanted : images) {
    const edf::Entry& entry = wanted.kernel->entry;
    tasks.push_back({cat(hash_text(entry.bitcode), wanted.level, ' ', entry.identity.name, entry.signature,
                         entry.fast_math, entry.checked),
                     "compiling " + entry.identity.name,
                     [&] { return to_bytes(compiler::compile(entry, wanted.level)); },
                     {},
                     &wanted.kernel->seconds});
  }
  std::vector<Wanted> extensions;
  for (const auto& [wanted, result] : llvm::zip(images, session.perform(tasks))) {
    BuiltKernel& kernel = *wanted.kernel;
    kernel.compiled |= result.fresh;
    if (result.failed) {
      kernel.problems = {kernel.compiler_fault(result.text)};
      continue;
    }
    auto image = from_bytes<edf::Image>(result.text);
    if (edf::machine_named(image.level).extends != nullptr && dot_steps(image) < 4) continue;
    if (const edf::Machine* extension = extension_for(image)) extensions.push_back({&kernel, extension->level});
    remark_on_slow_loops(kernel, kernel.entry.images.emplace_back(std::move(image)));
  }
  return extensions;
}

}  // namespace

void generate_code(Session& session, std::vector<BuiltKernel>& kernels, const std::vector<std::string>& levels) {
  std::vector<Wanted> images;
  for (BuiltKernel& kernel : kernels)
    for (const std::string& level : levels)
      if (kernel.problems.empty()) images.push_back({&kernel, level});
  while (!images.empty()) images = add_images(session, images);
}

}  // namespace vcc::build
