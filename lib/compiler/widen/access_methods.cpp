#include "compiler/widen/access_methods.hpp"

#include <llvm/IR/PatternMatch.h>

#include <numeric>

#include "compiler/analysis/affine.hpp"
#include "compiler/analysis/costs.hpp"
#include "compiler/transform/small_tensors.hpp"

namespace vcc::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

using edf::Feature;

constexpr std::int64_t widest_span = 16;  // in words from one lane to the next
constexpr std::int64_t widest_hvx_span = 4;
constexpr std::int64_t widest_window = 16;  // in bytes

std::int64_t bytes_of(ArrayRef<Neighbour> members) {
  return std::ranges::max(members, {}, &Neighbour::end).end() - members.front().offset;
}

double total_cost(ArrayRef<AccessGroup> groups) {
  double total = 0;
  for (const AccessGroup& group : groups) total += group.cost;
  return total;
}

class MethodChooser {
 public:
  MethodChooser(const Variances& variances, unsigned lanes, const edf::Machine& machine, bool masked)
      : variances_(variances), lanes_(lanes), machine_(machine), masked_(masked) {}

  // The members are sorted by their offsets.
  std::vector<AccessGroup> choose(ArrayRef<Neighbour> members) const {
    const std::int64_t stride = variances_.of(getLoadStorePointerOperand(members.front().access)).stride;
    std::vector<AccessGroup> groups;
    while (!members.empty()) {
      const ArrayRef<Neighbour> record = members.take_front(
          machine_.has(Feature::LaneMoves) ? count_within(members, stride != 0 ? std::abs(stride) : INT32_MAX) : 1);
      members = members.drop_front(record.size());
      const std::vector<AccessGroup> apart = without_span(record);
      const std::optional<AccessGroup> span = as_span(record, stride);
      span && span->cost <= total_cost(apart) ? groups.push_back(*span) : append_range(groups, apart);
    }
    return groups;
  }

 private:
  // At least one.
  static std::size_t count_within(ArrayRef<Neighbour> members, std::int64_t bytes) {
    const auto fits = [&](const Neighbour& member) { return member.end() - members.front().offset <= bytes; };
    return std::max<std::size_t>(members.take_while(fits).size(), 1);
  }

  double registers(unsigned word) const { return std::max(1U, word * lanes_ / machine_.vector_bytes); }
  double shuffle() const { return machine_.has(Feature::PermutePairs) ? cost::shuffle : cost::emulated_shuffle; }

  // Nothing if a member would lie across two words, or a store would not fill the words that it touches.
  std::optional<AccessGroup> in_words(Method method, ArrayRef<Neighbour> members, std::int64_t word) const {
    const std::int64_t bytes = bytes_of(members);
    AccessGroup group{method, {}, members.front().access, static_cast<unsigned>(bytes), static_cast<unsigned>(word),
                      masked_};
    std::map<std::int64_t, std::int64_t> filled;
    for (Neighbour member : members) {
      member.offset -= members.front().offset;
      if (member.offset / word != (member.end() - 1) / word) return std::nullopt;
      filled[member.offset / word] += member.end() - member.offset;
      group.members.push_back(member);
      if (member.access != group.leader && member.access->comesBefore(group.leader) == group.loads())
        group.leader = member.access;
    }
    if (bytes % word != 0 ||
        (!group.loads() && any_of(make_second_range(filled), [&](std::int64_t size) { return size != word; })))
      return std::nullopt;
    return group;
  }

  static std::int64_t widest_member(ArrayRef<Neighbour> members) {
    std::uint64_t size = 1;
    for (const Neighbour& member : members) size = std::max(size, access_size(*member.access));
    return static_cast<std::int64_t>(size);
  }

  std::optional<AccessGroup> as_span(ArrayRef<Neighbour> members, std::int64_t stride) const {
    if (stride == 0 || !isInt<16>(stride) || bytes_of(members) > std::abs(stride)) return std::nullopt;
    // Shifts take narrow fields out of a word for less than shuffles do.
    std::int64_t word = machine_.has(Feature::LaneMoves)
                            ? std::max(std::gcd(stride, std::int64_t{4}), widest_member(members))
                            : widest_member(members);
    std::optional<AccessGroup> span;
    for (; !span && word >= widest_member(members); word /= 2)
      if (stride % word == 0) span = in_words(Method::Span, members, word);
    if (!span) return std::nullopt;
    span->stride = stride;
    return priced_span(*span);
  }

  std::optional<AccessGroup> priced_span(AccessGroup span) const {
    const std::int64_t step = std::abs(span.stride) / span.word;
    const bool needs_mask = masked_ || (!span.loads() && (span.has_gaps() || span.words() != step));
    if (step > widest_span || (needs_mask && !machine_.can_mask(span.word))) return std::nullopt;
    if (!machine_.has(Feature::LaneMoves) && (!span.loads() || span.stride < 0 || step > widest_hvx_span))
      return std::nullopt;
    const auto steps = static_cast<double>(step);
    const double shuffles =
        std::min(span.words() * (steps - 1), step % 2 == 0 ? steps * Log2_64_Ceil(step) : steps * steps);
    const double access =
        needs_mask && !span.loads() && !machine_.has(Feature::MaskRegisters) ? cost::masked_store : cost::simple;
    span.cost = registers(span.word) * (steps * (access + (masked_ ? shuffle() : 0)) + shuffles * shuffle());
    return span;
  }

  std::vector<AccessGroup> without_span(ArrayRef<Neighbour> members) const {
    std::vector<AccessGroup> groups;
    while (!members.empty()) {
      groups.push_back(first_group(members));
      members = members.drop_front(groups.back().members.size());
    }
    return groups;
  }

  AccessGroup first_group(ArrayRef<Neighbour> members) const {
    AccessGroup single = located(*in_words(Method::Gather, members.front(), widest_member(members.front())));
    if (!machine_.has(Feature::LaneMoves)) return as_gather(single);
    for (const auto method : {&MethodChooser::as_append, &MethodChooser::as_repeat, &MethodChooser::as_table})
      if (const std::optional<AccessGroup> group = (this->*method)(single)) return *group;
    if (const std::optional<AccessGroup> windows = as_windows(members.take_front(count_within(members, widest_window))))
      return with_guess(*windows);
    for (const std::int64_t word : {8, 4, 2}) {
      const ArrayRef<Neighbour> together = members.take_front(count_within(members, word));
      if (bytes_of(together) != word) continue;
      if (const std::optional<AccessGroup> group = in_words(Method::Gather, together, word))
        return with_guess(as_gather(located(*group)));
    }
    return with_guess(as_gather(single));
  }

  AccessGroup located(AccessGroup group) const {
    group.address = as_short_address(getLoadStorePointerOperand(group.leader), variances_);
    if (group.address) group.address->displacement -= group.offset_of(*group.leader);
    return group;
  }

  AccessGroup as_gather(AccessGroup group) const {
    const bool has_masks = machine_.has(Feature::MaskRegisters);
    const bool is_short = group.address && group.loads() && machine_.has(Feature::Gather);
    group.by_lane = group.word < 4 || !(is_short || has_masks);
    const double each = !group.loads()               ? cost::scattered_store
                        : group.by_lane || !is_short ? cost::gathered_load
                        : has_masks                  ? cost::wide_gather
                                                     : cost::short_gather;
    group.cost = lanes_ * (each + (masked_ && group.by_lane ? cost::emulated_mask : 0));
    return group;
  }

  std::optional<AccessGroup> as_windows(ArrayRef<Neighbour> members) const {
    std::optional<AccessGroup> group =
        in_words(Method::Windows, members, std::max<std::int64_t>(widest_member(members), 4));
    // One gather of 8 bytes serves two words.
    const unsigned least_bytes = machine_.has(Feature::MaskRegisters) ? 12 : 8;
    if (!group || !group->loads() || group->words() < 2 || group->bytes < least_bytes ||
        lanes_ < bit_ceil(group->words()))
      return std::nullopt;
    group->by_lane = true;
    group->cost = lanes_ * (cost::window + (masked_ ? cost::emulated_mask : 0));
    return located(*group);
  }

  std::optional<AccessGroup> as_repeat(AccessGroup group) const {
    const std::optional<Period> period =
        group.loads() && !masked_ ? period_of(getLoadStorePointerOperand(group.leader), variances_) : std::nullopt;
    if (!period || period->lanes > lanes_ || (period->step != 0 && period->step != group.word)) return std::nullopt;
    group.method = Method::Repeat;
    group.address.reset();
    group.period = *period;
    group.cost = period->lanes * (3 * cost::simple + shuffle());
    return group;
  }

  std::optional<AccessGroup> as_table(AccessGroup group) const {
    if (!group.loads() || !group.address || !machine_.has(Feature::Permute) || group.word > 4) return std::nullopt;
    const std::uint64_t cells = table_bytes(group.address->base).value_or(0) / group.word;
    const std::uint64_t vectors = divideCeil(4 * cells, machine_.vector_bytes);
    if (vectors == 0 || vectors > largest_table || group.address->scale % group.word != 0 ||
        group.address->displacement % group.word != 0)
      return std::nullopt;
    group.method = Method::Table;
    group.cost = registers(4) * static_cast<double>(vectors) * shuffle();
    return group;
  }

  std::optional<AccessGroup> as_append(AccessGroup group) const {
    if (ticket_of(*group.leader, variances_) == nullptr || !machine_.can_mask(group.word)) return std::nullopt;
    group.method = Method::Append;
    group.address.reset();
    group.cost = registers(group.word) *
                 (cost::compression + (machine_.has(Feature::MaskRegisters) ? cost::simple : cost::masked_store));
    return group;
  }

  // The guess is taken to be right half of the time.
  AccessGroup with_guess(AccessGroup group) const {
    const std::optional<std::int64_t> stride =
        group.address ? likely_stride(getLoadStorePointerOperand(group.leader), variances_) : std::nullopt;
    if (!stride || *stride % group.address->scale != 0) return group;
    double when_right = cost::simple * group.words();
    if (*stride != 0) {
      if (masked_ || *stride != group.bytes || (!group.loads() && group.has_gaps())) return group;
      when_right *= 1 + shuffle();
    } else if (!group.loads()) {
      return group;
    }
    group.likely_stride = stride;
    group.cost = cost::stride_test + (when_right + group.cost) / 2;
    return group;
  }

  const Variances& variances_;
  unsigned lanes_;
  const edf::Machine& machine_;
  bool masked_;
};

}  // namespace

bool AccessGroup::has_gaps() const {
  std::int64_t end = 0;
  for (const Neighbour& member : members) {
    if (member.offset > end) return true;
    end = std::max(end, member.end());
  }
  return false;
}

std::int64_t AccessGroup::offset_of(const Instruction& member) const {
  return std::ranges::find(members, &member, &Neighbour::access)->offset;
}

std::vector<AccessGroup> choose_methods(Neighbours neighbours, const Variances& variances, unsigned lanes,
                                        const edf::Machine& machine, bool masked) {
  std::ranges::sort(neighbours, [](const Neighbour& left, const Neighbour& right) {
    return left.offset != right.offset ? left.offset < right.offset : left.access->comesBefore(right.access);
  });
  return MethodChooser(variances, lanes, machine, masked).choose(neighbours);
}

bool is_ticket(const Value* value, const Variances& variances) {
  const auto* atomic = dyn_cast<AtomicRMWInst>(value);
  return atomic != nullptr && atomic->getOperation() == AtomicRMWInst::Add && !atomic->isVolatile() &&
         atomic->getType()->getIntegerBitWidth() >= 32 && variances.of(atomic->getPointerOperand()).same_in_lanes();
}

const Value* ticket_of(const Instruction& store, const Variances& variances) {
  if (!isa<StoreInst>(store)) return nullptr;
  const Value* value = store.getOperand(1);
  std::int64_t step = 1;
  while (!is_ticket(value, variances)) {
    const auto* instruction = dyn_cast<Instruction>(value);
    if (instruction == nullptr || (value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() < 32))
      return nullptr;
    // A signed number that wraps leads out of the list. An unsigned one would go back to its start.
    if (isa<ZExtInst>(instruction) && !instruction->hasNonNeg()) return nullptr;
    std::optional<LinearSum> sum =
        isa<SExtInst, ZExtInst>(instruction) ? LinearSum{{{instruction->getOperand(0), 1}}} : as_linear(*instruction);
    if (!sum) return nullptr;
    erase_if(sum->terms, [&](const LinearSum::Term& term) { return variances.of(term.value).same_in_lanes(); });
    if (sum->terms.size() != 1 || sum->terms.front().factor <= 0 || sum->terms.front().factor > 8 / step)
      return nullptr;
    value = sum->terms.front().value;
    step *= sum->terms.front().factor;
  }
  const auto* ticket = cast<AtomicRMWInst>(value);
  return step == static_cast<std::int64_t>(access_size(store)) && ticket->getParent() == store.getParent() &&
                 match(ticket->getValOperand(), m_One())
             ? ticket
             : nullptr;
}

}  // namespace vcc::compiler
