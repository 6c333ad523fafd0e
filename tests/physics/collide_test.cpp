#include "lbm/physics/collide.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "backend/problem.hpp"

namespace lbm {
namespace {

using Populations = std::vector<double>;  // minus their weights

// The directions of each lattice are the first of D3Q27's.
using Directions = D3Q27;

template <class L, Collision Kind>
void collide_cell(Populations& cell, const Problem& problem) {
  double f[L::Q];
  std::copy(cell.begin(), cell.end(), f);
  const double position[3] = {};
  collide<L, Kind>(f, position, problem.features, problem.parameters, Drive<double>{});
  std::copy_n(f, L::Q, cell.begin());
}

struct Model {
  std::string name;
  int dimensions;
  int directions;
  double (*weight)(int);
  Collision kind;
  void (*collide)(Populations&, const Problem&);
};

template <class L, Collision Kind>
Model model_of(const char* name) {
  return {name, L::D, L::Q, [](int i) { return L::weight(i); }, Kind, collide_cell<L, Kind>};
}

struct Setting {
  double tau = 0.6;
  Vec3 force{};
  double smagorinsky = 0;
};

/// A rotation or reflection that maps the lattice to itself.
struct Symmetry {
  std::array<int, 3> axes{0, 1, 2};
  unsigned flips = 0;

  template <class T>
  std::array<T, 3> operator()(const std::array<T, 3>& vector) const {
    std::array<T, 3> image{};
    for (int a = 0; a < 3; ++a) image[a] = (flips >> a & 1) != 0 ? -vector[axes[a]] : vector[axes[a]];
    return image;
  }

  Populations operator()(const Populations& f) const {
    Populations image(f.size());
    for (int i = 0; i < std::ssize(f); ++i) {
      const auto c = (*this)(std::array{Directions::c(i, 0), Directions::c(i, 1), Directions::c(i, 2)});
      image.at(Directions::direction(c[0], c[1], c[2])) = f[i];
    }
    return image;
  }
};

double mass_of(const Populations& f) { return std::accumulate(f.begin(), f.end(), 0.0); }

double momentum_of(const Populations& f, int axis) {
  double sum = 0;
  for (int i = 0; i < std::ssize(f); ++i) sum += Directions::c(i, axis) * f[i];
  return sum;
}

double largest_difference(const Populations& a, const Populations& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (!(std::abs(a[i] - b[i]) <= largest)) largest = std::abs(a[i] - b[i]);
    if (std::isnan(largest)) break;
  }
  return largest;
}

class EachCollision : public testing::TestWithParam<Model> {
 protected:
  static Problem problem_of(const Setting& setting) {
    Problem problem;
    set_relaxation(problem, GetParam().kind, setting.tau, setting.smagorinsky);
    std::copy(setting.force.begin(), setting.force.end(), problem.parameters.force);
    problem.features.forced = setting.force != Vec3{};
    return problem;
  }

  static Populations collided(Populations f, const Setting& setting) {
    GetParam().collide(f, problem_of(setting));
    return f;
  }

  /// The second-order polynomial; for the cumulant collision, the product of that of each axis.
  static Populations equilibrium(double density, const Vec3& u) {
    const Model& model = GetParam();
    Populations f(model.directions);
    for (int i = 0; i < model.directions; ++i) {
      double cu = 0, uu = 0, product = 1;
      for (int a = 0; a < 3; ++a) {
        const double along = Directions::c(i, a) * u[a];
        cu += along;
        uu += u[a] * u[a];
        product *= 1 + 3 * along + 4.5 * along * along - 1.5 * u[a] * u[a];
      }
      const double polynomial = 1 + 3 * cu + 4.5 * cu * cu - 1.5 * uu;
      f[i] = model.weight(i) * (density * (model.kind == Collision::cumulant ? product : polynomial) - 1);
    }
    return f;
  }

  double random(double size) { return std::uniform_real_distribution(-size, size)(generator_); }
  Vec3 random_vector(double size) {
    return {random(size), random(size), GetParam().dimensions == 3 ? random(size) : 0};
  }

  /// Calls law(populations, setting) for cells far from equilibrium, with and without force and eddy viscosity.
  template <class Law>
  void for_random_cells(Law law) {
    for (int trial = 0; trial < 40; ++trial) {
      SCOPED_TRACE(trial);
      Populations f = equilibrium(1 + random(0.1), random_vector(0.1));
      for (int i = 0; i < std::ssize(f); ++i) f[i] += GetParam().weight(i) * random(0.1);
      law(f, Setting{1 + random(0.499), trial % 2 == 0 ? Vec3{} : random_vector(0.01), trial % 4 < 2 ? 0 : 0.17});
    }
  }

  /// From the decay of a wave with its velocity along x that varies along y, once the start has died away.
  static double measured_viscosity(double tau) {
    constexpr int kCells = 128, kSteps = 200;
    const double wavenumber = 2 * std::numbers::pi / kCells;
    const Problem problem = problem_of({.tau = tau});
    std::vector<Populations> cells(kCells);
    for (int y = 0; y < kCells; ++y) cells[y] = equilibrium(1, {1e-3 * std::sin(wavenumber * y), 0, 0});
    const auto amplitude_later = [&] {
      for (int step = 0; step < kSteps; ++step) {
        const std::vector<Populations> before = cells;
        for (int y = 0; y < kCells; ++y) {
          for (int i = 0; i < GetParam().directions; ++i) {
            cells[y][i] = before[(y - Directions::c(i, 1) + kCells) % kCells][i];
          }
          GetParam().collide(cells[y], problem);
        }
      }
      return momentum_of(cells[kCells / 4], 0);
    };
    const double earlier = amplitude_later();
    return std::log(earlier / amplitude_later()) / (wavenumber * wavenumber * kSteps);
  }

 private:
  std::mt19937 generator_{1};
};

INSTANTIATE_TEST_SUITE_P(
    On, EachCollision,
    testing::Values(model_of<D2Q9, Collision::bgk>("D2Q9_bgk"), model_of<D2Q9, Collision::trt>("D2Q9_trt"),
                    model_of<D2Q9, Collision::regularized>("D2Q9_regularized"),
                    model_of<D3Q19, Collision::bgk>("D3Q19_bgk"), model_of<D3Q19, Collision::trt>("D3Q19_trt"),
                    model_of<D3Q19, Collision::regularized>("D3Q19_regularized"),
                    model_of<D3Q27, Collision::bgk>("D3Q27_bgk"), model_of<D3Q27, Collision::trt>("D3Q27_trt"),
                    model_of<D3Q27, Collision::regularized>("D3Q27_regularized"),
                    model_of<D3Q27, Collision::cumulant>("D3Q27_cumulant")),
    [](const auto& test) { return test.param.name; });

TEST_P(EachCollision, ConservesMass) {
  for_random_cells([](const Populations& f, const Setting& setting) {
    EXPECT_NEAR(mass_of(collided(f, setting)), mass_of(f), 1e-15);
  });
}

TEST_P(EachCollision, ChangesMomentumByTheForceAlone) {
  for_random_cells([](const Populations& f, const Setting& setting) {
    const Populations after = collided(f, setting);
    for (int a = 0; a < 3; ++a) EXPECT_NEAR(momentum_of(after, a), momentum_of(f, a) + setting.force[a], 1e-15);
  });
}

TEST_P(EachCollision, CommutesWithEveryRotationAndReflection) {
  for_random_cells([](const Populations& f, const Setting& setting) {
    const int dimensions = GetParam().dimensions;
    const Populations after = collided(f, setting);
    Symmetry turn;
    do {
      for (turn.flips = 0; turn.flips < 1U << dimensions; ++turn.flips) {
        const Setting turned{setting.tau, turn(setting.force), setting.smagorinsky};
        ASSERT_LT(largest_difference(collided(turn(f), turned), turn(after)), 1e-15);
      }
    } while (std::next_permutation(turn.axes.begin(), turn.axes.begin() + dimensions));
  });
}

TEST_P(EachCollision, LeavesEquilibriumUnchanged) {
  for (int trial = 0; trial < 20; ++trial) {
    const Populations f = equilibrium(1 + random(0.1), random_vector(0.15));
    EXPECT_LT(largest_difference(collided(f, {1 + random(0.499), {}, 0.17 * (trial % 2)}), f), 1e-15);
  }
}

TEST_P(EachCollision, HasTheShearViscosityThatTauGives) {
  for (const double tau : {0.55, 0.8, 1.4}) EXPECT_NEAR(measured_viscosity(tau) / ((tau - 0.5) / 3), 1, 2e-3) << tau;
}

TEST_P(EachCollision, AddsSmagorinskysEddyViscosity) {
  constexpr double kTau = 0.51, kConstant = 0.17, kShearRate = 0.05;
  const double tau = kTau + 3 * kConstant * kConstant * kShearRate;
  Populations f(GetParam().directions);
  for (int i = 0; i < std::ssize(f); ++i) {
    f[i] = -3 * tau * kShearRate * GetParam().weight(i) * Directions::c(i, 0) * Directions::c(i, 1);
  }
  EXPECT_LT(largest_difference(collided(f, {kTau, {}, kConstant}), collided(f, {.tau = tau})), 1e-15);
}

}  // namespace
}  // namespace lbm
