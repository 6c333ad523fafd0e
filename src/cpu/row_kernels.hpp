#pragma once

#include <cstddef>
#include <cstdint>

#include "lbm/physics/lattice.hpp"
#include "lbm/physics/links.hpp"
#include "lbm/physics/model.hpp"
#include "lbm/physics/storage.hpp"

// The vector code, compiled once per instruction set. It works on plain rows, and knows nothing of layouts or tiles.
// It handles whole vectors, so it may touch up to a vector beyond either end of a row.
namespace lbm::cpu {

/// One step of a run of cells within a row. Directions are grouped by how they move: tables are indexed by along + 1
/// and across + 1, and a direction's values start at its group's pointer plus its offset.
template <class Real>
struct RowJob {
  const Real* upstream[3][3];  ///< the rows that the populations come from, at the run's first x
  const Real* own[3];          ///< the run itself, one step ago
  Real* out[3];
  const std::int64_t* upstream_offsets;
  const std::int64_t* own_offsets;
  const std::int64_t* out_offsets;
  const CellCode* codes;  ///< null without walls
  const void* records;
  int count;
  int position[3];  ///< of the first cell

  /// Whether what enters the first or last cell along x comes from elsewhere than the next element:
  /// across a periodic face from the other end of the row, or else from the mirrored direction.
  bool patches_first;
  bool patches_last;
  int period;  ///< nx if periodic, else 0

  bool rounds_to_half;
  bool bypasses_cache;

  /// While cell x is computed, fetch the lines at prefetch + prefetch_offsets[k] + x * prefetch_stride.
  const char* prefetch;
  const std::int64_t* prefetch_offsets;
  int prefetch_count;
  int prefetch_stride;

  const Features* features;
  const Parameters<Real>* parameters;
  const Drive<Real>* drive;
};

template <class Real>
struct RowKernels {
  int lanes;
  void (*step)(const RowJob<Real>& job);
  /// Fills four rows: density excess and velocity.
  void (*states)(const Real* const* populations, int count, const Real (&force)[3], Real* const* states);
};

struct InstructionSet {
  const char* name;
  RowKernels<float> (*floats)(LatticeKind, Collision, const Features&);
  RowKernels<double> (*doubles)(LatticeKind, Collision, const Features&);
  void (*widen)(const Half* halves, int count, float* floats);
  void (*narrow)(const float* floats, int count, Half* halves);
  /// Copies whole 64-byte lines to an aligned target without loading it into the cache.
  void (*stream)(void* target, const void* source, std::size_t bytes);
};

extern const InstructionSet kBaseline;
extern const InstructionSet kAvx2;
extern const InstructionSet kAvx512;

}  // namespace lbm::cpu
