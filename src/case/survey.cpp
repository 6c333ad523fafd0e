#include "case/survey.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "case/expression.hpp"
#include "case/sections.hpp"
#include "import/voxel_image.hpp"
#include "lbm/errors.hpp"

namespace lbm::reader {
namespace {

/// Tells whether a point lies in a body.
class Solids {
 public:
  explicit Solids(const Case& setup) : setup_(setup) {
    for (const Body& body : setup.bodies) {
      const auto* implicit = std::get_if<Implicit>(&body.shape);
      levels_.emplace_back(implicit != nullptr ? implicit->level : Expression{});
    }
  }

  bool contain(const Vec3& point) {
    for (std::size_t b = 0; b < setup_.bodies.size(); ++b) {
      if (is_inside(b, point) != setup_.bodies[b].invert) return true;
    }
    return false;
  }

 private:
  bool is_inside(std::size_t b, const Vec3& p) {
    const Body& body = setup_.bodies[b];
    if (const auto* sphere = std::get_if<Sphere>(&body.shape)) {
      return std::hypot(p[0] - sphere->center[0], p[1] - sphere->center[1], p[2] - sphere->center[2]) < sphere->radius;
    }
    if (const auto* box = std::get_if<Box>(&body.shape)) {
      const auto spans = [&](int a) { return box->min[a] <= p[a] && p[a] <= box->max[a]; };
      return spans(0) && spans(1) && spans(2);
    }
    if (const auto* image = std::get_if<std::shared_ptr<const VoxelImage>>(&body.shape)) {
      CellIndex cell{};
      for (int a = 0; a < 3; ++a) {
        const double along = (p[a] - setup_.origin[a]) / setup_.units.dx;
        cell[a] = static_cast<std::int64_t>(std::clamp(along, 0.0, static_cast<double>(setup_.grid.cells[a] - 1)));
      }
      return (*image)->solid[setup_.grid.number_of(cell)] != 0;
    }
    return std::holds_alternative<Implicit>(body.shape) ? levels_[b](p) < 0 : body.invert;
  }

  const Case& setup_;
  std::vector<Evaluator> levels_;
};

/// The midpoints of `count` equal parts of each other axis, on the lower face of `axis`.
std::vector<Vec3> points_across(const Case& setup, int axis, int count) {
  std::vector<Vec3> points{setup.origin};
  for (int a = 0; a < setup.grid.dimensions; ++a) {
    if (a == axis) continue;
    std::vector<Vec3> spread;
    for (Vec3 point : points) {
      for (int i = 0; i < count; ++i) {
        point[a] = setup.origin[a] + (i + 0.5) / count * extent(setup, a);
        spread.push_back(point);
      }
    }
    points = std::move(spread);
  }
  return points;
}

/// The lengths of the stretches of fluid along one line through the box.
std::vector<double> chords_along(const Case& setup, Solids& solids, Vec3 point, int axis) {
  const auto samples = static_cast<int>(std::min<std::int64_t>(setup.grid.cells[axis], 1024));
  const double step = extent(setup, axis) / samples;
  std::vector<double> chords{0};
  for (int i = 0; i < samples; ++i) {
    point[axis] = setup.origin[axis] + (i + 0.5) * step;
    if (solids.contain(point)) {
      chords.push_back(0);
    } else {
      chords.back() += step;
    }
  }
  return chords;
}

bool holds_fluid_back(const Face& face) { return face.kind == Face::Kind::wall || face.kind == Face::Kind::velocity; }

/// The mean over the fluid of the squared distance between walls along an axis. Infinite if there are none.
double squared_gap(const Case& setup, Solids& solids, int axis) {
  const int lower = 2 * axis;
  const bool lower_wall = holds_fluid_back(setup.faces[lower]);
  const bool upper_wall = holds_fluid_back(setup.faces[lower + 1]);
  const std::vector<Vec3> starts = points_across(setup, axis, setup.grid.dimensions == 3 ? 17 : 129);
  double fluid = 0;
  double weighted_squares = 0;
  double free_lines = 0;
  for (const Vec3& start : starts) {
    const std::vector<double> chords = chords_along(setup, solids, start, axis);
    if (chords.size() == 1 && !lower_wall && !upper_wall) {
      ++free_lines;
      continue;
    }
    for (const double& chord : chords) {
      const bool ends_freely = (&chord == &chords.front() && !lower_wall) || (&chord == &chords.back() && !upper_wall);
      const double gap = ends_freely ? 2 * chord : chord;  // as if mirrored in the face
      fluid += chord;
      weighted_squares += chord * gap * gap;
    }
  }
  // A line that meets nothing is wider the fewer others do: this gives Stokes' drag for a dilute array of spheres.
  const double side = extent(setup, axis);
  const double blocked = 1 - free_lines / static_cast<double>(starts.size());
  fluid += free_lines * side;
  if (blocked == 0 || fluid == 0) return std::numeric_limits<double>::infinity();
  return (weighted_squares + free_lines * side * side * side / std::sqrt(blocked)) / fluid;
}

/// The peak speed times the viscosity, per unit of acceleration along `axis`. A slit of width h gives h^2 / 8.
double conductance(const Case& setup, int axis) {
  Solids solids(setup);
  double resistance = 0;
  double widest = 0;
  for (int a = 0; a < setup.grid.dimensions; ++a) {
    if (a != axis) resistance += 8 / squared_gap(setup, solids, a);
    widest = std::max(widest, extent(setup, a));
  }
  return resistance > 0 ? 1 / resistance : widest * widest / 2;
}

}  // namespace

std::vector<Vec3> fluid_points(const Case& setup) {
  constexpr int kCorners = 8;
  constexpr int kPoints = 4096;
  Solids solids(setup);
  std::mt19937_64 random;  // its sequence is the same everywhere
  std::vector<Vec3> points;
  for (int i = 0; i < kPoints; ++i) {
    CellIndex cell{};
    for (int a = 0; a < 3; ++a) {
      const std::int64_t cells = setup.grid.cells[a];
      cell[a] = i < kCorners ? (i >> a & 1) * (cells - 1) : static_cast<std::int64_t>(random() >> 1) % cells;
    }
    if (const Vec3 point = setup.centre_of(cell); !solids.contain(point)) points.push_back(point);
  }
  return points;
}

FacePoints face_points(const Case& setup, int face) {
  const int axis = face / 2;
  const int inwards = face % 2 == 0 ? 1 : -1;
  const std::vector<Vec3> all = points_across(setup, axis, setup.grid.dimensions == 3 ? 128 : 4096);
  FacePoints open{{}, 1 / static_cast<double>(all.size())};
  for (int a = 0; a < setup.grid.dimensions; ++a) open.area *= a == axis ? 1 : extent(setup, a);
  Solids solids(setup);
  for (Vec3 point : all) {
    if (inwards < 0) point[axis] += extent(setup, axis);
    Vec3 within = point;
    within[axis] += inwards * setup.units.dx / 2;
    if (!solids.contain(within)) open.points.push_back(point);
  }
  return open;
}

double peak_magnitude(const VectorExpression& vector, const std::vector<Vec3>& points) {
  std::array components{Evaluator(vector[0]), Evaluator(vector[1]), Evaluator(vector[2])};
  double peak = 0;
  for (const Vec3& p : points) {
    double squares = 0;
    for (Evaluator& component : components) squares += std::pow(component(p), 2);
    if (!std::isfinite(squares)) {
      throw InputError(fmt::format(
          "is not a finite number at ({:g}, {:g}, {:g}); check divisions, roots and logarithms", p[0], p[1], p[2]));
    }
    peak = std::max(peak, std::sqrt(squares));
  }
  return peak;
}

double pressure_drop(const Case& setup) {
  std::vector<double> pressures;
  for (const Face& face : setup.faces) {
    if (face.kind == Face::Kind::pressure) pressures.push_back(face.pressure);
  }
  const auto [lowest, highest] = std::minmax_element(pressures.begin(), pressures.end());
  return pressures.empty() ? 0 : *highest - *lowest;
}

bool is_open(const Case& setup, int axis) {
  const auto passes = [&](int face) {
    return setup.faces[face].kind == Face::Kind::periodic || setup.faces[face].kind == Face::Kind::pressure;
  };
  return passes(2 * axis) && passes(2 * axis + 1);
}

double hydrostatic_pressure(const Case& setup) {
  double pressure = 0;
  for (int a = 0; a < setup.grid.dimensions; ++a) {
    if (!is_open(setup, a)) pressure += setup.flow.density * std::abs(setup.flow.acceleration[a]) * extent(setup, a);
  }
  return pressure;
}

double driven_speed(const Case& setup) {
  const double drop = pressure_drop(setup) / setup.flow.density;
  double speed = 0;
  for (int a = 0; a < setup.grid.dimensions; ++a) {
    const int lower = 2 * a;
    double drive = is_open(setup, a) ? std::abs(setup.flow.acceleration[a]) : 0;
    if (setup.faces[lower].kind == Face::Kind::pressure || setup.faces[lower + 1].kind == Face::Kind::pressure) {
      drive += drop / extent(setup, a);
    }
    if (drive > 0) speed = std::hypot(speed, drive * conductance(setup, a) / setup.flow.viscosity);
  }
  return speed;
}

}  // namespace lbm::reader
