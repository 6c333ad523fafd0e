#include "geometry/connectivity.hpp"

#include <span>

namespace lbm::geometry {
namespace {

/// How often a path has wrapped along each axis.
using Turns = std::array<std::int16_t, 3>;

Turns combined(Turns a, const Turns& b, int sign) {
  for (int axis = 0; axis < 3; ++axis) a[axis] = static_cast<std::int16_t>(a[axis] + sign * b[axis]);
  return a;
}

/// Union-find over runs of fluid. Each run knows its turns from its root, so a loop around an axis shows as a mismatch.
class Pores {
 public:
  explicit Pores(const Grid& grid) : grid_(grid) {}

  const std::array<bool, 3>& connected() const { return connected_; }
  std::int64_t size() const { return std::ssize(nodes_); }

  /// `faces` has a bit for each face that the run touches.
  void add(unsigned faces) {
    nodes_.push_back({size(), {}, 0});
    touch(nodes_.back(), faces);
  }

  /// A link leads from a to b and wraps by `turns`.
  void join(std::int64_t a, std::int64_t b, const Turns& turns) {
    const Root from = root_of(a);
    const Root to = root_of(b);
    const Turns between = combined(combined(from.turns, turns, 1), to.turns, -1);
    if (from.node == to.node) {
      for (int axis = 0; axis < 3; ++axis) connected_[axis] = connected_[axis] || between[axis] != 0;
      return;
    }
    const auto [kept, joined] = std::minmax(from.node, to.node);
    nodes_[joined].parent = kept;
    nodes_[joined].turns = combined({}, between, joined == to.node ? 1 : -1);
    touch(nodes_[kept], nodes_[joined].faces);
  }

 private:
  struct Node {
    std::int64_t parent;
    Turns turns;  ///< from the parent
    std::uint8_t faces;
  };
  struct Root {
    std::int64_t node;
    Turns turns;
  };

  Root root_of(std::int64_t node) {
    Turns turns{};
    while (nodes_[node].parent != node) {
      Node& here = nodes_[node];
      here.turns = combined(here.turns, nodes_[here.parent].turns, 1);
      here.parent = nodes_[here.parent].parent;
      turns = combined(turns, here.turns, 1);
      node = here.parent;
    }
    return {node, turns};
  }

  void touch(Node& root, unsigned faces) {
    root.faces |= faces;
    for (int a = 0; a < grid_.dimensions; ++a) {
      if (!grid_.periodic[a] && (root.faces >> (2 * a) & 3U) == 3U) connected_[a] = true;
    }
  }

  const Grid& grid_;
  std::vector<Node> nodes_;
  std::array<bool, 3> connected_{};
};

/// The fluid of one plane, row by row, with x counted within the row.
class FluidPlane {
 public:
  struct Row {
    std::span<const Run> runs;
    std::int64_t first_node;
  };

  FluidPlane(const Grid& grid, const Solids& solids, std::int64_t plane, Pores& pores)
      : runs_(solids.fluid_cells(plane)), starts_(grid.rows() + 1), first_node_(pores.size()) {
    for (Run& run : runs_) {
      const CellIndex first = grid.index_of(plane * grid.plane_cells() + run.begin);
      ++starts_[run.begin / grid.cells[0] + 1];
      run = {static_cast<std::uint32_t>(first[0]), static_cast<std::uint32_t>(first[0] + run.end - run.begin)};
      const CellIndex last{run.end - 1, first[1], first[2]};
      unsigned faces = 0;
      for (int a = 0; a < 3; ++a)
        faces |= ((first[a] == 0 ? 1U : 0U) | (last[a] == grid.cells[a] - 1 ? 2U : 0U)) << 2 * a;
      pores.add(faces);
    }
    for (std::size_t row = 1; row < starts_.size(); ++row) starts_[row] += starts_[row - 1];
  }

  Row row(std::int64_t r) const {
    return {std::span(runs_).subspan(starts_[r], starts_[r + 1] - starts_[r]), first_node_ + starts_[r]};
  }

 private:
  Runs runs_;
  std::vector<std::int64_t> starts_;
  std::int64_t first_node_;
};

class PoreJoiner {
 public:
  PoreJoiner(const Case& setup, Pores& pores)
      : grid_(setup.grid), pores_(pores), corner_links_(setup.numerics.lattice == LatticeKind::d3q27) {}

  void join_within(const FluidPlane& plane) {
    for (std::int64_t row = 0; row < grid_.rows(); ++row) {
      join_across_x(plane.row(row), plane.row(row), {});
      join_to_row(plane.row(row), plane, row + 1, true, {});
    }
  }

  void join_planes(const FluidPlane& plane, const FluidPlane& next, bool wraps) {
    Turns turns{};
    turns[grid_.dimensions - 1] = wraps ? 1 : 0;
    for (std::int64_t row = 0; row < grid_.rows(); ++row) {
      for (int step = -1; step <= 1; ++step) {
        join_to_row(plane.row(row), next, row + step, step == 0 || corner_links_, turns);
      }
    }
  }

 private:
  using Row = FluidPlane::Row;

  /// `diagonal`: links between the two rows may also step along x.
  void join_to_row(const Row& from, const FluidPlane& plane, std::int64_t row, bool diagonal, Turns turns) {
    if (row < 0 || row >= grid_.rows()) {
      if (grid_.dimensions == 2 || !grid_.periodic[1]) return;
      turns[1] = row < 0 ? -1 : 1;
      row -= turns[1] * grid_.rows();
    }
    const Row to = plane.row(row);
    const std::uint32_t reach = diagonal ? 1 : 0;
    std::int64_t first = 0;
    for (std::int64_t a = 0; a < std::ssize(from.runs); ++a) {
      while (first < std::ssize(to.runs) && to.runs[first].end + reach <= from.runs[a].begin) ++first;
      for (std::int64_t b = first; b < std::ssize(to.runs) && to.runs[b].begin < from.runs[a].end + reach; ++b) {
        pores_.join(from.first_node + a, to.first_node + b, turns);
      }
    }
    if (!diagonal) return;
    join_across_x(from, to, turns);
    join_across_x(to, from, combined({}, turns, -1));
  }

  /// From the last cell of one row to the first of another.
  void join_across_x(const Row& from, const Row& to, Turns turns) {
    if (!grid_.periodic[0] || from.runs.empty() || to.runs.empty()) return;
    if (from.runs.back().end != grid_.cells[0] || to.runs.front().begin != 0) return;
    turns[0] = 1;
    pores_.join(from.first_node + std::ssize(from.runs) - 1, to.first_node, turns);
  }

  const Grid& grid_;
  Pores& pores_;
  bool corner_links_;
};

}  // namespace

std::array<bool, 3> connected_axes(const Case& setup, const Solids& solids) {
  const Grid& grid = setup.grid;
  Pores pores(grid);
  PoreJoiner joiner(setup, pores);
  const FluidPlane first(grid, solids, 0, pores);
  joiner.join_within(first);
  FluidPlane previous = first;
  for (std::int64_t p = 1; p < grid.planes(); ++p) {
    FluidPlane plane(grid, solids, p, pores);
    joiner.join_within(plane);
    joiner.join_planes(previous, plane, false);
    previous = std::move(plane);
  }
  if (grid.periodic[grid.dimensions - 1]) joiner.join_planes(previous, first, true);
  return pores.connected();
}

}  // namespace lbm::geometry
