#include "lbm/physics/lattice.hpp"

#include <gtest/gtest.h>

#include <initializer_list>

namespace lbm {
namespace {

template <class L>
class EachLattice : public testing::Test {};
using Lattices = testing::Types<D2Q9, D3Q19, D3Q27>;
TYPED_TEST_SUITE(EachLattice, Lattices, );

template <class L>
double weighted_moment(std::initializer_list<int> axes) {
  double sum = 0;
  for (int i = 0; i < L::Q; ++i) {
    double term = L::weight(i);
    for (const int axis : axes) term *= L::c(i, axis);
    sum += term;
  }
  return sum;
}

TYPED_TEST(EachLattice, IsIsotropicToFifthOrder) {
  using L = TypeParam;
  constexpr int kD = L::D;
  const auto delta = [](int a, int b) { return a == b ? 1.0 : 0.0; };
  EXPECT_NEAR(weighted_moment<L>({}), 1, 1e-15);
  for (int n = 0; n < kD * kD * kD * kD * kD; ++n) {
    const int a = n % kD, b = n / kD % kD, c = n / kD / kD % kD, d = n / kD / kD / kD % kD, e = n / kD / kD / kD / kD;
    const double pairings = delta(a, b) * delta(c, d) + delta(a, c) * delta(b, d) + delta(a, d) * delta(b, c);
    EXPECT_NEAR(weighted_moment<L>({a}), 0, 1e-16);
    EXPECT_NEAR(weighted_moment<L>({a, b}), delta(a, b) / 3, 1e-15);
    EXPECT_NEAR(weighted_moment<L>({a, b, c}), 0, 1e-16);
    EXPECT_NEAR(weighted_moment<L>({a, b, c, d}), pairings / 9, 1e-15);
    EXPECT_NEAR(weighted_moment<L>({a, b, c, d, e}), 0, 1e-16);
  }
}

TYPED_TEST(EachLattice, HasDistinctDirectionsWithOpposites) {
  using L = TypeParam;
  for (int i = 0; i < L::Q; ++i) {
    EXPECT_EQ(L::direction(L::c(i, 0), L::c(i, 1), L::c(i, 2)), i);
    EXPECT_EQ(L::direction(-L::c(i, 0), -L::c(i, 1), -L::c(i, 2)), L::opposite(i));
    EXPECT_TRUE(L::D == 3 || L::c(i, 2) == 0);
  }
  EXPECT_EQ(L::direction(2, 0, 0), -1);
}

}  // namespace
}  // namespace lbm
