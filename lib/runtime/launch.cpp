// From a launch's arguments to a task on the right queue.
#include <vcc/error.hpp>

#include "runtime/context_state.hpp"
#include "runtime/kernel_host.hpp"
#include "runtime/original_body.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

Index extent_at(const edf::SlotRow& row, const Slot* slots, AxisPlace place) {
  return slots[row.tensors[place.tensor].extent_slot(place.axis)].bits;
}

class LaunchTask final : public Task {
 public:
  LaunchTask(const Kernel& kernel, ContextState& context, const Program& program, const Arguments& arguments)
      : kernel_(kernel),
        context_(context),
        program_(program),
        arguments_(arguments.slots, arguments.slots + kernel.signature.parameters.slots) {
    buffers_.reserve(kernel.signature.parameters.tensors.size());
    for (Buffer* buffer : std::span(arguments.buffers, kernel.signature.parameters.tensors.size()))
      buffers_.push_back(share_buffer(buffer));
    results_.resize(kernel.signature.result.slots);
  }

 private:
  void run() override {
    const std::vector<BufferRef> buffers = std::move(buffers_);
    for (std::size_t i = 0; i < buffers.size(); ++i)
      if (kernel_.signature.parameters.tensors[i].writable) buffers[i].get()->set_defined(Defined::All);
    try {
      KernelHost host{&context_, {}};
      if (program_.module() != nullptr) {
        run_compiled(host);
      } else {
        run_original_body(kernel_, host, arguments_, buffers, results_);
      }
      collect_tensors(host, buffers);
    } catch (const std::exception& error) {
      kernel_.fail(error.what());
    }
  }

  void run_compiled(KernelHost& host) {
    VccLaunch launch{};
    launch.arguments = reinterpret_cast<const std::uint64_t*>(arguments_.data());
    launch.argument_count = arguments_.size();
    launch.results = reinterpret_cast<std::uint64_t*>(results_.data());
    launch.result_count = results_.size();
    host.serve(launch);
    context_.device().run(program_.module(), program_.choose_variant(arguments_), launch);
  }

  // A returned tensor is one that the kernel allocated, or one that was moved into it.
  void collect_tensors(const KernelHost& host, const std::vector<BufferRef>& arguments) {
    const edf::Signature& signature = kernel_.signature;
    for (const edf::TensorUse& tensor : signature.result.tensors) {
      const auto address = static_cast<VccAddress>(results_[tensor.first_slot].bits);
      Buffer* buffer = find_buffer(host.buffers, address);
      if (buffer == nullptr) buffer = find_buffer(arguments, address);
      if (buffer == nullptr) throw Error("the returned tensor has no memory: it was default-constructed or moved from");
      buffer->set_cell_size(tensor.cell_size);
      buffer->set_defined(Defined::All);
      result_buffers_.push_back(share_buffer(buffer));
    }
    for (const auto& [first, other] : kernel_.result_rules) {
      const Index given = extent_at(signature.parameters, arguments_.data(), first);
      const Index returned = extent_at(signature.result, results_.data(), other);
      const edf::TensorUse& source = signature.parameters.tensors[first.tensor];
      if (given != returned)
        throw Error(cat("axis ", source.axes[first.axis].name, " is ", returned, " in the result but ", given, " in ",
                        program_.describe_parameter(source.parameter)));
    }
  }

  const Kernel& kernel_;
  ContextState& context_;  // its buffers keep it alive, and so does a vcc::Context until its queue is empty
  const Program& program_;
  std::vector<Slot> arguments_;
  std::vector<BufferRef> buffers_;
};

ContextState& find_context(const Kernel& kernel, const Arguments& arguments) {
  ContextState* context = arguments.context;
  const auto& tensors = kernel.signature.parameters.tensors;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const Buffer* buffer = arguments.buffers[i];
    if (buffer == nullptr)
      kernel.fail(
          cat("argument ", tensors[i].parameter + 1, " has no memory: it was default-constructed or moved from"));
    if (context != nullptr && buffer->context() != context)
      kernel.fail(cat("argument ", tensors[i].parameter + 1,
                      " belongs to another context than the other arguments; move its data with Context::copy"));
    context = buffer->context();
  }
  return context != nullptr ? *context : ContextState::implicit(arguments.cpu_only);
}

void check_axes(const Kernel& kernel, const Program& program, const Slot* slots) {
  const edf::SlotRow& row = kernel.signature.parameters;
  for (const auto& [first, other] : kernel.parameter_rules) {
    const Index expected = extent_at(row, slots, first);
    const Index found = extent_at(row, slots, other);
    if (expected != found)
      kernel.fail(cat("axis ", row.tensors[first.tensor].axes[first.axis].name, " is ", expected, " in ",
                      program.describe_parameter(row.tensors[first.tensor].parameter), " but ", found, " in ",
                      program.describe_parameter(row.tensors[other.tensor].parameter)));
  }
}

}  // namespace

Task* queue_launch(KernelRecord& record, const Arguments& arguments) {
  const Kernel& kernel = Kernel::of(record);
  ContextState& context = find_context(kernel, arguments);
  const Program& program = context.program(kernel);
  check_axes(kernel, program, arguments.slots);
  if (!program.problem().empty() && context.settings().fallback == Fallback::Error)
    kernel.fail(cat("VCC_FALLBACK=error forbids running the original body, and ", program.problem()));
  const bool small = program.is_small({arguments.slots, kernel.signature.parameters.slots});
  return context.queue().submit(std::make_unique<LaunchTask>(kernel, context, program, arguments),
                                small ? Work::Small : Work::Large);
}

void reject_integer(KernelRecord& record, int parameter, bool negative, std::uint64_t bits) {
  const Kernel& kernel = Kernel::of(record);
  kernel.fail(cat("argument ", parameter + 1, " is ", negative ? cat(static_cast<Index>(bits)) : cat(bits),
                  ", which does not fit in ",
                  kernel.signature.parameters.types.at(static_cast<std::size_t>(parameter))));
}

void reject_two_contexts(KernelRecord& record) { Kernel::of(record).fail("the arguments name two different contexts"); }

}  // namespace vcc::detail
