#include "runtime/chips/rank_link.hpp"

#include <vcc/error.hpp>

#include <algorithm>
#include <array>

#include "support/hash.hpp"
#include "support/text.hpp"

namespace vcc::detail {
namespace {

struct Report {
  std::uint64_t operation;
  std::uint64_t inputs;
  std::uint32_t bits;
  std::uint32_t failed;
};

}  // namespace

RankLink::RankLink(std::unique_ptr<Ranks> ranks)
    : ranks_(std::move(ranks)), rank_(ranks_->rank), count_(ranks_->count), leads_machine_(ranks_->machine == rank_) {}

std::string RankLink::text_of(int rank, const std::string& own) {
  std::array<char, 1024> text{};
  own.copy(text.data(), text.size() - 1);
  return from_each(std::vector{text})[static_cast<std::size_t>(rank)].data();
}

unsigned RankLink::together(const std::string& operation, const std::function<unsigned()>& work, std::uint64_t inputs) {
  if (!breach_.empty()) throw Error(breach_);
  Report own{hash_bytes(operation), inputs, 0, 0};
  std::string error;
  try {
    own.bits = work();
  } catch (const std::exception& caught) {
    own.failed = 1;
    error = caught.what();
  }
  const std::vector<Report> all = from_each(std::vector{own});
  const auto first_that = [&](auto holds) { return static_cast<int>(std::ranges::find_if(all, holds) - all.begin()); };
  if (const int other = first_that([&](const Report& report) { return report.operation != all[0].operation; });
      other != count_) {
    const std::string first = text_of(0, operation);
    breach_ =
        cat("the ranks have parted: rank 0 is at ", first, ", but rank ", other, " is at ", text_of(other, operation),
            ". Every rank must issue the same work on whole tensors, in the same order");
    throw Error(breach_);
  }
  if (const int failed = first_that([](const Report& report) { return report.failed != 0; }); failed != count_)
    throw Error(cat("rank ", failed, ": ", text_of(failed, error)));
  unsigned bits = 0;
  for (const Report& report : all) bits |= report.bits | (report.inputs != inputs ? inputs_differ : 0);
  return bits;
}

void RankLink::report(const std::string& operation, const std::string& error) {
  try {
    together(operation, [&]() -> unsigned { throw Error(error); });
  } catch (const Error&) {
    return;
  }
}

// Ranks that are still at work find that they have parted from this one.
void RankLink::leave() noexcept {
  report("the end of its context", "");
  if (breach_.empty()) breach_ = "this tensor's ranks have left: its context is closed, or MPI has ended";
  ranks_.reset();
}

}  // namespace vcc::detail
