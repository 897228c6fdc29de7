#include "runtime/chips/spread_copy.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <cstring>

#include "runtime/copy/copy.hpp"
#include "runtime/copy/strided_copy.hpp"
#include "runtime/program/kernel.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

enum Bit : unsigned { Unsure = 1, Undefined = 2 };

Index cells_in(const layout::Pieces& pieces) {
  Index cells = 0;
  for (const auto& piece : pieces) cells += layout::count_cells(piece.second);
  return cells;
}

const ChipGroup* group_of(const SpreadWindow& side) {
  return side.spread() != nullptr ? side.spread()->chips.get() : nullptr;
}

bool spans_ranks(const SpreadWindow& side) { return group_of(side) != nullptr && group_of(side)->link() != nullptr; }

std::string describe(const Window& window) {
  std::string text = layout::text_of(*window.form);
  for (std::size_t axis = 0; axis < window.form->rank; ++axis)
    text += cat(axis == 0 ? " of " : " x ", window.sizes[axis]);
  return text;
}

// Cells that have no value count as equal.
std::uint64_t hash_of(Buffer& message) {
  auto* bytes = static_cast<char*>(first_cell(&message));
  if (message.contents().defined() == Defined::All) return hash_bytes({bytes, message.bytes()});
  const std::vector<char>& mask = message.contents().editable_mask();
  const auto size = static_cast<std::size_t>(message.cell_size());
  for (std::size_t cell = 0; cell < mask.size(); ++cell)
    if (mask[cell] == 0) std::memset(bytes + cell * size, 0, size);
  return hash_bytes({bytes, message.bytes()}) ^ hash_bytes({mask.data(), mask.size()});
}

}  // namespace

SpreadCopy::SpreadCopy(const Transfer& transfer, bool is_queued)
    : from_(transfer.from),
      to_(transfer.to, transfer.owns_padding),
      pieces_(layout::plan_pieces(spread_shape_of(transfer.from), spread_shape_of(transfer.to))),
      cells_(cells_in(pieces_)),
      covers_target_(cells_ == cells_in(to_.held)) {
  for (auto& piece : pieces_) {
    for (layout::Box& box : piece.second) {
      box.from += from_.first_cell;
      box.to += to_.first_cell;
    }
  }
  if (spans_ranks(from_) && to_.spread() != nullptr && group_of(to_) != group_of(from_))
    throw Error("a tensor of ranks can be copied within its context, or to the host or a context of one device");
  if (is_queued && (spans_ranks(from_) || spans_ranks(to_))) {
    ranks_ = group_of(spans_ranks(from_) ? from_ : to_);
    operation_ = cat("a copy of ", cells_, " cells from ", describe(transfer.from), " to ", describe(transfer.to));
  }
  route();
}

// A chip takes a piece from its own copy if it has one, and otherwise the chips that have it take turns.
void SpreadCopy::route() {
  const layout::Partition &from = from_.partition(), &to = to_.partition();
  std::map<Index, std::vector<Index>> senders;
  for (Index chip = 0; chip < from.chips; ++chip) senders[from.holder(chip)].push_back(chip);
  std::map<Index, std::vector<Index>> receivers;
  const bool to_each_rank = to_.spread() == nullptr && spans_ranks(from_);
  for (Index chip = 0; chip < (to_each_rank ? from.chips : to.chips); ++chip)
    receivers[to.holder(chip)].push_back(chip);

  const bool same_chips = to_each_rank || group_of(from_) == group_of(to_);
  keeps_copies_ = same_chips && !to_each_rank;
  for (Index chip = 0; keeps_copies_ && chip < from.chips; ++chip) keeps_copies_ = from.holder(chip) == to.holder(chip);
  for (const auto& [piece, boxes] : pieces_) {
    const std::vector<Index>& able = senders.at(piece.first);
    for (const Index receiver : receivers.at(piece.second)) {
      const bool has_own = same_chips && from.holder(receiver) == piece.first;
      const Index sender = has_own ? receiver : able[static_cast<std::size_t>(receiver) % able.size()];
      keeps_copies_ &= has_own;
      if (target_on(receiver) != nullptr || (spans_ranks(from_) && source_on(sender) != nullptr))
        moves_.push_back({sender, receiver, piece});
    }
  }
}

// Null for another rank's.
Buffer* SpreadCopy::source_on(Index sender) const {
  const ChipGroup* chips = group_of(from_);
  if (chips == nullptr) return from_.buffer.get();
  return chips->holds(sender) ? &part_at(*from_.buffer.get(), static_cast<std::size_t>(sender - chips->first()))
                              : nullptr;
}

Buffer* SpreadCopy::target_on(Index receiver) const {
  const ChipGroup* chips = group_of(to_.spread() != nullptr ? to_ : from_);
  return chips->holds(receiver) ? &part_at(*to_.buffer.get(), static_cast<std::size_t>(receiver - chips->first()))
                                : nullptr;
}

// All that can fail for one rank alone is done here, before any waits for another's data.
unsigned SpreadCopy::prepare_messages() {
  unsigned bits = from_.spread() != nullptr && from_.spread()->is_unsure() ? Unsure : 0U;
  const auto is_overwritten = [&](const Buffer* source) {
    return to_.spread() == nullptr ? source == to_.buffer.get()
                                   : std::ranges::count(to_.spread()->parts, source, &BufferRef::get) != 0;
  };
  const Move* last = nullptr;
  for (Move& move : moves_) {
    Buffer* source = source_on(move.sender);
    const std::vector<layout::Box>& boxes = pieces_.at(move.piece);
    if (source == nullptr) {
      const Index cell_size = to_.buffer.get()->cell_size();
      move.message = Buffer::create(nullptr, layout::count_cells(boxes) * cell_size, cell_size);
      move.message.get()->contents().set_defined(Defined::All);
    } else if (target_on(move.receiver) == nullptr || is_overwritten(source)) {
      const bool repeats = last != nullptr && last->piece == move.piece && last->sender == move.sender;
      move.message = repeats ? last->message : pack(*source, boxes);
      if (move.message.get()->contents().defined() != Defined::All) bits |= Undefined;
      last = &move;
    }
  }
  return bits;
}

void SpreadCopy::check_copies(bool unsure) const {
  if (const Kernel* writer = from_.spread()->partial_writer)
    throw Error(cat("each chip's copy of this tensor holds a result of its own, since ", writer->name.qualified(),
                    " may write it and was given data that differs among the chips. Combine them with "
                    "Context::all_reduce, or read one with part(chip); if the kernel only reads it, make it const"));
  if (!unsure) return;
  const ChipGroup& chips = *group_of(from_);
  std::vector<std::uint64_t> hashes;
  const auto hash_parts = [&] {
    bool suspect = false;
    for (Index chip = chips.first(); chips.holds(chip); ++chip) {
      suspect |= source_on(chip)->history().is_suspect();
      const std::vector<layout::Box>& cells = from_.cells_on(chip);
      hashes.push_back(cells.empty() ? 0 : hash_of(*pack(*source_on(chip), cells).get()));
    }
    return suspect ? 1U : 0U;
  };
  const bool is_suspect = chips.together(operation_, hash_parts) != 0;
  // What a skipped launch should have written is any bytes.
  if (is_suspect) return;
  hashes = chips.from_each(hashes);
  for (Index chip = 0; chip < chips.count(); ++chip)
    if (const Index holder = from_.partition().holder(chip);
        hashes[static_cast<std::size_t>(chip)] != hashes[static_cast<std::size_t>(holder)])
      throw Error(cat("the copies of this tensor differ between chips ", holder, " and ", chip,
                      ", perhaps only in cells that were never written. Combine them with Context::all_reduce, or read "
                      "one with part(chip)"));
}

// A rank has one part of each tensor, so two ranks have at most one piece to move each way.
void SpreadCopy::exchange(bool masks) {
  RankLink& link = *ranks_->link();
  std::vector<Ranks::Message> sent(static_cast<std::size_t>(link.count())), received(sent);
  for (const Move& move : moves_) {
    if (move.sender == move.receiver) continue;
    Buffer& message = *move.message.get();
    Ranks::Message& entry = move.sender == link.rank() ? sent[static_cast<std::size_t>(move.receiver)]
                                                       : received[static_cast<std::size_t>(move.sender)];
    entry = masks ? Ranks::Message{message.contents().editable_mask().data(), message.contents().mask().size()}
                  : Ranks::Message{first_cell(&message), message.bytes()};
  }
  link.ranks().exchange(sent.data(), received.data());
}

void SpreadCopy::write_targets() const {
  const Buffer& history = part_at(*from_.buffer.get(), 0);
  const bool all_defined = std::ranges::all_of(moves_, [&](const Move& move) {
    return (move.message.get() != nullptr ? move.message.get() : source_on(move.sender))->contents().defined() ==
           Defined::All;
  });
  const ChipGroup* chips = group_of(to_);
  for (std::size_t position = 0; position < (chips != nullptr ? chips->local().size() : 1); ++position) {
    Buffer& target = part_at(*to_.buffer.get(), position);
    // This spares a mask of the cells that have arrived so far.
    if (covers_target_ && to_.is_whole && all_defined) target.contents().set_defined(Defined::All);
    if (!covers_target_ && target.contents().defined() != Defined::None)
      fill_boxes(target.contents().editable_mask().data(),
                 to_.cells_on(chips != nullptr ? chips->first() + static_cast<Index>(position) : 0), 0);
    copy_history(history, target, to_.is_whole);
  }
  for (const Move& move : moves_) {
    Buffer* target = target_on(move.receiver);
    if (target != nullptr && move.message.get() != nullptr) {
      unpack(*move.message.get(), *target, pieces_.at(move.piece));
    } else if (target != nullptr) {
      copy_cells(*source_on(move.sender), *target, pieces_.at(move.piece));
    }
  }
}

void SpreadCopy::perform() {
  const unsigned bits =
      ranks_ != nullptr ? ranks_->together(operation_, [&] { return prepare_messages(); }) : prepare_messages();
  if (from_.partition().has_copies() && !keeps_copies_) check_copies((bits & Unsure) != 0);
  if (spans_ranks(from_) && !keeps_copies_) {
    exchange(false);
    if ((bits & Undefined) != 0) exchange(true);
  }

  Spread* target = to_.spread();
  const bool was_unsure = target != nullptr && target->is_unsure();
  const Kernel* writer = keeps_copies_ ? from_.spread()->partial_writer : nullptr;
  write_targets();
  if (target == nullptr) return;
  // Each rank has given its own data, and the rest of a tensor that is written in part may still differ.
  const bool is_unsure = keeps_copies_ ? (bits & Unsure) != 0 : spans_ranks(to_) && from_.spread() == nullptr;
  target->set_unsure(is_unsure || (!to_.is_whole && (was_unsure || target->partial_writer != nullptr)));
  target->partial_writer = writer;
}

}  // namespace vcc::detail
