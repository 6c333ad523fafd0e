#pragma once

#include <algorithm>

#include "cpu/populations.hpp"

namespace lbm::cpu {

struct Interval {
  int begin = 0;
  int end = 0;

  int size() const { return end - begin; }
  bool holds(int value) const { return value >= begin && value < end; }
};

/// Grows `inner` by `rim` at each end, but not beyond the faces of an axis that does not wrap.
inline Interval widened(Interval inner, int rim, int size, bool periodic) {
  const Interval outer{inner.begin - rim, inner.end + rim};
  return periodic ? outer : Interval{std::max(outer.begin, 0), std::min(outer.end, size)};
}

struct TileBox {
  Interval x;
  Interval rows;
  Interval planes;
};

/// A row of a plane. Either may lie beyond a periodic face.
struct Line {
  int row = 0;
  int plane = 0;
};

/// A step in place may write a plane's first row a row and a vector earlier, where the plane before must have nothing.
constexpr int kSpareRows = 2;

/// The most rows that a plane takes in a 3D layer's queues: its own, a rim of one, and the spare ones.
constexpr int rows_in_layer(int rows) { return rows + 2 + kSpareRows; }

/// Short rows are stepped several at a time, since setting a job up takes as long as two or three vectors.
constexpr int kVectorsPerTurn = 32;

/// Cells that a tile narrower than the grid recomputes at each side: together a whole number of vectors, and for a
/// layout in blocks each alone.
constexpr int x_rim(int steps, int lanes, int contiguous) {
  return static_cast<int>(round_up(steps, contiguous == kRowAlignment ? lanes : lanes / 2));
}

}  // namespace lbm::cpu
