// reschedule ARTIFACT SEED: compiles a kernel's variants again, each with random legal schedules.
#include <iostream>

#include "compiler/image.hpp"
#include "schedules.hpp"

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: reschedule ARTIFACT SEED");
  vcc::edf::Artifact artifact = vcc::edf::decode(vcc::read_file(argv[1]).value());
  for (vcc::edf::Entry& entry : artifact.entries) {
    for (vcc::edf::Image& image : entry.images) {
      random_kernels::RandomSchedules schedules(std::stoull(argv[2]));
      const auto choose = [&](std::size_t, const auto& region, const auto& planning) {
        return schedules.next(region, planning);
      };
      image = vcc::compiler::compile(entry, image.level, {"", {}, choose});
    }
  }
  vcc::write_file_atomically(argv[1], vcc::edf::encode(artifact));
  return 0;
} catch (const std::exception& error) {
  std::cerr << "reschedule: error: " << error.what() << '\n';
  return 1;
}
