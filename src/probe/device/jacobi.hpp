#pragma once

#include "lbm/physics/unroll.hpp"

namespace lbm::probe {

/// A square plate whose outermost cells are held at 0, but for the upper edge.
struct Plate {
  static constexpr float kHotEdge = 100;
  float* temperatures;  ///< two copies; after n sweeps the result is in copy n % 2
  int side;
  int sweeps;
};

struct ByRows {
  static LBM_INLINE constexpr int index(int x, int y, int side) { return x + side * y; }
};
struct ByColumns {
  static LBM_INLINE constexpr int index(int x, int y, int side) { return y + side * x; }
};

/// One member of a square team of threads. Its neighbours in a warp differ in x.
struct Worker {
  int x, y, team_side;
};

/// Solves Laplace's equation by Jacobi sweeps from a cold start. `wait` is the team's barrier.
template <class Order, class Wait>
LBM_INLINE void relax_plate(const Plate& plate, const Worker& worker, Wait wait) {
  const int n = plate.side;
  float* now = plate.temperatures;
  float* next = now + static_cast<long long>(n) * n;
  for (int y = worker.y; y < n; y += worker.team_side) {
    for (int x = worker.x; x < n; x += worker.team_side) {
      now[Order::index(x, y, n)] = next[Order::index(x, y, n)] = y == n - 1 ? Plate::kHotEdge : 0;
    }
  }
  for (int sweep = 0; sweep < plate.sweeps; ++sweep) {
    wait();
    for (int y = 1 + worker.y; y < n - 1; y += worker.team_side) {
      for (int x = 1 + worker.x; x < n - 1; x += worker.team_side) {
        next[Order::index(x, y, n)] = 0.25F * (now[Order::index(x - 1, y, n)] + now[Order::index(x + 1, y, n)] +
                                               now[Order::index(x, y - 1, n)] + now[Order::index(x, y + 1, n)]);
      }
    }
    float* const finished = next;
    next = now;
    now = finished;
  }
}

}  // namespace lbm::probe
