// Dense arrays that are indexed as a vcc::View is, so that peers can call the helpers in ../simulation.
#pragma once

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
