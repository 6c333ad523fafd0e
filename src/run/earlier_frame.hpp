#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "lbm/case.hpp"
#include "lbm/simulation.hpp"
#include "output/frame.hpp"

namespace lbm {

/// A frame of an earlier run, interpolated onto a case's cells. It holds two of the frame's planes at a time.
class EarlierFrame {
 public:
  /// Throws InputError unless the frame holds a velocity over the case's whole box.
  EarlierFrame(const Case& setup, const std::filesystem::path& file);

  void interpolate(PlaneRange planes, std::span<CellState> states, int threads);

 private:
  /// The frame's two cells on either side of one of the case's, along one axis.
  struct Between {
    std::array<std::int64_t, 2> index{};
    std::array<double, 2> weight{1, 0};
  };
  struct Plane {
    std::int64_t number = -1;
    Fields fields;
  };

  std::vector<Between> neighbours_along(int axis) const;
  void load(const Between& planes);
  CellState state_at(const Between& x, const Between& row, const Between& plane) const;

  const Case& setup_;
  FrameReader reader_;
  std::array<std::vector<Between>, 3> neighbours_;
  std::array<Plane, 2> planes_;
};

}  // namespace lbm
