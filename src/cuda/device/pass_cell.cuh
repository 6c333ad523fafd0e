#pragma once

#include "cuda/device/variant.cuh"
#include "lbm/physics/boundary.hpp"
#include "lbm/physics/collide.hpp"

// One thread's cell in a pass: its place in main memory, and its physics.
namespace lbm::cuda {

// Each has 32 bits where they suffice, since registers are short.
using Slot = LBM_SLOT;
using Int = LBM_INDEX;

using Arguments = PassArguments<Real>;

LBM_INLINE constexpr Shape shape() { return {LBM_SHAPE}; }
LBM_INLINE constexpr Features features() { return {LBM_FEATURES}; }
constexpr bool kPeriodicPlanes = LBM_PERIODIC_PLANES;
constexpr bool kWalls = features().walls;
constexpr unsigned kSlipFaces = features().slip_faces;

/// A 2D step is so short that a branch costs more than the work it would skip, such as a cell that nobody reads.
constexpr bool kShunsBranches = L::D == 2;

/// Among the threads that happen to be here, so only for choosing between two ways that are both right.
/// A vote of the whole warp can hang: the assembler of CUDA 13.0 may move it into the branch that uses its result.
LBM_INLINE bool any_in_warp(bool condition) { return __any_sync(__activemask(), condition); }

/// Also fetches the other half of its 256 bytes into the second-level cache, where the next tile finds it. Main memory
/// serves the longer request 4% faster.
template <class T>
LBM_INLINE T load_line_pair(const T* from) {
  T value;
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(T) == 2) asm volatile("ld.global.L2::256B.b16 %0, [%1];" : "=h"(value.bits) : "l"(from));
  if constexpr (sizeof(T) == 4) asm volatile("ld.global.L2::256B.f32 %0, [%1];" : "=f"(value) : "l"(from));
  if constexpr (sizeof(T) == 8) asm volatile("ld.global.L2::256B.f64 %0, [%1];" : "=d"(value) : "l"(from));
#else
  value = *from;
#endif
  return value;
}

LBM_INLINE bool is_cut(Links cut, int i) { return (cut >> i & 1) != 0; }

/// Whether population I enters through slip faces on exactly these axes, for a cell that touches the faces `mirrors`.
template <int I, unsigned Axes>
LBM_INLINE bool is_mirrored(unsigned mirrors) {
  constexpr unsigned kPossible = entry_axes<L>(I, kSlipFaces);
  constexpr unsigned kX = 1U << entry_face<L>(I, 0), kY = 1U << entry_face<L>(I, 1), kZ = 1U << entry_face<L>(I, 2);
  constexpr unsigned kAll = (kPossible & 1 ? kX : 0) | (kPossible & 2 ? kY : 0) | (kPossible & 4 ? kZ : 0);
  constexpr unsigned kThese = (Axes & 1 ? kX : 0) | (Axes & 2 ? kY : 0) | (Axes & 4 ? kZ : 0);
  return (mirrors & kAll) == kThese;
}

/// Where population I comes from when it is mirrored on Axes, as constants.
template <int I, unsigned Axes>
struct Source {
  static constexpr bool kPossible = (Axes & ~entry_axes<L>(I, kSlipFaces)) == 0;
  static constexpr int kDirection = upstream_of<L>(I, Axes, features().continued_faces).direction;
  static constexpr int kX = upstream_of<L>(I, Axes).offset[0];
  static constexpr int kRow = L::D == 3 ? upstream_of<L>(I, Axes).offset[1] : 0;
  static constexpr int kPlane = upstream_of<L>(I, Axes).offset[L::D - 1];
};

/// Calls use(Source) if population I is mirrored.
template <int I, unsigned Axes = 7, class Use>
LBM_INLINE void if_mirrored(unsigned mirrors, Use&& use) {
  if constexpr (Axes > 0) {
    if constexpr (Source<I, Axes>::kPossible) {
      if (is_mirrored<I, Axes>(mirrors)) use(Source<I, Axes>{});
    }
    if_mirrored<I, Axes - 1>(mirrors, use);
  }
}

/// The cells of all planes at one x and row.
class Column {
 public:
  LBM_INLINE Column(const Arguments& arguments, const Record* common_records, int x, int row)
      : arguments_(arguments), common_records_(common_records), x_(x), row_(row) {
    place_ = row * shape().pitch + x;
    to_x_[0] = shape().periodic_x && x == 0 ? shape().nx - 1 : -1;
    to_x_[2] = shape().periodic_x && x == shape().nx - 1 ? 1 - shape().nx : 1;
    to_row_[0] = (shape().periodic_rows && row == 0 ? shape().rows - 1 : -1) * shape().pitch;
    to_row_[2] = (shape().periodic_rows && row == shape().rows - 1 ? 1 - shape().rows : 1) * shape().pitch;
    side_mirrors_ = kSlipFaces & shape().faces_at<L>(x, row, -1);
  }

  /// Which of the distinct planes of codes this plane has.
  LBM_INLINE unsigned pattern(int plane) const {
    return kWalls ? __ldg(arguments_.arrays.plane_table + (plane - arguments_.arrays.first_plane)) : 0;
  }
  LBM_INLINE CellCode code(unsigned pattern) const {
    return kWalls ? __ldg(arguments_.arrays.codes + (Slot(pattern) * shape().plane_slots() + place_)) : 0;
  }

  static LBM_INLINE bool has_record(CellCode code) { return features().has_records() && (code & kHasRecord) != 0; }
  LBM_INLINE const Record* record(CellCode code) const {
    const unsigned number = code & ~kHasRecord;
    const bool is_common = LBM_ALL_RECORDS_COMMON || number < kCommonRecords;
    return (is_common ? common_records_ : static_cast<const Record*>(arguments_.arrays.records)) + number;
  }
  LBM_INLINE Links cut(CellCode code) const { return has_record(code) ? record(code)->cut : code; }

  LBM_INLINE unsigned mirrors(int plane) const {
    constexpr unsigned kLower = kSlipFaces & 1U << 2 * (L::D - 1), kUpper = kSlipFaces & 2U << 2 * (L::D - 1);
    return side_mirrors_ | (plane == 0 ? kLower : 0) | (plane == shape().planes - 1 ? kUpper : 0);
  }

  /// Pulls populations [Begin, End) as they arrive at `plane`; a thread that is not `active` loads nothing.
  /// Clear promises that the cell is not near a boundary.
  template <int Begin = 0, int End = Q, bool Clear = false>
  LBM_INLINE void pull(Stored (&f)[Q], int plane, CellCode code, bool active) const {
    const Slot cells[3] = {cell(arguments_.source_shift, plane - 1), cell(arguments_.source_shift, plane),
                           cell(arguments_.source_shift, plane + 1)};
    const auto index_of = [&](auto source) {
      using S = decltype(source);
      return index(cells[S::kPlane + 1] + Slot(to_x_[S::kX + 1] + to_row_[S::kRow + 1]), S::kDirection);
    };
    const unsigned mirrored = mirrors(plane);
    if (!active) {
      unroll<End, Begin>([&](auto i) { f[i] = Stored{}; });
    } else if (!Clear && (kWalls || kSlipFaces != 0) && (kShunsBranches || any_in_warp((code | mirrored) != 0))) {
      // The whole warp takes one branch: two loads into one register would wait for each other.
      const Links cut = this->cut(code);
      unroll<End, Begin>([&](auto i) {
        constexpr int kI = decltype(i)::value, kOpposite = L::opposite(kI);
        Int from = index_of(Source<kI, 0>{});
        if_mirrored<kI>(mirrored, [&](auto source) { from = index_of(source); });
        if (kI != 0 && is_cut(cut, kI)) from = index(cells[1], kOpposite);
        f[kI] = load(from);
      });
    } else {
      unroll<End, Begin>([&](auto i) { f[i] = load(index_of(Source<decltype(i)::value, 0>{})); });
    }
  }

  /// Takes step 0 of the pass with what pull() gave.
  LBM_INLINE void first_step(Real (&f)[Q], int plane, CellCode code) const {
    if (has_record(code)) {
      const Slot own = cell(arguments_.source_shift, plane);
      apply_record<L>(
          f, *record(code), [&](auto i) { return Codec::decode(load(index(own, i))); }, features(),
          arguments_.drives[0]);
    }
    collide_at(f, plane, 0);
  }

  LBM_INLINE void collide_at(Real (&f)[Q], int plane, int step) const {
    const Real position[3] = {Real(x_), Real(L::D == 3 ? row_ : plane), Real(plane)};
    collide<L, LBM_COLLISION>(f, position, features(), arguments_.parameters, arguments_.drives[step]);
  }

  /// `padding` cells further along the row.
  LBM_INLINE void store(const Real (&f)[Q], int plane, int padding) const {
    const Slot own = cell(arguments_.target_shift, plane) + padding;
    unroll<Q>([&](auto i) { populations()[index(own, i)] = Codec::encode(f[i]); });
  }

 private:
  LBM_INLINE Stored* populations() const { return static_cast<Stored*>(arguments_.arrays.populations); }
  LBM_INLINE Slot cell(int shift, int plane) const {
    return Slot(PlaneRing{shift, LBM_RING}.slot(plane)) * shape().plane_slots() + place_;
  }
  static LBM_INLINE Int index(Slot cell, int i) { return Layout::index_f(Int(cell), i, Int(shape().cells), Q); }

  LBM_INLINE Stored load(Int index) const { return load_line_pair(populations() + index); }

  const Arguments& arguments_;
  const Record* common_records_;
  int x_;
  int row_;
  unsigned place_;
  int to_x_[3] = {};
  int to_row_[3] = {};
  unsigned side_mirrors_;
};

/// Rows are written up to here, padding included, so that stores fill whole 32-byte sectors.
constexpr int kSectorCells = 32 / sizeof(Stored);
constexpr int kWrittenWidth = (shape().nx + kSectorCells - 1) / kSectorCells * kSectorCells;

/// From Hopper on, a pass starts while the one before it drains, and must call this before it touches populations.
LBM_INLINE void wait_for_earlier_pass() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;\n griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

}  // namespace lbm::cuda
