#pragma once

#include <vector>

#include "lbm/case.hpp"

namespace lbm::reader {

// Estimates of a case's speeds and pressures, in the user's units. They take a bounded number of samples, whatever
// the size of the grid. Bodies are left out of the samples, except meshes, which count as fluid.

/// Cell centres scattered over the fluid.
std::vector<Vec3> fluid_points(const Case& setup);

/// Points on the open part of a face, each standing for `area`.
struct FacePoints {
  std::vector<Vec3> points;
  double area = 0;
};
FacePoints face_points(const Case& setup, int face);

/// The largest magnitude of a vector over the points. Throws InputError, without a place, where it is not finite.
double peak_magnitude(const VectorExpression& vector, const std::vector<Vec3>& points);

/// Between the highest and the lowest pressure face.
double pressure_drop(const Case& setup);

/// Whether fluid can pass along an axis: it wraps, or neither of its faces is closed.
bool is_open(const Case& setup, int axis);

/// The pressure that builds up where flow.acceleration pushes against a closed axis.
double hydrostatic_pressure(const Case& setup);

/// The peak speed of the creeping flow that flow.acceleration and the pressure faces drive, to a factor of two or so.
double driven_speed(const Case& setup);

}  // namespace lbm::reader
