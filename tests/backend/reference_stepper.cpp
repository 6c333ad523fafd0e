#include "backend/reference_stepper.hpp"

#include <algorithm>
#include <cmath>

namespace lbm::test {
namespace {

using Cell = std::array<double, kMaxDirections>;
using Matrix = std::array<Vec3, 3>;

template <class A, class B>
double inner(const A& a, const B& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

bool has(Links links, int i) { return (links >> i & 1) != 0; }

struct Flow {
  double rho = 0;
  Vec3 u{};
};

Flow flow_of(const PlainStencil& s, const Cell& f, const double (&force)[3], double force_share) {
  Flow flow;
  for (int i = 0; i < s.q; ++i) {
    flow.rho += f[i];
    for (int a = 0; a < 3; ++a) flow.u[a] += s.c[i][a] * f[i];
  }
  for (int a = 0; a < 3; ++a) flow.u[a] = (flow.u[a] + force_share * force[a]) / flow.rho;
  return flow;
}

double equilibrium(const PlainStencil& s, int i, const Flow& flow) {
  const double cu = inner(s.c[i], flow.u);
  return s.w[i] * flow.rho * (1 + 3 * cu + 4.5 * cu * cu - 1.5 * inner(flow.u, flow.u));
}

/// The mean of the central second moments along the axes other than `normal`.
double lateral_pressure(const PlainStencil& s, const Cell& f, const Flow& flow, int normal) {
  double sum = 0;
  for (int a = 0; a < s.d; ++a) {
    for (int i = 0; i < s.q && a != normal; ++i) sum += f[i] * std::pow(s.c[i][a] - flow.u[a], 2);
  }
  return sum / (s.d - 1);
}

double guo_source(const PlainStencil& s, int i, const Vec3& u, const double (&force)[3]) {
  const double cf = inner(s.c[i], force);
  return s.w[i] * (3 * (cf - inner(u, force)) + 9 * inner(s.c[i], u) * cf);
}

/// E[x^n0 y^n1 z^n2] of a Gaussian, by Stein's lemma.
double gaussian_moment(std::array<int, 3> n, const Vec3& mean, const Matrix& covariance) {
  const auto a = std::find_if(n.begin(), n.end(), [](int order) { return order > 0; }) - n.begin();
  if (a == 3) return 1;
  --n[a];
  double moment = mean[a] * gaussian_moment(n, mean, covariance);
  for (int b = 0; b < 3; ++b) {
    std::array<int, 3> lower = n;
    if (lower[b]-- > 0) moment += n[b] * covariance[a][b] * gaussian_moment(lower, mean, covariance);
  }
  return moment;
}

/// The D3Q27 populations that share their 27 moments with a Gaussian.
Cell gaussian_populations(const PlainStencil& s, double rho, const Vec3& mean, const Matrix& covariance) {
  constexpr double kLagrange[3][3] = {{0, -0.5, 0.5}, {1, 0, -1}, {0, 0.5, 0.5}};  // by velocity + 1, then power
  Cell f{};
  for (int k = 0; k < 27; ++k) {
    const std::array<int, 3> n{k / 9, k / 3 % 3, k % 3};
    const double moment = rho * gaussian_moment(n, mean, covariance);
    for (int i = 0; i < 27; ++i) {
      f[i] += moment * kLagrange[s.c[i][0] + 1][n[0]] * kLagrange[s.c[i][1] + 1][n[1]] * kLagrange[s.c[i][2] + 1][n[2]];
    }
  }
  return f;
}

Matrix traceless(Matrix m, int dimensions, double factor) {
  const double mean = (m[0][0] + m[1][1] + m[2][2]) / dimensions;
  for (int a = 0; a < dimensions; ++a) {
    m[a][a] -= mean;
    for (double& entry : m[a]) entry *= factor;
  }
  return m;
}

}  // namespace

PlainStencil::PlainStencil(LatticeKind lattice) {
  with_lattice(lattice, [&]<class L>(L /*lattice*/) {
    d = L::D;
    q = L::Q;
    for (int i = 0; i < q; ++i) {
      c.push_back({L::c(i, 0), L::c(i, 1), L::c(i, 2)});
      w.push_back(L::weight(i));
    }
  });
}

int PlainStencil::direction(const std::array<int, 3>& velocity) const {
  return static_cast<int>(std::find(c.begin(), c.end(), velocity) - c.begin());
}

int PlainStencil::inward(int face) const {
  std::array<int, 3> velocity{};
  velocity[face / 2] = face % 2 == 0 ? 1 : -1;
  return direction(velocity);
}

int PlainStencil::without_axis(int i, int axis) const {
  std::array<int, 3> velocity = c[i];
  velocity[axis] = 0;
  return direction(velocity);
}

ReferenceStepper::ReferenceStepper(const Scenario& scenario)
    : scenario_(scenario), problem_(scenario.problem), stencil_(scenario.problem.lattice) {
  const auto& force = problem_.parameters.force;
  for (const CellState& state : scenario.initial) {
    Cell& f = f_.emplace_back();
    for (int i = 0; i < stencil_.q; ++i) {
      f[i] = equilibrium(stencil_, i, {1 + state.density_excess, state.velocity}) +
             guo_source(stencil_, i, state.velocity, force) / 2;
    }
  }
}

double ReferenceStepper::upstream(const CellIndex& cell, int i) const {
  const Grid& grid = problem_.grid;
  std::array<int, 3> velocity = stencil_.c[i];
  CellIndex from = cell;
  for (int a = 0; a < grid.dimensions; ++a) {
    from[a] -= velocity[a];
    if (from[a] >= 0 && from[a] < grid.cells[a]) continue;
    from[a] = grid.periodic[a] ? (from[a] + grid.cells[a]) % grid.cells[a] : cell[a];
    const bool continues = (problem_.features.continued_faces >> (2 * a + (velocity[a] < 0 ? 1 : 0)) & 1) != 0;
    if (!grid.periodic[a] && !continues) velocity[a] = -velocity[a];
  }
  return f_[grid.number_of(from)][stencil_.direction(velocity)];
}

double ReferenceStepper::from_pressure_face(const CellIndex& cell, const HostLinkRecord& record, int i) const {
  const PlainStencil& s = stencil_;
  const Features& features = problem_.features;
  const Cell& own = f_[problem_.grid.number_of(cell)];
  const Flow flow = flow_of(s, own, problem_.parameters.force, 0);
  double density = 1 + record.value[i], negated = own[s.opposite(i)];
  const auto twice_even = [&] {
    return equilibrium(s, i, flow) + equilibrium(s, s.opposite(i), flow) + 2 * s.w[i] * (density - flow.rho);
  };
  for (int face = 0; face < 2 * s.d; ++face) {
    const int axis = face / 2, inward = face % 2 == 0 ? 1 : -1;
    if (!has(record.outlet, s.inward(face))) continue;
    if (features.damps_backflow) density -= 3 * flow.rho * std::pow(std::max(inward * flow.u[axis], 0.0), 2) / 2;

    const bool has_neighbour = !has(record.cut, s.without_axis(i, axis));
    if ((problem_.duct_ends >> face & 1) == 0 || s.c[i][axis] != inward || !has_neighbour) continue;
    negated = upstream(cell, i);
    if ((features.continued_faces >> face & 1) == 0) continue;
    const bool is_regularized = problem_.collision != Collision::bgk && problem_.collision != Collision::trt;
    const double within = is_regularized ? 3 * lateral_pressure(s, own, flow, axis) : flow.rho;
    const double continued = upstream(cell, i) + 2 * s.w[i] * (density - within);
    return i == s.inward(face) ? 0.85 * continued + 0.15 * (twice_even() - own[s.opposite(i)]) : continued;
  }
  return twice_even() - negated;
}

HostLinkRecord ReferenceStepper::record_at(std::int64_t number) const {
  const PlaneLinks& plane = *scenario_.links[number / problem_.grid.plane_cells()];
  const CellCode code = plane.codes[number % problem_.grid.plane_cells()];
  return (code & kHasRecord) != 0 ? plane.records[code - kHasRecord] : HostLinkRecord{code, 0, 0, {}, {}};
}

int ReferenceStepper::wall_beside(std::int64_t number, int i) const {
  const HostLinkRecord record = record_at(number);
  const Links walls = record.cut & ~record.outlet & ~record.moving[0] & ~record.moving[1] & ~record.moving[2];
  for (int face = 0; face < 2 * stencil_.d; ++face) {
    if ((problem_.features.continued_faces >> face & 1) == 0 || !has(record.outlet, stencil_.inward(face))) continue;
    const int along = stencil_.without_axis(i, face / 2);
    if (along != i && has(walls, along) && has(walls | record.outlet, i)) return along;
  }
  return 0;
}

HostLinkRecord ReferenceStepper::with_continued_walls(std::int64_t number) const {
  const HostLinkRecord given = record_at(number);
  HostLinkRecord record = given;
  for (int i = 1; i < stencil_.q; ++i) {
    const int along = wall_beside(number, i), o = stencil_.opposite(i);
    if (along == 0 || has(given.interpolated, i)) continue;
    record.outlet &= ~(1U << i);
    const bool is_fed = !has(given.cut, o) || (has(given.outlet, o) && !has(given.outlet, i));
    if (!has(given.interpolated, along) || !is_fed) continue;
    record.interpolated |= 1U << i;
    record.value[i] = given.value[along];
  }
  return record;
}

ReferenceStepper::Cell ReferenceStepper::arrivals(std::int64_t number) const {
  const Grid& grid = problem_.grid;
  const HostLinkRecord record = with_continued_walls(number);
  const CellIndex cell = grid.index_of(number);
  const Cell& own = f_[number];
  Cell f{own[0]};
  for (int i = 1; i < stencil_.q; ++i) {
    const auto in = [i](Links mask) { return has(mask, i); };
    const int o = stencil_.opposite(i);
    const double value = record.value[i];
    f[i] = in(record.cut) ? own[o] : upstream(cell, i);
    for (int a = 0; a < 3; ++a) {
      if (in(record.moving[a]))
        f[i] += value * problem_.drive(step_).face_factors[2 * a + (stencil_.c[i][a] < 0 ? 1 : 0)];
    }
    if (in(record.outlet)) f[i] = from_pressure_face(cell, record, i);
    if (in(record.interpolated)) {
      f[i] = value < 0.5 ? 2 * value * own[o] + (1 - 2 * value) * upstream(cell, o)
                         : (own[o] + (2 * value - 1) * own[i]) / (2 * value);
      f[0] += own[o] - f[i];
    }
  }
  return f;
}

void ReferenceStepper::collide(Cell& f, const CellIndex& cell) const {
  const PlainStencil& s = stencil_;
  const Parameters<double>& p = problem_.parameters;
  const Flow flow = flow_of(s, f, p.force, 0.5);
  Cell away{}, source{};  // from equilibrium, with half the source
  Matrix stress{};
  for (int i = 0; i < s.q; ++i) {
    source[i] = guo_source(s, i, flow.u, p.force);
    away[i] = f[i] - equilibrium(s, i, flow) + source[i] / 2;
    for (int k = 0; k < 9; ++k) stress[k / 3][k % 3] += s.c[i][k / 3] * s.c[i][k % 3] * away[i];
  }
  const double norm =
      std::sqrt(inner(stress[0], stress[0]) + inner(stress[1], stress[1]) + inner(stress[2], stress[2]));
  const double tau = (p.tau + std::sqrt(p.tau * p.tau + p.smagorinsky * norm / flow.rho)) / 2;
  const double tau_odd = problem_.collision == Collision::trt ? 0.5 + 3.0 / 16 / (tau - 0.5) : tau;
  const Matrix kept = traceless(stress, s.d, 1 - 1 / tau);

  if (problem_.collision == Collision::cumulant) {
    Matrix covariance{};
    for (int k = 0; k < 9; ++k) covariance[k / 3][k % 3] = kept[k / 3][k % 3] / flow.rho + (k % 4 == 0 ? 1.0 / 3 : 0);
    f = gaussian_populations(s, flow.rho, flow_of(s, f, p.force, 1).u, covariance);
  } else {
    for (int i = 0; i < s.q; ++i) {
      const double even = (away[i] + away[s.opposite(i)]) / 2, odd = away[i] - even;
      const Vec3 kept_c{inner(kept[0], s.c[i]), inner(kept[1], s.c[i]), inner(kept[2], s.c[i])};
      f[i] = equilibrium(s, i, flow) + source[i] / 2 +
             (problem_.collision == Collision::regularized ? 4.5 * s.w[i] * inner(s.c[i], kept_c)
                                                           : (1 - 1 / tau) * even + (1 - 1 / tau_odd) * odd);
    }
  }

  for (int face = 0; face < kFaces; ++face) {
    if ((problem_.features.sponge_faces >> face & 1) == 0) continue;
    const Sponge<double>& sponge = p.sponges[face];
    const double depth = std::max(0.0, (static_cast<double>(cell[face / 2]) - sponge.start) * sponge.slope);
    const Drive<double> drive = problem_.drive(step_);
    for (int i = 0; i < s.q; ++i) {
      f[i] +=
          sponge.peak_rate * depth * depth * s.w[i] *
          (1 + sponge.density_excess - flow.rho + 3 * (inner(s.c[i], drive.sponge_velocity) - inner(s.c[i], flow.u)));
    }
  }
}

void ReferenceStepper::advance(int steps) {
  for (const std::int64_t end = step_ + steps; step_ < end; ++step_) {
    std::vector<Cell> next(f_.size());
    for (std::int64_t cell = 0; cell < problem_.grid.cell_count(); ++cell) {
      if (scenario_.is_solid(cell)) continue;
      next[cell] = arrivals(cell);
      collide(next[cell], problem_.grid.index_of(cell));
    }
    f_ = std::move(next);
  }
}

std::vector<CellState> ReferenceStepper::states() const {
  std::vector<CellState> states(f_.size());
  for (std::int64_t cell = 0; cell < problem_.grid.cell_count(); ++cell) {
    if (scenario_.is_solid(cell)) continue;
    const Flow flow = flow_of(stencil_, f_[cell], problem_.parameters.force, -0.5);
    states[cell] = {flow.rho - 1, flow.u};
  }
  return states;
}

std::vector<BodyLoad> ReferenceStepper::loads() const {
  const Grid& grid = problem_.grid;
  std::vector<BodyLoad> loads(problem_.bodies);
  for (std::int64_t plane = 0; plane < grid.planes(); ++plane) {
    for (const BodyLinks& wall : scenario_.links[plane]->bodies) {
      const std::int64_t cell = plane * grid.plane_cells() + wall.cell;
      const Cell arrived = arrivals(cell);
      Vec3 arm{};
      for (int a = 0; a < grid.dimensions; ++a) arm[a] = static_cast<double>(grid.index_of(cell)[a]) + 0.5;
      for (int i = 1; i < stencil_.q; ++i) {
        const bool goes_on = has(record_at(cell).outlet, i) && has(wall.links, wall_beside(cell, i));
        if (!has(wall.links, i) && !goes_on) continue;
        const double handed = arrived[i] + f_[cell][stencil_.opposite(i)] - 2 * stencil_.w[i];
        const auto& c = stencil_.c[i];
        for (int a = 0; a < 3; ++a) {
          loads[wall.body].force[a] -= handed * c[a];
          loads[wall.body].torque[a] -=
              handed * (arm[(a + 1) % 3] * c[(a + 2) % 3] - arm[(a + 2) % 3] * c[(a + 1) % 3]);
        }
      }
    }
  }
  return loads;
}

}  // namespace lbm::test
