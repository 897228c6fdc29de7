// Dense arrays that are indexed as a vcc::View is, so that peers can call the helpers in ../simulation.
#pragma once

#include <vector>

#include "peer.hpp"

namespace peer {

// Has two or three axes, of which the last has a constant size.
template <class T, int Width>
struct Records {
  T* cells;
  Index columns = 1;  // the size of the middle axis

  operator Records<const T, Width>() const
    requires(!std::is_const_v<T>)
  {
    return {cells, columns};
  }
  T& operator()(Index record, Index field) const { return cells[record * Width + field]; }
  T& operator()(Index row, Index column, Index field) const { return (*this)(row * columns + column, field); }
};

struct Matrix {
  double* cells;
  Index columns;

  double& operator()(Index row, Index column) const { return cells[row * columns + column]; }
};

// Kept between calls, as vcc keeps a kernel's scratch tensors, so that its pages are touched once.
inline double* scratch(Index cells) {
  static std::vector<double> memory;
  if (std::cmp_less(memory.size(), cells)) memory.resize(static_cast<std::size_t>(cells));
  return memory.data();
}

struct Integers {
  const int* cells;

  int operator()(Index index) const { return cells[index]; }
};

struct Cube {
  const float* cells;
  Index side;

  float operator()(Index z, Index y, Index x) const { return cells[(z * side + y) * side + x]; }
};

}  // namespace peer
