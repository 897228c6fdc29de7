#include "runtime/program/module.hpp"

#include <algorithm>

#include <vcc/error.hpp>
#include "runtime/program/finalized.hpp"
#include "runtime/program/kernel_host.hpp"
#include "runtime/program/print_buffer.hpp"

namespace vcc::detail {
namespace {

VccLaunch launch_of(KernelHost& host, std::span<const Slot> arguments, std::span<Slot> results) {
  VccLaunch launch{};
  launch.arguments = reinterpret_cast<const std::uint64_t*>(arguments.data());
  launch.argument_count = arguments.size();
  launch.results = reinterpret_cast<std::uint64_t*>(results.data());
  launch.result_count = results.size();
  host.serve(launch);
  return launch;
}

}  // namespace

bool Fit::allows(const edf::Variant& variant) const {
  const auto holds = [&](const edf::Guard& guard) {
    return guard.slot < arguments_.size() && arguments_[guard.slot].bits == guard.value;
  };
  const auto is_short = [&](std::size_t slot) {
    return slot < arguments_.size() && edf::is_short(arguments_[slot].bits);
  };
  return std::ranges::all_of(variant.guards, holds) && std::ranges::all_of(variant.short_slots, is_short) &&
         (!variant.disjoint || writes_are_disjoint());
}

bool Fit::writes_are_disjoint() const {
  const auto& tensors = signature_.parameters.tensors;
  for (const edf::TensorUse& written : tensors) {
    if (!written.writable) continue;
    const edf::ByteRange range = written.bytes(arguments_);
    for (const edf::TensorUse& other : tensors)
      if (&other != &written && range.overlaps(other.bytes(arguments_))) return false;
  }
  return true;
}

Module::Module(const Device& device, const Settings& settings, const std::string& kernel, const edf::Image& image,
               std::vector<std::string> formats)
    : device_(device), kernel_(kernel), formats_(std::move(formats)), variants_(image.variants) {
  std::vector<const char*> symbols;
  symbols.reserve(variants_.size());
  for (const edf::Variant& variant : variants_) symbols.push_back(variant.symbol.c_str());
  VccImage source{kernel.c_str(), image.code.data(), image.code.size(), symbols.data(),
                  static_cast<std::uint32_t>(symbols.size())};
  std::string assembled;
  if (device.listing().driver->assemble != nullptr) {
    assembled = assembled_code(image, source, device.listing(), settings);
    source.code = assembled.data();
    source.code_size = assembled.size();
  }
  handle_ = device.load(source);
}

Module::~Module() { device_.unload(handle_); }

void Module::run(std::uint32_t position, KernelHost& host, std::span<const Slot> arguments,
                 std::span<Slot> results) const {
  device_.run(handle_, position, launch_of(host, arguments, results));
}

VccTicket* Code::start(KernelHost& host, std::span<const Slot> arguments, std::span<Slot> results,
                       std::span<const VccLateArgument> late) const {
  return module->device_.start(module->handle_, position, launch_of(host, arguments, results), late);
}

void Code::run(KernelHost& host, std::span<const Slot> arguments, std::span<Slot> results) const {
  if (module->formats_.empty()) return module->run(position, host, arguments, results);
  const PrintBuffer buffer(*host.memory);
  std::vector<Slot> with_buffer(arguments.begin(), arguments.end());
  with_buffer.push_back({static_cast<Index>(buffer.address())});
  std::exception_ptr failure;
  try {
    module->run(position, host, with_buffer, results);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  // What was printed before a failure may explain it.
  if (!host.is_rehearsal) buffer.print(module->formats_, module->kernel_);
  if (failure) std::rethrow_exception(failure);
}

std::vector<Code> Module::all() const {
  std::vector<Code> codes;
  codes.reserve(variants_.size());
  for (std::uint32_t position = 0; position < variants_.size(); ++position) codes.push_back({this, position});
  return codes;
}

Code Module::named(std::string_view variant) const {
  for (std::uint32_t position = 0; position < variants_.size(); ++position)
    if (variants_[position].name == variant) return {this, position};
  return {};
}

Code Module::first_allowed(const Fit& fit) const {
  for (std::uint32_t position = 0; position < variants_.size(); ++position)
    if (fit.allows(variants_[position])) return {this, position};
  return {};
}

}  // namespace vcc::detail
