#pragma once

#include <filesystem>

#include "case/document.hpp"
#include "lbm/case.hpp"

namespace lbm::reader {

// The steps from a document to a Case, in order. Each takes the document's root, reads or checks its part, and adds
// to the identity, the notes and the warnings.

/// Also the grid and flow.length, since an image among the bodies sets those.
void read_geometry(const Node& root, const std::filesystem::path& folder, Case& setup);
void read_flow(const Node& root, Case& setup);
void read_boundaries(const Node& root, Case& setup);
void read_initial(const Node& root, const std::filesystem::path& folder, Case& setup);
/// Derives the time step, tau and the collision.
void read_numerics(const Node& root, Case& setup);
void read_run(const Node& root, Case& setup);
void read_output(const Node& root, const std::filesystem::path& folder, Case& setup);
void read_compute(const Node& root, Case& setup);
/// Refuses what the lattice cannot carry: speeds, pressures, and inflow with no way out.
void check_flow(const Node& root, Case& setup);

/// The side of the box along one axis.
inline double extent(const Case& setup, int axis) {
  return static_cast<double>(setup.grid.cells[axis]) * setup.units.dx;
}

}  // namespace lbm::reader
