#include "c_api/library.hpp"

#include <set>

#include "support/text.hpp"

namespace vcc::c_api {
namespace {

std::set<fs::path> artifacts_at(const fs::path& path) {
  const std::string remedy = "; `vcc build` writes them";
  if (!fs::exists(path))
    throw Error(cat("there are no artifacts at ", path.string(), ", which does not exist", remedy));
  if (!fs::is_directory(path)) return {path};
  std::set<fs::path> found;
  for (const fs::path& file : fs::recursive_directory_iterator(path))
    if (file.extension() == ".bin" && !file.filename().string().starts_with('.')) found.insert(file);
  if (found.empty()) throw Error(cat("there are no artifacts in ", path.string(), remedy));
  return found;
}

void add_kernels(VccLibrary& library, const fs::path& file) {
  const std::string bytes = read_file(file).value_or("");
  const detail::DeviceListing& device = library.context->chip.device().listing();
  try {
    std::vector<edf::Entry> entries = edf::decode(bytes).entries;
    edf::keep_entries_for(entries, device.info.target, device.levels());
    std::vector<edf::Identity> added;
    for (edf::Entry& entry : entries) {
      if (const auto changed = edf::changed_source(entry, file.parent_path()))
        throw Error(cat("is stale: ", display_path(*changed), " has changed since it was built"));
      if (std::ranges::any_of(added, [&](const edf::Identity& other) { return other.same_function(entry.identity); }))
        continue;
      added.push_back(entry.identity);
      library.kernels.emplace_back(library.context, std::move(entry));
    }
  } catch (const Error& error) {
    throw Error(cat(display_path(file), ' ', error.what(), "; run `vcc build`"));
  }
}

const VccKernel& find_kernel(const VccLibrary& library, std::string_view name) {
  std::vector<const VccKernel*> found;
  std::vector<std::string> names, declarations;
  for (const VccKernel& kernel : library.kernels) {
    const std::string& own = names.emplace_back(kernel.name());
    const bool is_instance = own.starts_with(cat(name, '<')) && own.ends_with('>');
    if (own != name && kernel.declaration != name && !is_instance) continue;
    found.push_back(&kernel);
    declarations.push_back(kernel.declaration);
  }
  if (found.empty()) throw Error(cat("there is no kernel '", name, '\'', nearest_hint(name, names)));
  if (found.size() > 1) throw Error(cat("several kernels are named '", name, "': ", join(declarations, "; ")));
  return *found.front();
}

const Parameter* parameter_at(const VccKernel* kernel, std::size_t place) {
  return place < vcc_parameter_count(kernel) ? &kernel->prototype.parameters[place] : nullptr;
}

}  // namespace
}  // namespace vcc::c_api

using namespace vcc::c_api;

VccKernel::VccKernel(const SharedContext& context, vcc::edf::Entry entry)
    : context(context),
      prototype(entry),
      declaration(prototype.signature.declaration(entry.identity.name, entry.parameter_names)),
      entry_(std::move(entry)) {}

vcc::detail::ArtifactKernel& VccKernel::loaded() const {
  const std::lock_guard lock(mutex_);
  try {
    return loaded_ ? *loaded_ : loaded_.emplace(context->chip, entry_);
  } catch (const vcc::Error& error) {
    const vcc::detail::DeviceListing& device = context->chip.device().listing();
    const bool is_built = vcc::edf::best_image(entry_, device.info.target, device.levels()) != nullptr;
    fail(vcc::cat(error.what(), is_built ? "" : vcc::cat("; run `vcc build --target ", device.info.target, '`')));
  }
}

void VccKernel::fail(std::string_view what) const { throw vcc::Error(vcc::cat(what, " (launch of ", name(), ')')); }

VccStatus vcc_load(VccContext* context, const char* path, VccLibrary** library) {
  return give(library, [&] {
    auto made = std::make_unique<VccLibrary>(VccLibrary{required(context, "context").open});
    for (const vcc::fs::path& file : artifacts_at(&required(path, "path"))) add_kernels(*made, file);
    return made.release();
  });
}

// Queued work may still need the code, so the queue ends it. That task must not be what ends the context.
void vcc_unload(VccLibrary* library) {
  if (library == nullptr) return;
  const SharedContext context = std::move(library->context);
  status_of([&] {
    using namespace vcc::detail;
    drop(context->chip.queue().submit(task_of([library] { delete library; }), Work::Small));
  });
}

size_t vcc_kernel_count(const VccLibrary* library) { return library != nullptr ? library->kernels.size() : 0; }

const VccKernel* vcc_kernel_at(const VccLibrary* library, size_t index) {
  return index < vcc_kernel_count(library) ? &library->kernels[index] : nullptr;
}

VccStatus vcc_find_kernel(const VccLibrary* library, const char* name, const VccKernel** kernel) {
  return give(kernel, [&] { return &find_kernel(required(library, "library"), &required(name, "name")); });
}

const char* vcc_kernel_name(const VccKernel* kernel) { return kernel != nullptr ? kernel->name().c_str() : ""; }

const char* vcc_kernel_declaration(const VccKernel* kernel) {
  return kernel != nullptr ? kernel->declaration.c_str() : "";
}

size_t vcc_parameter_count(const VccKernel* kernel) {
  return kernel != nullptr ? kernel->prototype.parameters.size() : 0;
}

const char* vcc_parameter_name(const VccKernel* kernel, size_t parameter) {
  const Parameter* found = parameter_at(kernel, parameter);
  return found != nullptr ? found->name.c_str() : nullptr;
}

const char* vcc_parameter_type(const VccKernel* kernel, size_t parameter) {
  const Parameter* found = parameter_at(kernel, parameter);
  return found != nullptr ? found->spelling.c_str() : nullptr;
}

const char* vcc_kernel_records(const VccKernel* kernel) {
  return kernel != nullptr ? kernel->prototype.records.c_str() : "[]";
}
