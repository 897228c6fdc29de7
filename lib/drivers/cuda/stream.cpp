#include "drivers/cuda/stream.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "drivers/gpu/strided_copy.hpp"
#include "support/guarded.hpp"

namespace vcc::cuda {
namespace {

using Current = Card::Current;

// The host fills one stage while the GPU empties the other.
constexpr std::uint64_t stage_bytes = 2 << 20;

class Kernel final : public gpu::Kernel {
 public:
  Kernel(Card& card, Handle stream, Handle module, const std::string& name) : card_(card), stream_(stream) {
    const Current call(card);
    call(&Api::find_function, &function_, module, name.c_str());
    call(&Api::function_attribute, &most_threads_, most_threads_of_function, function_);
  }

  std::uint32_t most_threads() const override { return static_cast<std::uint32_t>(most_threads_); }

  void launch(const gpu::Grid& grid, std::span<std::uint64_t> words, std::span<const VccAddress>) override {
    parameters_.resize(words.size());
    std::ranges::transform(words, parameters_.begin(), [](std::uint64_t& word) { return &word; });
    const auto& [blocks, threads] = grid;
    Current{card_}(&Api::launch, function_, blocks[0], blocks[1], blocks[2], threads[0], threads[1], threads[2], 0,
                   stream_, parameters_.data(), nullptr);
  }

 private:
  Card& card_;
  Handle stream_;
  Handle function_ = nullptr;
  int most_threads_ = 0;
  std::vector<void*> parameters_;
};

class Code final : public gpu::Code {
 public:
  Code(Card& card, Handle stream, const std::string& kernels) : card_(card), stream_(stream) {
    Handle module = nullptr;
    Current{card}(&Api::load_module, &module, kernels.c_str());
    module_ = {module, {&card, &Api::unload_module}};
  }

  std::unique_ptr<gpu::Kernel> find(const std::string& name) override {
    return std::make_unique<Kernel>(card_, stream_, module_.get(), name);
  }

 private:
  Card& card_;
  Handle stream_;
  Owned module_;
};

class Stream final : public gpu::CommandQueue {
 public:
  explicit Stream(Card& card) : card_(card) {
    Handle stream = nullptr;
    Current{card}(&Api::create_stream, &stream, stream_does_not_block);
    stream_ = {stream, {&card, &Api::destroy_stream}};
  }

  bool has_warps() const override { return true; }

  VccAddress allocate(std::uint64_t bytes) override {
    Address address = 0;
    Current{card_}(&Api::allocate, &address, bytes);
    return address;
  }

  // CUDA does not promise that a free waits for the kernels that still use the memory.
  void free(VccAddress address) noexcept override {
    VccMessage ignored;
    guarded(&ignored, [&] {
      finish();
      Current{card_}(&Api::free, address);
    });
  }

  std::unique_ptr<gpu::Code> load(const std::string& kernels) override {
    return std::make_unique<Code>(card_, stream_.get(), kernels);
  }

  std::string_view copy_kernels() const override { return gpu::copy_kernels_for_cuda(); }

  gpu::HostBuffer host_buffer(std::uint64_t bytes) override {
    Handle memory = nullptr;
    Current{card_}(&Api::allocate_pinned, &memory, bytes, 0);
    return {static_cast<char*>(memory), Release{&card_, &Api::free_pinned}};
  }

  void upload(VccAddress to, const void* from, std::uint64_t bytes) override {
    Current{card_}(&Api::upload, to, from, bytes, stream_.get());
  }

  void download(void* to, VccAddress from, std::uint64_t bytes) override {
    Current{card_}(&Api::download, to, from, bytes, stream_.get());
  }

  void write(VccAddress to, const void* from, std::uint64_t bytes) override {
    const Current call(card_);
    for (std::uint64_t done = 0; done < bytes; done += stage_bytes) {
      const Stage& stage = stage_for(done, call);
      const std::uint64_t part = std::min(stage_bytes, bytes - done);
      call(&Api::wait_for_event, stage.copied.get());
      std::memcpy(stage.memory.get(), static_cast<const char*>(from) + done, part);
      call(&Api::upload, to + done, stage.memory.get(), part, stream_.get());
      call(&Api::record_event, stage.copied.get(), stream_.get());
    }
    call(&Api::wait_for_stream, stream_.get());
  }

  void read(void* to, VccAddress from, std::uint64_t bytes) override {
    const Current call(card_);
    const auto request = [&](std::uint64_t done) {
      const Stage& stage = stage_for(done, call);
      call(&Api::download, stage.memory.get(), from + done, std::min(stage_bytes, bytes - done), stream_.get());
      call(&Api::record_event, stage.copied.get(), stream_.get());
    };
    request(0);
    for (std::uint64_t done = 0; done < bytes; done += stage_bytes) {
      if (bytes - done > stage_bytes) request(done + stage_bytes);
      const Stage& stage = stage_for(done, call);
      call(&Api::wait_for_event, stage.copied.get());
      std::memcpy(static_cast<char*>(to) + done, stage.memory.get(), std::min(stage_bytes, bytes - done));
    }
  }

  void copy(VccAddress to, VccAddress from, std::uint64_t bytes) override {
    Current{card_}(&Api::copy, to, from, bytes, stream_.get());
  }

  void finish() override { Current{card_}(&Api::wait_for_stream, stream_.get()); }

  // What the program has queued on CUDA's default stream so far, which may be writing that memory, then comes first.
  void admit(VccAddress address, std::uint64_t bytes) override {
    const Current call(card_);
    int ordinal = 0;
    Address start = 0;
    std::size_t size = 0;
    try {
      call(&Api::pointer_attribute, &ordinal, Ordinal, address);
      call(&Api::pointer_attribute, &start, RangeStart, address);
      call(&Api::pointer_attribute, &size, RangeSize, address);
    } catch (const Error& error) {
      throw Error(cat("CUDA did not allocate that memory (", error.what(), "); Context::share takes the host's"));
    }
    if (ordinal != card_.ordinal())
      throw Error(cat("the memory is on cuda:", ordinal, ", but the context is on cuda:", card_.ordinal()));
    if (bytes > start + size - address)
      throw Error(cat("the tensor reaches ", byte_size(bytes - (start + size - address)),
                      " past the end of CUDA's allocation"));
    const Owned event = new_event(call);
    call(&Api::record_event, event.get(), nullptr);
    call(&Api::follow_event, stream_.get(), event.get(), 0);
  }

 private:
  struct Stage {
    gpu::HostBuffer memory;
    Owned copied;
  };

  Owned new_event(const Current& call) {
    Handle event = nullptr;
    call(&Api::create_event, &event, event_is_not_timed);
    return {event, {&card_, &Api::destroy_event}};
  }

  const Stage& stage_for(std::uint64_t offset, const Current& call) {
    Stage& stage = stages_[offset / stage_bytes % stages_.size()];
    if (stage.copied != nullptr) return stage;
    stage.memory = host_buffer(stage_bytes);
    stage.copied = new_event(call);
    return stage;
  }

  Card& card_;
  Owned stream_;
  std::array<Stage, 2> stages_;
};

}  // namespace

std::unique_ptr<gpu::CommandQueue> open_stream(Card& card) { return std::make_unique<Stream>(card); }

}  // namespace vcc::cuda
