#pragma once

#include "lbm/physics/layout.hpp"

namespace lbm::probe {

struct Record {
  static constexpr int kFloats = 7;
  float scalar;
  float vector[2];
  float tensor[2][2];
};

/// A grid of records and a grid of pairs of floats, both with one array per component.
struct RecordGrids {
  float* records;
  float* pairs;
  long long cells;
};

// Three ways to name the same addresses.

struct ThroughRawArrays {
  static LBM_INLINE void store(const RecordGrids& grids, long long cell, const Record& record) {
    float* const array = grids.records + cell;
    array[0] = record.scalar;
    array[grids.cells] = record.vector[0];
    array[2 * grids.cells] = record.vector[1];
    array[3 * grids.cells] = record.tensor[0][0];
    array[4 * grids.cells] = record.tensor[0][1];
    array[5 * grids.cells] = record.tensor[1][0];
    array[6 * grids.cells] = record.tensor[1][1];
  }
  static LBM_INLINE Record load(const RecordGrids& grids, long long cell) {
    const float* const array = grids.records + cell;
    const long long n = grids.cells;
    return {array[0], {array[n], array[2 * n]}, {{array[3 * n], array[4 * n]}, {array[5 * n], array[6 * n]}}};
  }
};

/// Component k of a record, in the order in which they are stored.
template <class AnyRecord>
LBM_INLINE auto& component(AnyRecord& record, int k) {
  return k == 0 ? record.scalar : k < 3 ? record.vector[k - 1] : record.tensor[(k - 3) / 2][(k - 3) % 2];
}

/// Moves a record component by component, to and from the places that Address::of names.
template <class Address>
struct ByComponent {
  static LBM_INLINE void store(const RecordGrids& grids, long long cell, const Record& record) {
    unroll<Record::kFloats>([&](int k) LBM_LAMBDA { Address::of(grids, cell, k) = component(record, k); });
  }
  static LBM_INLINE Record load(const RecordGrids& grids, long long cell) {
    Record record;
    unroll<Record::kFloats>([&](int k) LBM_LAMBDA { component(record, k) = Address::of(grids, cell, k); });
    return record;
  }
};

struct ThroughPolicy : ByComponent<ThroughPolicy> {
  static LBM_INLINE float& of(const RecordGrids& grids, long long cell, int k) {
    return grids.records[SoA::index_f(cell, k, grids.cells, Record::kFloats)];
  }
};

struct ThroughLambda : ByComponent<ThroughLambda> {
  static LBM_INLINE float& of(const RecordGrids& grids, long long cell, int k) {
    const auto at = [&](int array) -> float& { return grids.records[array * grids.cells + cell]; };
    return at(k);
  }
};

/// Fills a cell's record from its pair.
template <class Access>
LBM_INLINE void write_record(const RecordGrids& grids, long long cell) {
  const float a = grids.pairs[cell];
  const float b = grids.pairs[grids.cells + cell];
  Access::store(grids, cell, {a + b, {a, b}, {{a * a, a * b}, {a - b, b * b}}});
}

/// Sets a cell's pair to tensor * vector + scalar.
template <class Access>
LBM_INLINE void read_record(const RecordGrids& grids, long long cell) {
  const Record r = Access::load(grids, cell);
  grids.pairs[cell] = r.tensor[0][0] * r.vector[0] + r.tensor[0][1] * r.vector[1] + r.scalar;
  grids.pairs[grids.cells + cell] = r.tensor[1][0] * r.vector[0] + r.tensor[1][1] * r.vector[1] + r.scalar;
}

}  // namespace lbm::probe
