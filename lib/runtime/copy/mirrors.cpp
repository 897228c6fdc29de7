#include "runtime/copy/mirrors.hpp"

#include <vcc/error.hpp>

#include <algorithm>

#include "runtime/copy/strided_copy.hpp"
#include "runtime/copy/window.hpp"
#include "support/text.hpp"

namespace vcc::detail {

namespace {

// A copy that joins others keeps its place within a cache line, and so each of them keeps its alignment.
constexpr std::uint64_t joined_alignment = 64;

// A device's buffer that stands for `host`. It has `mirrors` if it is a copy.
class SharedBuffer final : public Buffer {
 public:
  struct Place {
    DeviceMemory& memory;
    VccAddress address;
    std::uint64_t bytes;
    Index cell_size;
  };

  // `give_back` has to keep `host` alive.
  SharedBuffer(const Place& place, Buffer& host, bool suspect, Mirrors* mirrors, std::function<void()> give_back)
      : Buffer(&place.memory, &place.memory, place.address, place.bytes, place.cell_size, std::move(give_back)),
        host_(host),
        mirrors_(mirrors) {
    contents().set_defined(Defined::All);
    Buffer::set_history(nullptr, suspect);
  }

  void prepare() const override {
    if (mirrors_ != nullptr) mirrors_->prepare(*this);
  }

  void mark_written() override {
    Buffer::mark_written();
    if (mirrors_ != nullptr) mirrors_->mark_written(*this);
  }

  // The program reads shared memory with no readback.
  void set_history(const edf::KernelName* skipped_writer, bool suspect) override {
    Buffer::set_history(skipped_writer, suspect);
    host_.set_history(nullptr, suspect);
    if (suspect) note_skipped_data_on_host();
    if (skipped_writer != nullptr) memory()->skipped_sharer = skipped_writer;
  }

 private:
  Buffer& host_;
  Mirrors* mirrors_;
};

}  // namespace

// `originals` are the host's buffer, or the copies that this one joins. They are kept alive.
BufferRef Mirrors::add(Mirror mirror, Index cell_size, const std::vector<BufferRef>& originals) {
  const auto bytes = static_cast<std::uint64_t>(mirror.end - mirror.begin);
  const std::uint64_t lead =
      originals.size() == 1 ? 0 : reinterpret_cast<std::uint64_t>(mirror.begin) % joined_alignment;
  const Pool::Block block = allocate_or_wait([&] { return memory_.pool().take(lead + bytes); });
  const VccAddress address = block.address + lead;
  const bool suspect =
      std::ranges::any_of(originals, [](const BufferRef& original) { return original.get()->history().is_suspect(); });
  const auto give_back = [this, block, address, originals] {
    remove(address);
    memory_.pool().give_back(block);
  };
  BufferRef buffer = BufferRef::adopt(
      new SharedBuffer({memory_, address, bytes, cell_size}, *originals.front().get(), suspect, this, give_back));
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

BufferRef Mirrors::join(const std::vector<BufferRef>& members) {
  const Mirror& first = *find(*members.front().get());
  Mirror whole{first.begin, first.end, {}};
  for (const BufferRef& member : members) {
    const Mirror& own = *find(*member.get());
    whole.begin = std::min(whole.begin, own.begin);
    whole.end = std::max(whole.end, own.end);
    whole.parts.insert(whole.parts.end(), own.parts.begin(), own.parts.end());
  }
  return add(std::move(whole), 1, members);
}

void Mirrors::join_overlapping(const edf::SlotRow& row, std::span<Slot> slots, std::span<BufferRef> buffers) {
  std::vector<std::pair<const Mirror*, std::size_t>> shared;
  for (std::size_t i = 0; i < buffers.size(); ++i)
    if (const Mirror* mirror = find(*buffers[i].get())) shared.emplace_back(mirror, i);
  std::ranges::sort(shared, {}, [](const auto& each) { return each.first->begin; });

  for (auto first = shared.begin(), last = first; first != shared.end(); first = last) {
    const char* const begin = first->first->begin;
    std::vector<BufferRef> members;
    bool must_join = false;
    for (const char* end = first->first->end; last != shared.end() && last->first->begin < end; ++last) {
      end = std::max<const char*>(end, last->first->end);
      must_join |= row.tensors[last->second].writable || row.tensors[last->second].is_span;
      if (find_buffer(members, buffers[last->second].get()->address()) == nullptr)
        members.push_back(buffers[last->second]);
    }
    if (members.size() < 2 || !must_join) continue;
    const BufferRef joined = join(members);
    for (const auto& [mirror, i] : std::span(first, last)) {
      slots[row.tensors[i].first_slot].bits +=
          static_cast<Index>(joined.get()->address() - buffers[i].get()->address()) + (mirror->begin - begin);
      buffers[i] = joined;
    }
    joined.get()->queue_use().set_dropped(true);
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
    memory_.device().read(mirror.begin, address, static_cast<std::uint64_t>(bytes));
  } else {
    const Allocation stage = allocation_of(Buffer::create(nullptr, bytes, 1));
    memory_.device().read(stage.address, address, static_cast<std::uint64_t>(bytes));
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
  memory_.device().write(buffer.address(), mirror.begin, buffer.bytes());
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
    memory_.queue().keep(cat("shared memory did not get what was written to it: ", error.what()));
  }
}

BufferRef Mirrors::share(const Window& host, bool writable) {
  const BufferRef original = share_buffer(host.buffer);
  const bool suspect = host.buffer->history().is_suspect();
  const layout::Shape shape = shape_of(host);
  const Index cells = shape.has_dense_strides() ? shape.cells() : shape.span();
  // Either side may write any cell from here on.
  if (writable) mark_all_defined(host.buffer);
  if (cells == 0) {
    BufferRef empty = Buffer::create(&memory_, 0, host.cell_size);
    mark_all_defined(empty.get());
    empty.get()->set_history(nullptr, suspect);
    return empty;
  }
  if (memory_.device().has_host_memory()) {
    const auto bytes = static_cast<std::uint64_t>(cells * host.cell_size);
    return BufferRef::adopt(new SharedBuffer({memory_, host.buffer->address(), bytes, host.cell_size}, *host.buffer,
                                             suspect, nullptr, [original] {}));
  }
  char* const begin = static_cast<char*>(const_cast<void*>(host.address));
  Mirror mirror{begin, begin + cells * host.cell_size, {}};
  if (writable)
    mirror.parts.push_back(
        {begin, host.cell_size,
         shape.has_dense_strides() ? std::vector<layout::Box>{{0, 0, {{cells, 1, 1}}}} : layout::held_cells(shape)});
  return add(std::move(mirror), host.cell_size, {original});
}

}  // namespace vcc::detail
