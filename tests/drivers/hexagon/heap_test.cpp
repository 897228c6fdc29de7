// The host's account of the device's memory.
#include "drivers/hexagon/heap.hpp"

#include <doctest/doctest.h>

namespace vcc::hexagon {
namespace {

TEST_CASE("blocks are whole vectors, and freed neighbours join in any order") {
  Heap heap(1024, 512);
  CHECK(heap.allocate(1) == 1024);
  CHECK(heap.allocate(129) == 1152);
  CHECK(heap.allocate(128) == 1408);
  CHECK(!heap.allocate(1));
  heap.free(1024, 1);
  heap.free(1408, 128);
  CHECK(heap.free_bytes() == 256);
  CHECK(!heap.allocate(256));
  heap.free(1152, 129);
  CHECK(heap.allocate(512) == 1024);
}

}  // namespace
}  // namespace vcc::hexagon
