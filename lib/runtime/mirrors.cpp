#include "runtime/mirrors.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "runtime/chips/spread.hpp"
#include "runtime/context_state.hpp"
#include "runtime/kernel_host.hpp"
#include "runtime/strided_copy.hpp"
#include "runtime/window.hpp"
#include "support/text.hpp"

namespace vcc::detail {

namespace {

// A copy that joins others keeps its place within a cache line, and so each of them keeps its alignment.
constexpr std::uint64_t joined_alignment = 64;

}  // namespace

// `members` are kept alive, and with them the host's memory.
BufferRef Mirrors::add(Mirror mirror, Index cell_size, std::vector<BufferRef> members) {
  const auto bytes = static_cast<std::uint64_t>(mirror.end - mirror.begin);
  const std::uint64_t lead = members.empty() ? 0 : reinterpret_cast<std::uint64_t>(mirror.begin) % joined_alignment;
  const Pool::Block block = allocate_or_wait([&] { return context_.pool().take(lead + bytes); });
  const VccAddress address = block.address + lead;
  BufferRef buffer = Buffer::over(&context_, address, bytes, cell_size, [this, block, address, members] {
    remove(address);
    context_.pool().give_back(block);
  });
  const std::lock_guard lock(mutex_);
  mirrors_.emplace(address, std::move(mirror));
  return buffer;
}

// Its extent and its parts never change, and it lasts as long as the buffer.
Mirrors::Mirror* Mirrors::find(const Buffer& buffer) {
  const std::lock_guard lock(mutex_);
  const auto found = mirrors_.find(buffer.address());
  return found != mirrors_.end() ? &found->second : nullptr;
}

BufferRef Mirrors::join(std::vector<BufferRef> members) {
  const Mirror& first = *find(*members.front().get());
  Mirror whole{first.begin, first.end, {}};
  bool suspect = false;
  for (const BufferRef& member : members) {
    const Mirror& own = *find(*member.get());
    whole.begin = std::min(whole.begin, own.begin);
    whole.end = std::max(whole.end, own.end);
    whole.parts.insert(whole.parts.end(), own.parts.begin(), own.parts.end());
    suspect |= member.get()->is_suspect();
  }
  BufferRef joined = add(std::move(whole), 1, members);
  mark_all_defined(joined.get());
  joined.get()->set_history(nullptr, suspect);
  joined.get()->set_shared(members.front());
  return joined;
}

void Mirrors::join_overlapping(const edf::SlotRow& row, std::span<Slot> slots, std::span<BufferRef> buffers) {
  std::vector<std::pair<const Mirror*, std::size_t>> shared;
  for (std::size_t i = 0; i < buffers.size(); ++i)
    if (const Mirror* mirror = find(*buffers[i].get())) shared.emplace_back(mirror, i);
  std::ranges::sort(shared, {}, [](const auto& each) { return each.first->begin; });

  for (auto first = shared.begin(), last = first; first != shared.end(); first = last) {
    const char* const begin = first->first->begin;
    std::vector<BufferRef> members;
    bool is_written = false;
    for (const char* end = first->first->end; last != shared.end() && last->first->begin < end; ++last) {
      end = std::max<const char*>(end, last->first->end);
      is_written |= row.tensors[last->second].writable;
      if (find_buffer(members, buffers[last->second].get()->address()) == nullptr)
        members.push_back(buffers[last->second]);
    }
    if (members.size() < 2 || !is_written) continue;
    const BufferRef joined = join(std::move(members));
    for (const auto& [mirror, i] : std::span(first, last)) {
      slots[row.tensors[i].first_slot].bits +=
          static_cast<Index>(joined.get()->address() - buffers[i].get()->address()) + (mirror->begin - begin);
      buffers[i] = joined;
    }
    joined.get()->set_dropped(true);
  }
}

bool Mirrors::empty() {
  const std::lock_guard lock(mutex_);
  return mirrors_.empty();
}

// The gaps of a pitched tensor are someone else's.
void Mirrors::write_back(VccAddress address, Mirror& mirror) const {
  if (mirror.newer != Newer::Device) return;
  const Index bytes = mirror.end - mirror.begin;
  const auto is_whole = [&](const Part& part) { return layout::count_cells(part.cells) * part.cell_size == bytes; };
  if (std::ranges::any_of(mirror.parts, is_whole)) {
    context_.device().read(mirror.begin, address, static_cast<std::uint64_t>(bytes));
  } else {
    const Allocation stage = allocation_of(Buffer::create(nullptr, bytes, 1));
    context_.device().read(stage.address, address, static_cast<std::uint64_t>(bytes));
    for (const Part& part : mirror.parts)
      copy_boxes(static_cast<char*>(stage.address) + (part.begin - mirror.begin), part.begin, part.cells,
                 part.cell_size);
  }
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
    char* const begin = static_cast<char*>(const_cast<void*>(host.address));
    Mirror mirror{begin, begin + cells * host.cell_size, {}};
    if (writable)
      mirror.parts.push_back(
          {begin, host.cell_size,
           shape.has_dense_strides() ? std::vector<layout::Box>{{0, 0, {{cells, 1, 1}}}} : layout::held_cells(shape)});
    shared = add(std::move(mirror), host.cell_size);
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
