// Runs whatever a test's tree has compiled as `answer`, so that no test needs a host compile of its own.
#include <vcc/vcc.hpp>

#include <cstdio>

[[device]] int answer() { return -1; }

int main() try { std::printf("%d", vcc::launch<answer>().get()); } catch (const vcc::Error& error) {
  std::puts(error.what());
}
