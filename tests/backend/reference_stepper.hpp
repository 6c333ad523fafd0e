#pragma once

#include <array>
#include <vector>

#include "backend/scenario.hpp"

namespace lbm::test {

/// A lattice as plain tables.
struct PlainStencil {
  explicit PlainStencil(LatticeKind lattice);
  int direction(const std::array<int, 3>& velocity) const;
  int opposite(int i) const { return direction({-c[i][0], -c[i][1], -c[i][2]}); }
  int inward(int face) const;
  int without_axis(int i, int axis) const;

  int d = 0;
  int q = 0;
  std::vector<std::array<int, 3>> c;
  std::vector<double> w;
};

/// The scheme as textbooks write it: FP64, whole populations, one step at a time, and none of the product's physics.
class ReferenceStepper {
 public:
  explicit ReferenceStepper(const Scenario& scenario);

  void advance(int steps);
  std::vector<CellState> states() const;
  std::vector<BodyLoad> loads() const;

 private:
  using Cell = std::array<double, kMaxDirections>;

  double upstream(const CellIndex& cell, int i) const;
  double from_pressure_face(const CellIndex& cell, const HostLinkRecord& record, int i) const;
  HostLinkRecord record_at(std::int64_t number) const;
  /// The wall link within a continued face that link i leans out of, or 0.
  int wall_beside(std::int64_t number, int i) const;
  HostLinkRecord with_continued_walls(std::int64_t number) const;
  Cell arrivals(std::int64_t number) const;
  void collide(Cell& f, const CellIndex& cell) const;

  const Scenario& scenario_;
  const Problem& problem_;
  PlainStencil stencil_;
  std::vector<Cell> f_;  ///< after collision
  std::int64_t step_ = 0;
};

}  // namespace lbm::test
