#include "runtime/mirrors.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "runtime/chips/spread.hpp"
#include "runtime/context_state.hpp"
#include "runtime/strided_copy.hpp"
#include "runtime/window.hpp"
#include "support/text.hpp"

namespace vcc::detail {

BufferRef Mirrors::add(const Window& host, Index cells) {
  const layout::Shape shape = shape_of(host);
  const auto bytes = static_cast<std::uint64_t>(cells * host.cell_size);
  char* const begin = static_cast<char*>(const_cast<void*>(host.address));
  Mirror mirror{begin, begin + bytes, host.cell_size, {}};
  if (!shape.has_dense_strides()) mirror.cells = layout::held_cells(shape);

  const Pool::Block block = context_.pool().take(bytes);
  BufferRef buffer = Buffer::over(&context_, block.address, bytes, host.cell_size, [this, block] {
    remove(block.address);
    context_.pool().give_back(block);
  });
  const std::lock_guard lock(mutex_);
  mirrors_.emplace(block.address, std::move(mirror));
  return buffer;
}

bool Mirrors::empty() {
  const std::lock_guard lock(mutex_);
  return mirrors_.empty();
}

// The gaps of a pitched tensor are someone else's.
void Mirrors::write_back(VccAddress address, Mirror& mirror) const {
  if (mirror.newer != Newer::Device) return;
  const Index bytes = mirror.end - mirror.begin;
  const Allocation stage = mirror.cells.empty() ? Allocation{{}, mirror.begin} : allocate(nullptr, bytes, 1);
  context_.device().read(stage.address, address, static_cast<std::uint64_t>(bytes));
  copy_boxes(stage.address, mirror.begin, mirror.cells, mirror.cell_size);
  mirror.newer = Newer::Neither;
}

// The same memory may be shared twice, and one tensor must then see what was written through the other.
void Mirrors::prepare(const Buffer& buffer) {
  const std::lock_guard lock(mutex_);
  Mirror& mirror = mirrors_.at(buffer.address());
  for (auto& [address, other] : mirrors_) {
    if (other.newer != Newer::Device || !other.overlaps(mirror)) continue;
    write_back(address, other);
    write_back(buffer.address(), mirror);
    other.newer = mirror.newer = Newer::Host;
  }
  if (mirror.newer != Newer::Host) return;
  context_.device().write(buffer.address(), mirror.begin, buffer.bytes());
  mirror.newer = Newer::Neither;
}

void Mirrors::mark_written(const Buffer& buffer) {
  const std::lock_guard lock(mutex_);
  Mirror& mirror = mirrors_.at(buffer.address());
  mirror.newer = Newer::Device;
  for (auto& [address, other] : mirrors_)
    if (other.newer == Newer::Neither && other.overlaps(mirror)) other.newer = Newer::Host;
}

void Mirrors::return_to_host() {
  const std::lock_guard lock(mutex_);
  for (auto& [address, mirror] : mirrors_) {
    write_back(address, mirror);
    mirror.newer = Newer::Host;
  }
}

void Mirrors::remove(VccAddress address) noexcept {
  const std::lock_guard lock(mutex_);
  auto removed = mirrors_.extract(address);
  try {
    if (removed) write_back(address, removed.mapped());
  } catch (const std::exception& error) {
    context_.queue().keep(cat("shared memory did not get what was written to it: ", error.what()));
  }
}

BufferRef Mirrors::share(const Window& host, bool writable) {
  BufferRef owner = share_buffer(host.buffer);
  const layout::Shape shape = shape_of(host);
  const Index cells = shape.has_dense_strides() ? shape.cells() : shape.span();
  BufferRef shared;
  if (cells == 0) {
    shared = Buffer::create(&context_, 0, host.cell_size);
  } else if (context_.device().has_host_memory()) {
    shared = Buffer::over(&context_, host.buffer->address(), static_cast<std::uint64_t>(cells * host.cell_size),
                          host.cell_size, [] {});
  } else {
    shared = add(host, cells);
  }
  // Either side may write any cell from here on.
  if (writable) mark_all_defined(host.buffer);
  mark_all_defined(shared.get());
  shared.get()->set_history(nullptr, host.buffer->is_suspect());
  if (cells != 0) shared.get()->set_shared(std::move(owner));
  return shared;
}

Allocation share(ContextState* context, const Window& host, bool writable) {
  if (writable && context->chips().count() > 1)
    throw Error(cat("the ", context->chips().count(),
                    " chips of this context cannot all write one host's memory; use to_hbm, or share const memory"));
  return on_each_chip(*context, [&](ContextState& chip) {
    BufferRef shared = chip.mirrors().share(host, writable);
    shared.get()->set_unsure(context->chips().link() != nullptr);
    return shared;
  });
}

}  // namespace vcc::detail
