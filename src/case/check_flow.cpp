#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "case/expression.hpp"
#include "case/keys.hpp"
#include "case/lattice_range.hpp"
#include "case/sections.hpp"
#include "case/survey.hpp"

namespace lbm::reader {
namespace {

constexpr int kTimeSamples = 509;  // a prime, so that the samples of a periodic factor seldom share a phase

/// A face's factor at times spread over the run.
std::vector<double> factor_history(const Node& face_node, const Face& face, const Case& setup) {
  Evaluator factor(face.factor);
  std::vector<double> values;
  for (int i = 0; i <= kTimeSamples; ++i) {
    const double time = static_cast<double>(setup.run.steps) * setup.units.dt * i / kTimeSamples;
    values.push_back(factor({}, time));
    if (!std::isfinite(values.back()))
      face_node.section("factor").fail(fmt::format("is not a finite number at t = {:g}", time));
  }
  return values;
}

class FlowCheck {
 public:
  FlowCheck(const Node& root, Case& setup) : root_(root), setup_(setup) {}

  void check_faces() {
    for (int f = 0; f < kFaces; ++f) {
      const Node& node = root_.section("boundaries").section(face_names()[f]);
      if (setup_.faces[f].kind == Face::Kind::velocity) check_moving_face(node, f);
      if (setup_.faces[f].kind == Face::Kind::pressure) {
        has_outlet_ = true;
        check_datum(node.section("pressure"));
        check_pressure(node.section("pressure"), std::abs(setup_.faces[f].pressure));
      }
    }
    if (!has_outlet_) check_balance();
    largest_inflow_ == 0 ? check_sponges_without_inlet() : check_sponges_with_inlet();
  }

  void check_initial() {
    const Node* velocity = root_.section("initial").find("velocity");
    const Node* pressure = root_.section("initial").find("pressure");
    if (velocity == nullptr && pressure == nullptr) return;
    const std::vector<Vec3> points = fluid_points(setup_);
    if (velocity != nullptr) {
      check_speed(*velocity, velocity->blame([&] { return peak_magnitude(setup_.initial.velocity, points); }));
    }
    if (pressure != nullptr) {
      check_pressure(*pressure, pressure->blame([&] { return peak_initial_pressure(points); }));
    }
  }

  void check_drive() {
    if (const Node* acceleration = root_.section("flow").find("acceleration")) {
      check_pressure(*acceleration, hydrostatic_pressure(setup_));
      if (driven_speed(setup_) == 0 && hydrostatic_pressure(setup_) > 0 && !setup_.flow.velocity) {
        setup_.warnings.emplace_back(
            "flow.acceleration pushes against closed faces, so it drives no flow; list its axis in domain.periodic");
      }
    }
    // Only a viscous flow comes near the creeping estimate, and without flow.velocity it is already the reference.
    if (!setup_.flow.velocity || setup_.numerics.tau < 0.55) return;
    const double speed = driven_speed(setup_);
    if (speed / setup_.units.velocity() > kMaxLatticeSpeed) {
      setup_.warnings.push_back(
          fmt::format("the force or pressure may drive speeds near {:.2g}, far above flow.velocity; if the run "
                      "diverges, raise flow.velocity or omit it",
                      speed));
    }
  }

  void warn_of_compressibility() {
    const double mach = mach_number(std::max(lattice_speed_, setup_.numerics.lattice_velocity));
    if (mach > kHighMach) {
      setup_.warnings.push_back(fmt::format(
          "the lattice Mach number reaches {:.2f}, so compressibility will show in the result; {}", mach, remedy()));
    } else if (density_excess_ > kHighDensityExcess) {
      setup_.warnings.push_back(
          fmt::format("the pressures change the lattice density by {:.0f}%, which will show in the result; {}",
                      100 * density_excess_, remedy()));
    }
  }

 private:
  std::string remedy() const {
    return root_.section("numerics").find("tau") != nullptr ? "lower numerics.tau" : "lower numerics.lattice_velocity";
  }

  void check_speed(const Node& node, double speed) {
    const double lattice_speed = speed / setup_.units.velocity();
    lattice_speed_ = std::max(lattice_speed_, lattice_speed);
    if (lattice_speed <= kMaxLatticeSpeed) return;
    node.fail(fmt::format(
        "a speed of {0:.4g} is {1:.3g} cells per step, and the limit is {2}; set flow.velocity near {0:.4g}, or {3}",
        speed, lattice_speed, kMaxLatticeSpeed, remedy()));
  }

  /// Measured from the datum.
  double peak_initial_pressure(const std::vector<Vec3>& points) const {
    peak_magnitude({setup_.initial.pressure, {}, {}}, points);  // refuses values that are not finite
    Evaluator pressure(setup_.initial.pressure);
    double peak = 0;
    for (const Vec3& point : points) peak = std::max(peak, std::abs(pressure(point) - setup_.units.pressure_datum));
    return peak;
  }

  void check_datum(const Node& node) const {
    if (std::abs(setup_.units.pressure_datum) <= kMaxDatum * setup_.units.pressure_per_density()) return;
    node.fail(
        fmt::format("beside a pressure of {:.6g}, frames would round this flow's differences away. Pressures "
                    "are gauge, so subtract the ambient one",
                    setup_.units.pressure_datum));
  }

  void check_pressure(const Node& node, double pressure) {
    const double excess = pressure / setup_.units.pressure_per_density();
    density_excess_ = std::max(density_excess_, excess);
    if (excess <= kMaxDensityExcess) return;
    node.fail(
        fmt::format("a pressure of {:.4g} is more than the {:.4g} that the lattice can carry at this time step. "
                    "Pressures are gauge, so "
                    "subtract the ambient one; or raise flow.velocity, or {}",
                    pressure, kMaxDensityExcess * setup_.units.pressure_per_density(), remedy()));
  }

  void check_moving_face(const Node& node, int f) {
    const Face& face = setup_.faces[f];
    const Node& velocity = node.section("velocity");
    const FacePoints open = face_points(setup_, f);
    const double peak = velocity.blame([&] { return peak_magnitude(face.velocity, open.points); });

    Evaluator normal(face.velocity[f / 2]);
    double inflow = 0;
    double throughput = 0;
    for (const Vec3& point : open.points) {
      const double flux = (f % 2 == 0 ? 1 : -1) * normal(point) * open.area;
      inflow += flux;
      throughput += std::abs(flux) + 1e-6 * peak * open.area;  // the second term covers a normal part that is rounding
    }
    double peak_factor = 0;
    const std::vector<double> factors = factor_history(node, face, setup_);
    for (std::size_t i = 0; i < factors.size(); ++i) {
      peak_factor = std::max(peak_factor, std::abs(factors[i]));
      net_inflow_[i] += factors[i] * inflow;
      throughput_[i] += std::abs(factors[i]) * throughput;
    }
    check_speed(velocity, peak * peak_factor);
    if (std::abs(inflow) >= largest_inflow_) {
      largest_inflow_ = std::abs(inflow);
      main_inlet_ = &velocity;
      main_inlet_face_ = f;
    }
  }

  /// An incompressible fluid in a closed box must lose what it gains, at every time.
  void check_balance() const {
    constexpr double kSamplingError = 2e-3;
    for (std::size_t i = 0; i < net_inflow_.size(); ++i) {
      if (std::abs(net_inflow_[i]) <= kSamplingError * throughput_[i]) continue;
      main_inlet_->fail(
          fmt::format("a net flow of {:.3g} {} a box with no outlet; make a face {{pressure: 0}}, or, for a lid, keep "
                      "the velocity along the face",
                      std::abs(net_inflow_[i]), net_inflow_[i] > 0 ? "enters" : "leaves"));
    }
  }

  /// A sponge draws the flow towards the inlets' mean velocity.
  void check_sponges_without_inlet() const {
    if (pressure_drop(setup_) == 0 && setup_.flow.acceleration == Vec3{}) return;
    refuse_sponges("with no velocity inlet it draws the fluid to rest, and would brake this driven flow; remove it");
  }

  /// With several pressure faces that velocity is right only in the open, where it is the far field.
  void check_sponges_with_inlet() const {
    const auto is_outlet = [](const Face& face) { return face.kind == Face::Kind::pressure; };
    const auto confines = [](const Body& body) {
      return body.invert || std::holds_alternative<std::shared_ptr<const VoxelImage>>(body.shape);
    };
    if (std::count_if(setup_.faces.begin(), setup_.faces.end(), is_outlet) < 2) return;
    if (is_outlet(setup_.faces[main_inlet_face_ ^ 1]) &&
        std::none_of(setup_.bodies.begin(), setup_.bodies.end(), confines))
      return;
    refuse_sponges("the flow divides between several pressure faces, and a sponge would block its own; remove it");
  }

  void refuse_sponges(const std::string& reason) const {
    for (int f = 0; f < kFaces; ++f) {
      if (setup_.faces[f].sponge == 0) continue;
      root_.section("boundaries").section(face_names()[f]).section("sponge").fail(reason);
    }
  }

  const Node& root_;
  Case& setup_;
  double lattice_speed_ = 0;
  double density_excess_ = 0;
  bool has_outlet_ = false;
  std::array<double, kTimeSamples + 1> net_inflow_{};
  std::array<double, kTimeSamples + 1> throughput_{};
  double largest_inflow_ = 0;
  const Node* main_inlet_ = nullptr;
  int main_inlet_face_ = 0;
};

}  // namespace

void check_flow(const Node& root, Case& setup) {
  FlowCheck check(root, setup);
  check.check_faces();
  check.check_initial();
  check.check_drive();
  check.warn_of_compressibility();
}

}  // namespace lbm::reader
