// Integer divisions that the processor would answer by ending the process.
#include <limits>

#include "runtime/check/faults.hpp"

namespace divisions {

const std::string quotient_line = line(2);
[[device]] int sum_quotients(View<const int, m<N>> x, int dividend) {
  return vcc::reduce_sum(x.extent(N), [&](Index i) { return dividend / x(i); });
}

const std::string remainder_line = line(1);
inline std::uint64_t rest(std::uint64_t dividend, std::uint64_t divisor) { return dividend % divisor; }
[[device]] std::uint64_t by_known_zero(std::uint64_t dividend, bool divides) {
  return divides ? rest(dividend, 0) : dividend;
}

TEST_CASE("a division by zero, or one that overflows, names the kernel and the line") {
  vcc::Context ctx;
  constexpr int least = std::numeric_limits<int>::min();
  CHECK(launch<sum_quotients>(upload(ctx, Ints{2, -1}), 6).get() == -3);
  CHECK(fault_of<sum_quotients>(upload(ctx, Ints{2, 0}), 6) ==
        Mentions{quotient_line, "division by zero", "sum_quotients"});
  CHECK(fault_of<sum_quotients>(upload(ctx, Ints{2, -1}), least) == Mentions{quotient_line, "overflow"});
  CHECK(fault_of<by_known_zero>(5U, false) == "");
  CHECK(fault_of<by_known_zero>(5U, true) == Mentions{remainder_line, "division by zero"});
}

}  // namespace divisions
