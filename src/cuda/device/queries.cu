// The kernels that run between passes. The grid's size is an argument, so one build serves all sizes.
#include "backend/device/cell_queries.hpp"
#include "cuda/device/variant.cuh"

namespace lbm::cuda {

/// One cell of a query.
class Cell {
 public:
  LBM_INLINE Cell(const Query& query, const CellPlace& place) : query_(query), place_(place) {}
  /// By its number within the query's planes.
  LBM_INLINE Cell(const Query& query, long long number) : Cell(query, query.shape.place_of(number)) {
    place_.plane += query.begin;
  }

  LBM_INLINE int in_plane() const { return place_.x + place_.row * query_.shape.nx; }
  LBM_INLINE long long number() const { return 1LL * place_.plane * query_.shape.plane_cells() + in_plane(); }
  LBM_INLINE Cell moved(int planes) const { return {query_, {place_.x, place_.row, place_.plane + planes}}; }

  /// Its place in the first of `arrays` arrays that each of the query's planes has.
  LBM_INLINE long long place_among(int arrays) const {
    return 1LL * (place_.plane - query_.begin) * arrays * query_.shape.plane_cells() + in_plane();
  }

  LBM_INLINE CellCode code() const {
    return query_.arrays.codes[slot_in(query_.arrays.plane_table[place_.plane - query_.arrays.first_plane])];
  }
  LBM_INLINE bool is_solid() const { return code() == kSolid; }

  LBM_INLINE Stored& operator[](int i) const {
    const long long slot = slot_in(query_.ring.slot(place_.plane));
    return static_cast<Stored*>(query_.arrays.populations)[Layout::index_f(slot, i, query_.shape.cells, Q)];
  }

  LBM_INLINE void read(Real (&f)[Q]) const {
    unroll<Q>([&](auto i) { f[i] = Codec::decode((*this)[i]); });
  }

  LBM_INLINE State<Real> state() const {
    const Real force[3] = {Real(query_.force[0]), Real(query_.force[1]), Real(query_.force[2])};
    Real f[Q];
    read(f);
    return state_of<L>(f, force);
  }

 private:
  LBM_INLINE long long slot_in(long long plane) const {
    return plane * query_.shape.plane_slots() + place_.row * query_.shape.pitch + place_.x;
  }

  const Query& query_;
  CellPlace place_;
};

LBM_INLINE long long thread_number() { return 1LL * blockIdx.x * kQueryThreads + threadIdx.x; }

/// Merges the threads' sums in a fixed order.
template <class Sum>
LBM_INLINE void merge_block(const Sum& mine, Sum* results) {
  __shared__ alignas(Sum) char memory[kQueryThreads * sizeof(Sum)];
  Sum* const sums = reinterpret_cast<Sum*>(memory);
  sums[threadIdx.x] = mine;
  for (int half = kQueryThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x].merge(sums[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) results[blockIdx.x] = sums[0];
}

struct Hash {
  unsigned long long value;
  LBM_INLINE void merge(const Hash& other) { value += other.value; }
};

/// A block takes kCellsPerTally cells of one plane, and calls visit(cell) for the fluid ones.
template <class Visit>
LBM_INLINE void for_fluid_cells(const Query& query, Visit&& visit) {
  const int plane_cells = query.shape.plane_cells(), parts = (plane_cells + kCellsPerTally - 1) / kCellsPerTally;
  const int plane = query.begin + blockIdx.x / parts, first = blockIdx.x % parts * kCellsPerTally;
  for (int k = first + threadIdx.x; k < min(first + kCellsPerTally, plane_cells); k += kQueryThreads) {
    const Cell cell(query, CellPlace{k % query.shape.nx, k / query.shape.nx, plane});
    if (!cell.is_solid()) visit(cell);
  }
}

extern "C" {

__global__ void tally(const Query query, Tally* results) {
  Tally sum;
  for_fluid_cells(query, [&](const Cell& cell) {
    const State<Real> state = cell.state();
    sum.add(state.density_excess, {state.velocity[0], state.velocity[1], state.velocity[2]}, cell.number());
  });
  merge_block(sum, results);
}

__global__ void checksum(const Query query, Hash* results) {
  Hash sum{0};
  for_fluid_cells(query, [&](const Cell& cell) {
    Real f[Q];
    cell.read(f);
    sum.value += hash_of(f, cell.number());
  });
  merge_block(sum, results);
}

__global__ void accumulate_means(const Query query, Real* means, double share) {
  for_fluid_cells(query, [&](const Cell& cell) {
    add_to_means(means + cell.place_among(kMeanArrays), query.shape.plane_cells(), cell.state(), Real(share));
  });
}

/// One block per segment.
__global__ void loads(const Query query, const WallSegment* segments, const WallCell* walls, unsigned slip_faces,
                      Load* results) {
  const WallSegment segment = segments[blockIdx.x];
  const auto read = [&](int x, int row, int plane, int i) { return Codec::decode(Cell(query, {x, row, plane})[i]); };
  Load sum;
  for (long long k = segment.begin + threadIdx.x; k < segment.end; k += kQueryThreads) {
    const int in_plane = walls[k].cell;
    const Cell cell(query, CellPlace{in_plane % query.shape.nx, in_plane / query.shape.nx, segment.plane});
    const Record* const record = record_of(cell.code(), static_cast<const Record*>(query.arrays.records));
    sum.merge(load_of<L>(walls[k], segment.plane, record, query.shape, slip_faces, read));
  }
  merge_block(sum, results);
}

__global__ void sample(const Query query, const long long* numbers, State<double>* states) {
  if (thread_number() >= query.cells) return;
  const Cell cell(query, query.shape.place_of(numbers[thread_number()]));
  const State<Real> s = cell.is_solid() ? State<Real>{} : cell.state();
  states[thread_number()] = {s.density_excess, {s.velocity[0], s.velocity[1], s.velocity[2]}};
}

/// `stride` is 0 if there is one state for all cells.
__global__ void write_states(const Query query, const State<double>* states, int stride) {
  if (thread_number() >= query.cells) return;
  const Cell cell(query, thread_number());
  double f[Q] = {};
  if (!cell.is_solid()) set_equilibrium<L>(f, states[thread_number() * stride], query.force);
  unroll<Q>([&](auto i) { cell[i] = Codec::encode(Real(f[i])); });
}

/// Small populations that differ from cell to cell, for trial passes.
__global__ void scramble(const Query query) {
  if (thread_number() >= query.cells) return;
  const Cell cell(query, thread_number());
  const Real seed[1] = {};
  const unsigned long long bits = hash_of(seed, cell.number());
  unroll<Q>([&](auto i) { cell[i] = Codec::encode((Real(bits >> 2 * i & 1023) - 512) * Real(1e-6)); });
}

/// `means` is null for the fields of this instant.
__global__ void read_fields(const Query query, const Real* means, bool rms, const FieldArrays fields) {
  if (thread_number() >= query.cells) return;
  const Cell cell(query, thread_number());
  fields.set(thread_number(),
             means == nullptr ? cell.state()
                              : state_from_means(means + cell.place_among(kMeanArrays), query.shape.plane_cells(), rms),
             cell.is_solid());
}

__global__ void transfer_populations(const Query query, Stored* packed, bool to_packed) {
  if (thread_number() >= query.cells) return;
  const Cell cell(query, thread_number());
#pragma unroll 1
  for (int i = 0; i < Q; ++i) {
    Stored& outside = packed[cell.place_among(Q) + 1LL * i * query.shape.plane_cells()];
    if (to_packed) {
      outside = cell.is_solid() ? Stored{} : cell[i];
    } else {
      cell[i] = outside;
    }
  }
}

__global__ void copy_planes(const Query query, int shift) {
  if (thread_number() >= query.cells) return;
  const Cell from(query, thread_number());
  Stored f[Q];
  unroll<Q>([&](auto i) { f[i] = from[i]; });
  unroll<Q>([&](auto i) { from.moved(shift)[i] = f[i]; });
}

}  // extern "C"

}  // namespace lbm::cuda
