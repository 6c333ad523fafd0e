#include "run/describe.hpp"

#include <fmt/core.h>

#include <cmath>

#include "backend/byte_count.hpp"
#include "geometry/scene.hpp"
#include "output/numbers.hpp"

namespace lbm {
namespace {

template <class Describe>
std::string joined(int dimensions, const char* separator, Describe describe) {
  std::string text = describe(0);
  for (int a = 1; a < dimensions; ++a) text += separator + describe(a);
  return text;
}

std::string describe_count(std::int64_t count) { return readable(static_cast<double>(count)); }

std::string describe_expression(const Expression& expression) {
  return expression.is_constant() ? fmt::format("{:.6g}", expression.constant) : expression.formula;
}

std::string describe_face(const Face& face, const Units& units) {
  if (face.kind == Face::Kind::periodic) return "periodic";
  if (face.kind == Face::Kind::wall) return "no-slip wall";
  if (face.kind == Face::Kind::slip) return "slip";
  if (face.kind == Face::Kind::pressure) {
    return fmt::format("pressure {:.6g}{}", face.pressure + units.pressure_datum,
                       face.sponge > 0 ? fmt::format(", sponge {:.6g} thick", face.sponge) : "");
  }
  const bool scaled = !face.factor.is_constant() || face.factor.constant != 1;
  return "velocity (" + joined(units.dimensions, ", ", [&](int a) { return describe_expression(face.velocity[a]); }) +
         ")" + (scaled ? " times " + describe_expression(face.factor) : "");
}

std::string describe_body(const BodySurvey& body, int dimensions) {
  std::string text =
      fmt::format("{}; {} cells across; volume {}; blockage {:.3g}%", describe_box(body.bounds, dimensions),
                  joined(dimensions, " x ", [&](int a) { return readable(body.cells_across[a], 3); }),
                  readable(body.volume), 100 * body.blockage);
  if (body.open_edges) text += "; open edges: " + describe_count(*body.open_edges);
  return text;
}

void describe_geometry(const Case& setup, const Survey& survey, LabelledValues& values) {
  const int dimensions = setup.grid.dimensions;
  for (const BodySurvey& body : survey.bodies)
    values.emplace_back("body " + body.name, describe_body(body, dimensions));
  if (!survey.bodies.empty()) values.emplace_back("porosity", readable(survey.porosity));
  if (const auto& connected = survey.connected) {
    values.emplace_back("connected", joined(dimensions, ", ", [&](int a) {
                          return fmt::format("along {}: {}", "xyz"[a], (*connected)[a] ? "yes" : "no");
                        }));
  }
}

std::string describe_collision(const Numerics& numerics) {
  return fmt::format("{} on {}{}", name_of(numerics.collision), name_of(numerics.lattice),
                     numerics.smagorinsky > 0 ? fmt::format(", Smagorinsky constant {}", numerics.smagorinsky) : "");
}

std::string describe_device(const Placement& placement) {
  std::string text = placement.device;
  if (!placement.on_gpu) text += fmt::format(", {} thread{}", placement.threads, placement.threads == 1 ? "" : "s");
  if (placement.ranks > 1) text += fmt::format(" on each of {} ranks", placement.ranks);
  return placement.reason.empty() ? text : text + " (" + placement.reason + ")";
}

}  // namespace

Box box_of(const Case& setup) {
  Box box{setup.origin, setup.origin};
  for (int a = 0; a < setup.grid.dimensions; ++a)
    box.max[a] += static_cast<double>(setup.grid.cells[a]) * setup.units.dx;
  return box;
}

std::optional<double> reynolds_of(const Flow& flow) {
  if (!flow.velocity) return std::nullopt;
  return *flow.velocity * flow.length / flow.viscosity;
}

std::string describe_vector(const Vec3& vector, int dimensions) {
  return "(" + joined(dimensions, ", ", [&](int a) { return fmt::format("{:.5g}", vector[a]); }) + ")";
}

std::string describe_box(const Box& box, int dimensions) {
  return describe_vector(box.min, dimensions) + " to " + describe_vector(box.max, dimensions);
}

std::string describe_step(const Case& setup, std::int64_t step) {
  return fmt::format("step {} (t = {})", step, readable(static_cast<double>(step) * setup.units.dt));
}

LabelledValues describe_setup(const Case& setup, const Scene& scene, const Placement& placement) {
  const Grid& grid = setup.grid;
  const Numerics& numerics = setup.numerics;
  LabelledValues values{
      {"case", setup.name},
      {"cells", joined(grid.dimensions, " x ", [&](int a) { return std::to_string(grid.cells[a]); }) + " = " +
                    describe_count(grid.cell_count())},
      {"box", describe_box(box_of(setup), grid.dimensions)},
      {"dx", readable(setup.units.dx)},
      {"dt", readable(setup.units.dt)},
      {"tau", readable(numerics.tau, numerics.tau < 0.501 ? 7 : 4)},
      {"Mach number", readable(numerics.lattice_velocity * std::sqrt(3.0), 3)},
  };
  if (const std::optional<double> reynolds = reynolds_of(setup.flow))
    values.emplace_back("Reynolds number", readable(*reynolds));
  values.emplace_back("collision", describe_collision(numerics));
  for (int face = 0; face < 2 * grid.dimensions; ++face) {
    values.emplace_back(fmt::format("{}{}", "xyz"[face / 2], face % 2 == 0 ? "min" : "max"),
                        describe_face(setup.faces[face], setup.units));
  }
  if (setup.flow.acceleration != Vec3{})
    values.emplace_back("acceleration", describe_vector(setup.flow.acceleration, grid.dimensions));
  describe_geometry(setup, scene.survey(), values);
  values.emplace_back("until", describe_step(setup, setup.run.steps) +
                                   (setup.run.converged ? ", or converged to " + readable(*setup.run.converged) : ""));
  values.emplace_back("device", describe_device(placement));
  values.emplace_back(
      "memory", fmt::format("{} in {}, {}{}", readable_bytes(placement.bytes), name_of(setup.compute.precision),
                            setup.compute.layout,
                            placement.free_bytes > 0 ? " (" + readable_bytes(placement.free_bytes) + " free)" : ""));
  return values;
}

std::string describe_divergence(const Case& setup, std::int64_t step, std::int64_t cell) {
  const int dimensions = setup.grid.dimensions;
  const CellIndex index = setup.grid.index_of(cell);
  std::string remedies = "raise domain.resolution";
  if (setup.numerics.collision == Collision::bgk || setup.numerics.collision == Collision::trt) {
    remedies += "; set numerics.collision: regularized";
  }
  if (setup.numerics.smagorinsky == 0) remedies += "; for a turbulent flow, set numerics.smagorinsky: 0.1";
  return fmt::format(
      "The flow had diverged by {}: the first unphysical cell is ({}), at {}. With tau = {:.6g}, try one of these: {}; "
      "lower the Reynolds number; or, if the flow gets much faster than flow.velocity, lower "
      "numerics.lattice_velocity.",
      describe_step(setup, step), joined(dimensions, ", ", [&](int a) { return std::to_string(index[a]); }),
      describe_vector(setup.centre_of(index), dimensions), setup.numerics.tau, remedies);
}

}  // namespace lbm
