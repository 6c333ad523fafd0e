#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "geometry/cut_links.hpp"
#include "geometry/survey.hpp"
#include "lbm/case.hpp"

namespace lbm {

/// A case's faces and bodies on its lattice. It keeps a reference to the case. Any thread may call its functions.
class Scene {
 public:
  /// Takes no time without bodies. Throws InputError for a body that touches no link or leaves no fluid.
  Scene(const Case& setup, int threads);
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;
  ~Scene();

  /// `planes` lie within [0, grid.planes()). Throws InputError where a face's velocity is not finite.
  SlabLinks links(PlaneRange planes) const;

  /// One byte per cell of `planes`: 1 if solid, else 0.
  void solid_flags(PlaneRange planes, std::span<std::uint8_t> flags) const;
  bool is_solid(const CellIndex& cell) const;
  /// Whether a point lies on a body's surface. `at` is in cells from the first cell's centre.
  bool is_on_surface(const Vec3& at) const;

  /// Computed at the first call.
  const Survey& survey() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lbm
