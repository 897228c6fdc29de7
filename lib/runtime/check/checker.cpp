#include "runtime/check/checker.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "layout/copy_plan.hpp"
#include "support/text.hpp"

namespace vcc::detail {

using edf::CheckSite;

namespace {

std::uint64_t number_of(const void* address) { return reinterpret_cast<std::uint64_t>(address); }

const char* verb(const CheckSite& site) {
  const bool writes = (site.touch & CheckSite::Writes) != 0;
  if ((site.touch & CheckSite::Atomic) != 0) return "atomically updates";
  return writes ? "writes" : "reads";
}

// "(Row=1, Col=2)"
std::string spell(std::span<const edf::CheckedIndex> indices) {
  std::vector<std::string> parts;
  for (const edf::CheckedIndex& index : indices) parts.push_back(cat(index.axis, '=', index.index));
  return cat('(', join(parts, ", "), ')');
}

}  // namespace

// No exception may cross the kernel's frames, and nothing counts after the first fault.
template <auto Member, class... Arguments>
auto Checker::guarded(CheckHooks* hooks, Arguments... arguments) noexcept {
  Checker& self = *static_cast<Checker*>(hooks);
  try {
    if (!self.fault_ && !self.out_of_memory_) (self.*Member)(arguments...);
  } catch (const std::exception&) {
    self.out_of_memory_ = true;
  }
  return std::int32_t{self.fault_ || self.out_of_memory_ ? 1 : 0};
}

Checker::Checker(const Program& program, std::span<const Slot> arguments, const std::vector<BufferRef>& buffers)
    : CheckHooks{[](auto... operands) { guarded<&Checker::on_enter>(operands...); },
                 [](auto... operands) { guarded<&Checker::on_next>(operands...); },
                 [](auto... operands) { guarded<&Checker::on_leave>(operands...); },
                 [](auto... operands) { guarded<&Checker::on_allocate>(operands...); },
                 [](auto... operands) { guarded<&Checker::on_release>(operands...); },
                 [](auto... operands) { guarded<&Checker::on_declare>(operands...); },
                 [](auto... operands) { return guarded<&Checker::on_access>(operands...); },
                 [](CheckHooks* hooks, auto... operands) { static_cast<Checker*>(hooks)->on_explain(operands...); },
                 [](auto... operands) { guarded<&Checker::on_bad_index>(operands...); },
                 [](auto... operands) { guarded<&Checker::on_bad_offset>(operands...); },
                 [](auto... operands) { guarded<&Checker::on_records>(operands...); }},
      program_(program),
      arguments_(arguments.begin(), arguments.end()) {
  arguments_.emplace_back().address = static_cast<CheckHooks*>(this);
  for (const edf::TensorUse& use : program.kernel().signature.parameters.tensors) {
    // Under as(), a tensor shows the repeats of its data too, which have no coordinates of their own.
    const bool has_gaps = (use.is_view || !use.form->repeats()) &&
                          layout::count_cells(layout::held_cells(use.shape(arguments))) != use.span(arguments);
    Buffer* buffer = buffers[parameters_.size()].get();
    parameters_.push_back({&use, buffer, use.bytes(arguments), has_gaps});
    if (use.writable) buffer->contents().start_tracking();
  }
  share_shadows();
}

// By address and not by buffer, since two buffers may share a host's memory.
void Checker::share_shadows() {
  std::vector<Parameter*> sorted;
  sorted.reserve(parameters_.size());
  for (Parameter& parameter : parameters_) sorted.push_back(&parameter);
  std::ranges::sort(sorted, {}, [](const Parameter* parameter) { return parameter->range.begin; });
  for (auto first = sorted.begin(), last = first; first != sorted.end(); first = last) {
    edf::ByteRange range = (*first)->range;
    for (++last; last != sorted.end() && (*last)->range.begin < range.end; ++last)
      range.end = std::max(range.end, (*last)->range.end);
    if (std::none_of(first, last, [](const Parameter* parameter) { return parameter->use->writable; })) continue;
    Shadow& shadow = shadows_.emplace_back(range.begin, range.size());
    for (Parameter* parameter : std::span(first, last)) parameter->shadow = &shadow;
  }
}

void Checker::run(const Code& code, KernelHost& host, std::span<Slot> results) {
  try {
    code.run(host, arguments_, results);
  } catch (const Error&) {
    if (!fault_ && !out_of_memory_) throw;
  }
  if (out_of_memory_) throw Error("there is not enough memory to check this launch; try smaller tensors");
  if (fault_) throw Error(fault_->before + fault_->cell + fault_->after);
  for (const Parameter& parameter : parameters_)
    if (parameter.use->writable) parameter.buffer->contents().stop_tracking_if_full();
  keep_results(host, results);
}

void Checker::keep_results(const KernelHost& host, std::span<const Slot> results) {
  for (const edf::TensorUse& tensor : program_.kernel().signature.result.tensors) {
    const auto address = static_cast<std::uint64_t>(results[tensor.first_slot].bits);
    Buffer* buffer = find_buffer(host.buffers, address);
    if (buffer == nullptr) continue;
    Shadow& shadow = blocks_.at(address).shadow;
    const auto size = static_cast<std::uint64_t>(tensor.cell_size);
    if (shadow.bytes() == 0) continue;
    buffer->contents().written().assign(buffer->bytes() / size, 0);
    for (std::uint64_t cell = 0; cell < shadow.bytes() / size; ++cell)
      buffer->contents().written()[cell] = shadow.first_unwritten(address + cell * size, size) ? 0 : 1;
    buffer->contents().stop_tracking_if_full();
  }
}

void Checker::on_enter(const char* location, std::int32_t in_order, std::int32_t rank, Index n0, Index n1, Index n2) {
  loops_.enter({location, in_order != 0, rank, {n0, n1, n2}});
}

void Checker::on_allocate(const void* address, Index bytes, const char* location) {
  blocks_.insert_or_assign(number_of(address),
                           Block{Shadow(number_of(address), static_cast<std::uint64_t>(bytes)), location});
}

void Checker::on_records(const void* address, Index size) {
  blocks_.at(number_of(address)).record_size = static_cast<std::uint64_t>(size);
}

void Checker::on_release(const void* address) { blocks_.erase(number_of(address)); }

void Checker::on_declare(const void* address, Index bytes) {
  if (!blocks_.contains(number_of(address))) on_allocate(address, bytes, nullptr);
  blocks_.at(number_of(address)).shadow.set_birth(loops_.depth());
}

Checker::Place Checker::locate(const CheckSite& site, std::uint64_t address, const void* base) {
  if (site.origin >= 0) return {&parameters_[static_cast<std::size_t>(site.origin)]};
  const bool is_known = site.origin != CheckSite::Unknown;
  if (auto after = blocks_.upper_bound(is_known ? number_of(base) : address); after != blocks_.begin()) {
    auto& [begin, block] = *--after;
    if (is_known ? begin == number_of(base) : block.shadow.contains(address, 1)) return {nullptr, &block};
  }
  if (is_known) return {};
  // Of the parameters that overlap here, the best one has this very cell, and may do this to it.
  Parameter* best = nullptr;
  int best_score = 0;
  for (Parameter& parameter : parameters_) {
    if (address < parameter.range.begin || address >= parameter.range.end) continue;
    const bool may = parameter.use->writable || (site.touch & CheckSite::Writes) == 0;
    const int score = 1 + (holds(parameter, address) ? 2 : 0) + (may ? 1 : 0);
    if (score > best_score) std::tie(best, best_score) = std::pair(&parameter, score);
  }
  return {best};
}

bool Checker::holds(Parameter& parameter, std::uint64_t address) {
  if (!parameter.has_gaps) return true;
  const auto size = static_cast<std::uint64_t>(parameter.use->cell_size);
  const std::uint64_t cell = (address - parameter.range.begin) / size;
  char& known = parameter.readable.get(parameter.range.size() / size)[cell];
  if (known == 0 && parameter.use->coordinates(arguments_, static_cast<Index>(cell))) known = 1;
  return known != 0;
}

void Checker::on_access(const CheckSite* site, const void* pointer, Index size, const void* base) {
  const std::uint64_t address = number_of(pointer);
  const auto bytes = static_cast<std::uint64_t>(size);
  if (bytes == 0) return;
  const Place place = locate(*site, address, base);
  if (place.parameter == nullptr && place.block == nullptr) {
    if (site->origin == CheckSite::Scratch)
      fault_ = {cat(site->location, ": the kernel ", verb(*site), " a scratch tensor that no longer exists")};
    return;
  }
  const edf::ByteRange range =
      place.parameter != nullptr
          ? place.parameter->range
          : edf::ByteRange{place.block->shadow.begin(), place.block->shadow.begin() + place.block->shadow.bytes()};
  if (address < range.begin || address > range.end || bytes > range.end - address) {
    fault_ = {cat(site->location, ": address out of range: the kernel ", verb(*site), ' ', counted(bytes, "byte"),
                  " at offset ", static_cast<Index>(address - range.begin), " of ", name_of(place), ", which has ",
                  counted(range.size(), "byte"))};
    return;
  }

  check_race(*site, place, address, bytes);
  if (fault_) return;
  if (place.parameter != nullptr) return check_cells(*site, *place.parameter, address, bytes);
  Shadow& shadow = place.block->shadow;
  if (shadow.is_variable()) return;
  if ((site->touch & CheckSite::Reads) == 0) {
    const std::uint64_t record = place.block->record_size;
    const std::uint64_t lead = (address - range.begin) % record;
    return shadow.mark_written(address - lead, (lead + bytes + record - 1) / record * record);
  }
  if (const auto unwritten = shadow.first_unwritten(address, bytes))
    report(cat(site->location, ": uninitialised cell: the kernel ", verb(*site), ' '), place, *unwritten);
}

void Checker::check_cells(const CheckSite& site, Parameter& parameter, std::uint64_t address, std::uint64_t bytes) {
  Buffer& buffer = *parameter.buffer;
  std::vector<char>& written = buffer.contents().written();
  if (written.empty() && buffer.contents().defined() == Defined::All && !parameter.has_gaps) return;
  const auto size = static_cast<std::uint64_t>(parameter.use->cell_size);
  const std::uint64_t origin = buffer.address();
  for (std::uint64_t cell = (address - origin) / size; origin + cell * size < address + bytes; ++cell) {
    const std::uint64_t at = origin + cell * size;
    if ((site.touch & CheckSite::Reads) == 0) {
      if (!written.empty()) written[cell] = 1;
      if (parameter.has_gaps)
        parameter.readable.get(parameter.range.size() / size)[(at - parameter.range.begin) / size] = 1;
    } else if (!holds(parameter, at) || !buffer.contents().has_value(cell)) {
      return report(cat(site.location, ": uninitialised cell: the kernel ", verb(site), ' '), {&parameter}, at);
    }
  }
}

void Checker::check_race(const CheckSite& site, Place place, std::uint64_t address, std::uint64_t bytes) {
  Shadow* shadow = place.parameter != nullptr ? place.parameter->shadow : &place.block->shadow;
  if (shadow == nullptr) return;
  const auto number = static_cast<std::size_t>(site.number);
  if (sites_.size() <= number) sites_.resize(number + 1);
  sites_[number] = &site;
  const auto race = shadow->touch(address, bytes, site, loops_);
  if (!race) return;

  const CheckSite& earlier = *sites_[race->earlier.site];
  const Place other = locate(earlier, race->address, reinterpret_cast<const void*>(shadow->begin()));
  const bool is_alias = other.parameter != place.parameter && other.parameter != nullptr;
  const LoopNest::Loop& loop = *race->loop;
  report(cat(site.location, ": race in the parallel loop at ", loop.location, ": iteration ",
             loop.describe(loops_.now()), ' ', verb(site), ' '),
         place, race->address,
         cat(", which iteration ", loop.describe(race->earlier.moment), ' ', verb(earlier),
             is_alias ? " through " + name_of(other) : "", " at ", earlier.location));
}

void Checker::on_bad_index(const CheckSite* site, const void* address, const edf::CheckedIndex* indices, Index rank) {
  const std::span given(indices, static_cast<std::size_t>(rank));
  const auto bad = std::ranges::find_if(given, [](auto& axis) { return axis.index < 0 || axis.index >= axis.extent; });
  fault_ = {cat(site->location, ": index out of range: ", name_of(locate(*site, number_of(address), address)),
                " has no cell ", spell(given))};
  if (bad != given.end()) fault_->after = cat(", since the size of ", bad->axis, " is ", bad->extent);
}

void Checker::on_bad_offset(const CheckSite* site, Index offset, Index size) {
  fault_ = {cat(site->location, ": index out of range: the kernel ", verb(*site), " at offset ", offset, " of a ",
                site->origin == CheckSite::Local ? "local variable" : "constant", ", which has ",
                counted(static_cast<std::size_t>(size), "byte"))};
}

void Checker::on_explain(const edf::CheckedIndex* indices, Index rank) noexcept try {
  if (fault_ && fault_->takes_indices) fault_->cell = " at " + spell({indices, static_cast<std::size_t>(rank)});
} catch (const std::exception&) {
  out_of_memory_ = true;
}

std::string Checker::name_of(Place place) const {
  if (place.parameter != nullptr) return program_.describe_parameter(place.parameter->use->parameter);
  if (place.block == nullptr) return "a view";
  return place.block->shadow.is_variable() ? "a captured variable"
                                           : cat("the tensor allocated at ", place.block->location);
}

void Checker::report(std::string before, Place place, std::uint64_t address, std::string after) {
  fault_ = {std::move(before) + name_of(place), "", std::move(after), place.parameter == nullptr};
  if (place.parameter == nullptr) {
    fault_->cell = cat(" at offset ", address - place.block->shadow.begin());
    return;
  }
  const edf::TensorUse& use = *place.parameter->use;
  const Index cell = static_cast<Index>(address - place.parameter->range.begin) / use.cell_size;
  const auto coordinates = use.coordinates(arguments_, cell);
  if (use.is_span) {
    fault_->cell = cat(" at [", cell, ']');
    return;
  }
  if (!coordinates) {
    fault_->cell = cat(" at cell ", cell, " from its first, which is padding or a gap");
    return;
  }
  std::vector<edf::CheckedIndex> indices;
  indices.reserve(use.axes.size());
  for (const edf::AxisUse& axis : use.axes) indices.push_back({axis.name.c_str(), (*coordinates)[indices.size()], 0});
  fault_->cell = " at " + spell(indices);
}

}  // namespace vcc::detail
