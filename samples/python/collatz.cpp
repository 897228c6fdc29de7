#include <vcc/vcc.hpp>

[[device]] void count_steps(std::span<const long> starts, std::span<int> steps) {
  for (std::size_t i = 0; i < starts.size(); ++i)
    for (long n = starts[i]; n > 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++steps[i];
}
