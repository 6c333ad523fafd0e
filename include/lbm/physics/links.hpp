#pragma once

#include "lbm/physics/unroll.hpp"

namespace lbm {

/// Bit i stands for the link along which population i *arrives* at a cell, from the cell at -c_i.
using Links = unsigned;

/// All that the kernels know of a cell's surroundings. It is one of
///   0                    fluid that streams freely (across periodic and slip faces too),
///   kSolid               no fluid; its populations mean nothing and no fluid cell reads them,
///   a Links mask         fluid whose cut links all end at resting half-way walls,
///   kHasRecord | number  fluid described by that entry of the table of LinkRecords.
using CellCode = unsigned;
constexpr CellCode kSolid = 1;
constexpr CellCode kHasRecord = 1U << 31;

/// The links of a boundary cell. A cut link is in at most one other mask; in none, it ends at a resting half-way wall.
template <class Real, int Q>
struct LinkRecord {
  Links cut;
  /// value: where the wall cuts the link, as a fraction in (0, 1] of the way from this cell to the other.
  /// A link whose opposite is cut too is never interpolated.
  Links interpolated;
  /// value: density - 1 on the pressure face. At a duct end such a link leaves `cut`, to be read along the face.
  Links outlet;
  /// By the axis of the velocity face that the link crosses. value: 6 w_i c_i . u, which the face's factor scales.
  Links moving[3];
  Real value[Q];
};

/// A cell's record, or null.
template <class Record>
LBM_INLINE const Record* record_of(CellCode code, const Record* records) {
  return (code & kHasRecord) != 0 ? records + (code & ~kHasRecord) : nullptr;
}

}  // namespace lbm
