#include "lbm/physics/storage.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

namespace lbm {
namespace {

constexpr unsigned kSignBit = 0x8000;
constexpr unsigned kHalfInfinity = 0x7C00;

float decoded(unsigned bits) { return Storage<Half>::decode({static_cast<unsigned short>(bits)}); }
unsigned encoded(float value) { return Storage<Half>::encode(value).bits; }

/// By the definition of binary16. Infinity's pattern gives 65536, which is what rounding treats it as.
float magnitude_of(unsigned bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto mantissa = static_cast<float>(bits & 1023);
  return exponent == 0 ? std::ldexp(mantissa, -24) : std::ldexp(1024 + mantissa, exponent - 25);
}

TEST(Half, EveryFinitePatternDecodesExactlyAndBack) {
  for (unsigned bits = 0; bits < kHalfInfinity; ++bits) {
    ASSERT_EQ(decoded(bits), magnitude_of(bits)) << bits;
    ASSERT_EQ(decoded(bits | kSignBit), -magnitude_of(bits)) << bits;
    ASSERT_EQ(encoded(decoded(bits)), bits);
    ASSERT_EQ(encoded(decoded(bits | kSignBit)), bits | kSignBit);
  }
}

TEST(Half, RoundsToNearestWithTiesToEven) {
  for (unsigned below = 0; below < kHalfInfinity; ++below) {
    for (const unsigned sign : {0U, kSignBit}) {
      const float tie = (magnitude_of(below) + magnitude_of(below + 1)) / (sign == 0 ? 2.0F : -2.0F);
      ASSERT_EQ(encoded(std::nextafter(tie, 0.0F)), sign | below);
      ASSERT_EQ(encoded(tie), sign | (below + below % 2));
      ASSERT_EQ(encoded(std::nextafter(tie, 2 * tie)), sign | (below + 1));
    }
  }
}

TEST(Half, KeepsWhatIsNotFinite) {
  using Limits = std::numeric_limits<float>;
  EXPECT_EQ(decoded(kHalfInfinity), Limits::infinity());
  EXPECT_EQ(decoded(kHalfInfinity | kSignBit), -Limits::infinity());
  for (const float huge : {65536.0F, Limits::max(), Limits::infinity()}) {
    EXPECT_EQ(encoded(huge), kHalfInfinity);
    EXPECT_EQ(encoded(-huge), kHalfInfinity | kSignBit);
  }
  for (unsigned bits = kHalfInfinity + 1; bits < kSignBit; ++bits) {
    ASSERT_TRUE(std::isnan(decoded(bits)) && std::isnan(decoded(bits | kSignBit))) << bits;
    ASSERT_GT(encoded(decoded(bits)) & ~kSignBit, kHalfInfinity) << bits;
  }
}

}  // namespace
}  // namespace lbm
