#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/device/cell_queries.hpp"
#include "backend/per_storage.hpp"
#include "lbm/physics/lattice.hpp"
#include "lbm/physics/links.hpp"
#include "lbm/physics/model.hpp"
#include "lbm/physics/storage.hpp"

// The vector code, compiled once per instruction set. It works on rows, and knows nothing of tiles.
// It handles whole vectors, so it may touch up to a vector beyond either end of a row.
namespace lbm::cpu {

/// By along + 1 and across + 1 of the directions that it holds.
template <class T>
struct Groups {
  T* start[3][3];
  const std::int64_t* offsets;  ///< of each direction from its group's start
  std::int64_t row_stride;
  /// Elements to skip after every kRowAlignment cells of the grid: 0 for plain rows.
  std::int64_t jump;
};

/// Where the populations come from that move into a run along its row.
struct RunEnd {
  enum Kind {
    open,  ///< from the upstream rows
    slip,  ///< from those of the mirrored directions
    wall,  ///< from the opposite directions of the run itself
  } kind;
  std::int64_t place;  ///< within those rows
};

/// Streams of main memory that a job fetches alongside, a cell of each for each cell that it steps.
struct Prefetch {
  const char* start;
  const std::int64_t* offsets;  ///< of each stream, in bytes
  int streams;
  int cell_bytes;
  std::int64_t row_stride;  ///< these two as in Groups
  std::int64_t jump;
};

/// One step of a run of cells, in each of some consecutive rows. Pointers are to the first row's first cell. Output may
/// overwrite input that lies one vector further on.
template <class Real>
struct RowJob {
  Groups<const Real> upstream;  ///< the rows that the populations come from
  Groups<const Real> own;       ///< the run itself, one step ago; only with walls. It is laid out like `upstream`.
  Groups<Real> out;
  /// From queue to queue, else 0. Then `upstream` and `out` are laid out alike, with offsets of c_x times this.
  std::int64_t spacing;
  const CellCode* const* codes;  ///< by row, from the grid's cell 0 on; null if no wall cuts a link, but for `ends`
  const void* records;
  int count;
  int rows;
  int position[3];  ///< of the first cell

  RunEnd ends[2];

  bool rounds_to_half;
  bool bypasses_cache;
  bool shares_lines;  ///< other cores may hold its lines, so they are claimed ahead of their use
  Prefetch prefetch;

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
  /// The reverse.
  void (*equilibria)(const double* const* states, int count, const double (&force)[3], Real* const* populations);
  /// Adds such rows, whose first cell has the number `first`.
  void (*add_to_tally)(const Real* const* states, const CellCode* codes, int count, std::int64_t first, Tally& tally);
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
  RowKernels<float> (*floats)(LatticeKind, Collision);
  RowKernels<double> (*doubles)(LatticeKind, Collision);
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
