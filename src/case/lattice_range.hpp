#pragma once

#include <numbers>

namespace lbm::reader {

// What the lattice can carry, in lattice units.

/// The equilibrium turns negative soon after this many cells per step.
constexpr double kMaxLatticeSpeed = 0.4;
/// Compressibility errors grow with its square, and reach about 5% here.
constexpr double kHighMach = 0.3;

/// Of the density, which stands for the pressure, from 1.
constexpr double kMaxDensityExcess = 0.5;
constexpr double kHighDensityExcess = 0.05;
/// Of the pressure datum, as a density. Beyond it, FP32 frames keep under three digits of a dynamic pressure.
constexpr double kMaxDatum = 50;

constexpr double mach_number(double lattice_speed) { return lattice_speed * std::numbers::sqrt3; }

}  // namespace lbm::reader
