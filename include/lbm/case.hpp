#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "lbm/grid.hpp"
#include "lbm/options.hpp"

namespace lbm {

// A checked case. Values are in the user's units, and spans of simulated time are in steps.

/// A number, or a checked formula in x, y, z (or t).
struct Expression {
  double constant = 0;
  std::string formula;  ///< empty for a number

  bool is_constant() const { return formula.empty(); }
};
using VectorExpression = std::array<Expression, 3>;

struct Box {
  Vec3 min{};
  Vec3 max{};
};

struct Flow {
  double viscosity = 0;
  double length = 0;
  std::optional<double> velocity;
  double density = 1;
  Vec3 acceleration{};
};

/// One lattice unit of each quantity, in the user's units.
struct Units {
  double dx = 1;
  double dt = 1;
  double density = 1;
  int dimensions = 3;
  /// The pressure of a lattice density of 1. It follows the pressure faces, so that their level compresses nothing.
  double pressure_datum = 0;

  double velocity() const { return dx / dt; }
  double acceleration() const { return dx / (dt * dt); }
  /// The pressure above the datum of a lattice density of 2, since p = (rho - 1) / 3.
  double pressure_per_density() const { return density * velocity() * velocity() / 3; }
  /// Per unit depth in 2D, like mass and force.
  double volume() const { return dimensions == 3 ? dx * dx * dx : dx * dx; }
  double mass() const { return density * volume(); }
  double force() const { return mass() * acceleration(); }
};

struct Face {
  enum class Kind { periodic, wall, slip, velocity, pressure };
  Kind kind = Kind::wall;  ///< the z faces of a 2D case are periodic
  VectorExpression velocity;
  Expression factor{1, {}};
  double pressure = 0;  ///< above Units::pressure_datum
  double sponge = 0;    ///< thickness
};

struct Sphere {  ///< a circle in 2D
  Vec3 center{};
  double radius = 0;
};
struct Implicit {
  Expression level;  ///< solid where negative
};
struct TriangleMesh;
struct VoxelImage;

struct Body {
  std::string name;
  /// A mesh is already scaled, rotated and translated. An image's first voxel is cell (0, 0, 0).
  std::variant<Sphere, Box, Implicit, std::shared_ptr<const TriangleMesh>, std::shared_ptr<const VoxelImage>> shape;
  bool invert = false;
  std::optional<double> area;
  std::string source;  ///< "file:line", for messages
};

struct Initial {
  VectorExpression velocity;
  Expression pressure;
  std::optional<std::filesystem::path> from;
};

struct RunControl {
  std::int64_t steps = 0;
  std::optional<double> converged;
  std::optional<double> wall_seconds;
  std::optional<double> checkpoint_seconds;
  std::optional<std::int64_t> checkpoint_steps;
};

enum class Field { velocity, pressure, vorticity, q_criterion };

/// Cells [begin, end) along each axis.
struct CellRegion {
  CellIndex begin{};
  CellIndex end{};
};

struct FieldOutput {
  std::vector<Field> what;            ///< empty: no frames
  std::optional<std::int64_t> every;  ///< the last step is always written
  CellRegion region;
};

struct Probe {
  std::string name;
  Vec3 position{};
};

/// A table that a line is compared with.
struct Reference {
  std::string name;      ///< of its file
  std::string quantity;  ///< ux, uy, uz or pressure
  int axis = 0;          ///< of the coordinate
  std::vector<double> coordinates;
  std::vector<double> values;
};

struct Line {
  std::string name;
  Vec3 from{};
  Vec3 to{};
  std::int64_t points = 0;
  std::optional<Reference> compare;
};

struct Output {
  FieldOutput fields;
  std::int64_t every = 0;  ///< steps between rows of history
  int halvings = 0;        ///< early rows are up to 2^halvings times closer, so that a short run has some too
  std::vector<Probe> probes;
  std::vector<Line> lines;
  std::optional<std::int64_t> average_from;

  /// A step has a row if it is a multiple of this, and the next multiple has the next row.
  std::int64_t every_at(std::int64_t step) const {
    std::int64_t interval = every >> halvings;
    while (interval < every && step >= 16 * interval) interval *= 2;
    return interval;
  }
};

struct Numerics {
  LatticeKind lattice = LatticeKind::d3q19;
  Collision collision = Collision::trt;
  double tau = 1;
  double smagorinsky = 0;
  double lattice_velocity = 0;  ///< at flow.velocity, or at the speed that the drive is estimated to reach
};

struct Case {
  std::string name;
  std::filesystem::path file;  ///< which relative paths in `resolved` start from
  Flow flow;
  Grid grid;
  Vec3 origin{};  ///< lowest corner of the box
  Units units;
  std::array<Face, kFaces> faces;
  std::vector<Body> bodies;
  Initial initial;
  RunControl run;
  Output output;
  Numerics numerics;
  Compute compute;

  std::string resolved;  ///< the case as YAML, with overrides applied
  /// Each dotted key that shapes the flow (all but run, output and compute, plus compute.precision) with a canonical
  /// text of its value, defaults included. A file counts by its contents. Equal maps mean the same flow.
  std::map<std::string, std::string> identity;
  std::vector<std::string> notes;  ///< what was chosen, and why
  std::vector<std::string> warnings;

  Vec3 centre_of(const CellIndex& cell) const {
    Vec3 position{};
    for (int a = 0; a < grid.dimensions; ++a) position[a] = origin[a] + (static_cast<double>(cell[a]) + 0.5) * units.dx;
    return position;
  }
};

/// Reads and checks a case file. Each override is "KEY=VALUE", as for --set. Throws InputError.
Case load_case(const std::filesystem::path& file, const std::vector<std::string>& overrides = {});

/// The same for YAML text. `file` names the case and anchors relative paths; it need not exist.
Case parse_case(const std::string& yaml, const std::vector<std::string>& overrides = {},
                const std::filesystem::path& file = "case.yaml");

}  // namespace lbm
