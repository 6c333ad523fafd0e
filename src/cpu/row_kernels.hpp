#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/per_storage.hpp"
#include "lbm/physics/lattice.hpp"
#include "lbm/physics/links.hpp"
#include "lbm/physics/model.hpp"
#include "lbm/physics/storage.hpp"

// The vector code, compiled once per instruction set. It works on plain rows, and knows nothing of layouts or tiles.
// It handles whole vectors, so it may touch up to a vector beyond either end of a row.
namespace lbm::cpu {

/// By along + 1 and across + 1 of the directions that it holds.
template <class T>
struct Groups {
  T* start[3][3];
  const std::int64_t* offsets;  ///< of each direction from its group's start
  /// Elements to skip after every kRowAlignment cells of the grid: 0 for plain rows.
  std::int64_t jump;
};

/// One step of a run of cells within a row. Pointers are to the run's first cell. Output may overwrite input that lies
/// one vector further on.
template <class Real>
struct RowJob {
  Groups<const Real> upstream;  ///< the rows that the populations come from
  Groups<const Real> own;       ///< the run itself, one step ago; only with walls
  Groups<Real> out;
  const CellCode* codes;  ///< null without walls
  const void* records;
  int count;
  int position[3];  ///< of the first cell

  /// The same run in this many rows. Each starts `pitch` cells, or `row_stride` elements, after the one before.
  int rows;
  int pitch;
  std::int64_t row_stride;

  /// Where the upstream rows hold the cell before the run and the one after it, which may lie across a periodic face.
  std::int64_t neighbours[2];
  bool ends_slip[2];  ///< there is a slip face instead

  bool rounds_to_half;
  bool bypasses_cache;
  bool claims_output;  ///< ahead of the stores, since other cores may hold copies of it

  /// Streams of main memory that are fetched alongside, each from `prefetch` plus an offset on.
  const char* prefetch;
  const std::int64_t* prefetch_offsets;
  std::int64_t prefetch_jump;
  int prefetches;
  int prefetch_bytes_per_cell;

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

/// For a layout that keeps each cell's `directions` values side by side.
template <class Stored>
struct Transposer {
  void (*to_rows)(const Stored* cells, int directions, int count, Stored* const* rows);
  /// Takes the rows' cells from `first` on.
  void (*to_cells)(const Stored* const* rows, int directions, int first, int count, Stored* cells);
};

struct InstructionSet {
  const char* name;
  RowKernels<float> (*floats)(LatticeKind, Collision, const Features&);
  RowKernels<double> (*doubles)(LatticeKind, Collision, const Features&);
  void (*widen)(const Half* halves, int count, float* floats);
  void (*narrow)(const float* floats, int count, Half* halves);
  /// Copies whole 64-byte lines to an aligned target without loading it into the cache.
  void (*stream)(void* target, const void* source, std::size_t bytes);
  PerStorage<Transposer> transposers;
};

extern const InstructionSet kBaseline;
extern const InstructionSet kAvx2;
extern const InstructionSet kAvx512;

}  // namespace lbm::cpu
