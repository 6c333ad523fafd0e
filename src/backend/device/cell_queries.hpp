#pragma once

#include "backend/device/shape.hpp"
#include "lbm/physics/boundary.hpp"
#include "lbm/physics/state.hpp"

namespace lbm {

// What both back ends compute for one cell between passes.

/// Sums over fluid cells. With vector types, each lane has its own.
template <class Sum, class Count>
struct TallyOf {
  static constexpr long long kNoCell = 0x7FFFFFFFFFFFFFFF;

  Sum density_excess{};
  Sum speed_squared{};
  Sum velocity[3]{};
  Sum max_speed_squared{};
  Count fluid_cells{};
  Count diverged_cell = Count{} + kNoCell;

  LBM_INLINE void merge(const TallyOf& other) {
    density_excess += other.density_excess;
    speed_squared += other.speed_squared;
    unroll<3>([&](auto a) LBM_LAMBDA { velocity[a] += other.velocity[a]; });
    max_speed_squared = other.max_speed_squared > max_speed_squared ? other.max_speed_squared : max_speed_squared;
    fluid_cells += other.fluid_cells;
    diverged_cell = other.diverged_cell < diverged_cell ? other.diverged_cell : diverged_cell;
  }

  LBM_INLINE void add(Sum excess, const Sum (&u)[3], Count cell) {
    const Sum squared = u[0] * u[0] + u[1] * u[1] + u[2] * u[2];
    // Written so that not-a-number fails.
    const auto sound = squared < 1 && excess > -0.9 && excess < 9;
    merge({excess, squared, {u[0], u[1], u[2]}, squared, Count{} + 1, sound ? Count{} + kNoCell : cell});
  }
};
using Tally = TallyOf<double, long long>;

/// The checksum is the sum of these over the fluid cells, so it does not depend on the order.
/// The multipliers are those of SplitMix64: Steele, Lea & Flood, OOPSLA 2014, with Stafford's constants.
template <int Q, class Real>
LBM_INLINE unsigned long long hash_of(const Real (&f)[Q], long long cell) {
  unsigned long long hash = (cell + 1ULL) * 0x9E3779B97F4A7C15ULL;
  unroll<Q>([&](auto i) LBM_LAMBDA {
    const double value = f[i] + 0.0;  // the sign of a zero means nothing
    unsigned long long bits = 0;
#ifdef __CUDACC_RTC__
    bits = __double_as_longlong(value);
#else
    bits = __builtin_bit_cast(unsigned long long, value);
#endif
    hash = (hash ^ bits ^ bits >> 29) * 0xBF58476D1CE4E5B9ULL;
    hash ^= hash >> 31;
  });
  return hash * 0x94D049BB133111EBULL;
}

/// Per plane, the time means of density excess and velocity and then their variances, each an array over its cells.
constexpr int kMeanArrays = 8;

/// Adds a sample with share 1/n, by Welford's update. `means` points at the cell in the first array.
template <class Real>
LBM_INLINE void add_to_means(Real* means, long long array_size, const State<Real>& state, Real share) {
  const Real values[4] = {state.density_excess, state.velocity[0], state.velocity[1], state.velocity[2]};
  unroll<4>([&](auto k) LBM_LAMBDA {
    Real& mean = means[k * array_size];
    Real& variance = means[(k + 4) * array_size];
    const Real step = values[k] - mean;
    mean += share * step;
    variance += share * ((1 - share) * step * step - variance);
  });
}

template <class Real>
LBM_INLINE State<Real> state_from_means(const Real* means, long long array_size, bool rms) {
  Real values[4];
  unroll<4>([&](auto k) LBM_LAMBDA {
    values[k] = rms ? square_root(positive_part(means[(k + 4) * array_size])) : means[k * array_size];
  });
  return {values[0], {values[1], values[2], values[3]}};
}

/// Fields in the user's units.
struct FieldArrays {
  double velocity_scale;
  double pressure_scale;
  float* velocity;
  float* pressure;
  unsigned char* solid;

  template <class Real>
  LBM_INLINE void set(long long cell, const State<Real>& state, bool is_solid) const {
    unroll<3>([&](auto a) LBM_LAMBDA {
      velocity[3 * cell + a] = is_solid ? 0.0F : static_cast<float>(velocity_scale * state.velocity[a]);
    });
    pressure[cell] = is_solid ? 0.0F : static_cast<float>(pressure_scale * state.density_excess);
    solid[cell] = is_solid ? 1 : 0;
  }
};

/// The links of one fluid cell that end on a body.
struct WallCell {
  unsigned cell;  ///< x + nx * row
  Links links;
};

/// The wall cells [begin, end) of one body in one plane.
struct WallSegment {
  int plane;
  int body;
  long long begin;
  long long end;
};

struct Load {
  double force[3] = {0, 0, 0};
  double torque[3] = {0, 0, 0};

  LBM_INLINE void merge(const Load& other) {
    unroll<3>([&](auto a) LBM_LAMBDA {
      force[a] += other.force[a];
      torque[a] += other.torque[a];
    });
  }
};

/// The momentum that a cell's links hand to a body in the coming step (Ladd's momentum exchange).
/// read(x, row, plane, direction) is a stored population; `record` is the cell's, or null.
template <class L, class Real, class Read>
LBM_INLINE Load load_of(const WallCell& wall, int plane, const LinkRecord<Real, L::Q>* record, const Shape& shape,
                        unsigned slip_faces, Read&& read) {
  const int x = static_cast<int>(wall.cell % shape.nx), row = static_cast<int>(wall.cell / shape.nx);
  const unsigned mirrors = slip_faces & shape.faces_at<L>(x, row, plane);
  Load load;
  unroll<L::Q, 1>([&](auto i) LBM_LAMBDA {
    constexpr int kI = decltype(i)::value, kOpposite = L::opposite(kI);
    if ((wall.links >> kI & 1) == 0) return;
    const Real outgoing = read(x, row, plane, kOpposite);
    double exchanged = 2.0 * outgoing;
    if (record != nullptr && (record->interpolated >> kI & 1) != 0) {
      constexpr Upstream kPlain = upstream_of<L>(kOpposite, 0);
      Upstream from = kPlain;
      if (mirrors != 0)
        from = upstream_of<L>(kOpposite, entry_axes<L>(kOpposite, mirrors), continued_faces_of<L>(*record));
      const Real arrived = read(wrapped(x + from.offset[0], shape.nx), wrapped(row + from.offset[1], shape.rows),
                                plane + from.offset[L::D - 1], from.direction);
      exchanged += interpolation_change(record->value[kI], outgoing, arrived, read(x, row, plane, kI));
    }
    add_signed<-L::c(kI, 0)>(load.force[0], exchanged);
    add_signed<-L::c(kI, 1)>(load.force[1], exchanged);
    add_signed<-L::c(kI, 2)>(load.force[2], exchanged);
  });
  // Each link's force acts along the link, so the cell's centre serves as its point of attack.
  const double arm[3] = {x + 0.5, (L::D == 3 ? row : plane) + 0.5, L::D == 3 ? plane + 0.5 : 0};
  unroll<3>([&](auto a) LBM_LAMBDA {
    load.torque[a] = arm[(a + 1) % 3] * load.force[(a + 2) % 3] - arm[(a + 2) % 3] * load.force[(a + 1) % 3];
  });
  return load;
}

}  // namespace lbm
