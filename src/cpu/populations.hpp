#pragma once

#include <array>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "backend/engine.hpp"
#include "cpu/host_memory.hpp"
#include "cpu/processor.hpp"

namespace lbm::cpu {

/// Elements that vector code may touch beyond either end of a row.
constexpr int kSlack = 32;

constexpr std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

/// One row per direction.
template <class T>
using Rows = std::array<T*, kMaxDirections>;

/// Aligned rows, an odd number of cache lines apart, with slack around each.
template <class T>
class RowBuffer {
 public:
  RowBuffer() = default;
  RowBuffer(std::int64_t rows, std::int64_t width)
      : stride_(stride_for(width)), memory_((rows * stride_ + std::int64_t{2} * kSlack) * sizeof(T)) {}

  static std::int64_t stride_for(std::int64_t width) {
    constexpr std::int64_t kLine = 64 / sizeof(T);
    return ((width + 2 * kLine - 1) / kLine | 1) * kLine;
  }

  std::int64_t stride() const { return stride_; }
  T* row(std::int64_t number) const { return static_cast<T*>(memory_.data()) + kSlack + number * stride_; }
  Rows<T> rows(int count) const {
    Rows<T> rows{};
    for (int i = 0; i < count; ++i) rows[i] = row(i);
    return rows;
  }

 private:
  std::int64_t stride_ = 0;
  HostBuffer memory_;
};

/// The populations in main memory. Layout and storage type end here: the rest of the back end sees plain rows of Real.
template <class Stored>
class Populations {
 public:
  using Real = typename Storage<Stored>::Real;
  static constexpr bool kConverts = !std::is_same_v<Stored, Real>;

  /// One thread's room for runs of up to `width` cells.
  struct Scratch {
    Scratch(int directions, int width)
        : reals(directions, round_up(width, kRowAlignment)),
          stored(directions, round_up(width, kRowAlignment)),
          block(1, std::int64_t{directions} * kRowAlignment) {}
    RowBuffer<Real> reals;
    RowBuffer<Stored> stored;
    RowBuffer<Stored> block;
  };

  Populations(const EngineSetup& setup, const InstructionSet& code)
      : shape_(setup.shape),
        directions_(setup.problem.directions()),
        layout_(setup.layout),
        code_(code),
        memory_((shape_.cells * directions_ + 2 * kMargin) * sizeof(Stored)),
        data_(static_cast<Stored*>(memory_.data()) + kMargin) {
    for (int i = 0; i < directions_; ++i) {
      for (int cell = 0; cell < kRowAlignment; ++cell) {
        cell_by_cell_ &= index(cell, i) == cell * directions_ + i;
        in_blocks_ &= index(cell, i) < std::int64_t{kRowAlignment} * directions_ &&
                      index(cell + kRowAlignment, i) == index(cell, i) + std::int64_t{kRowAlignment} * directions_;
      }
    }
    // Touching the pages now keeps their faults out of the first pass, and spreads them over the threads' memory.
    constexpr std::int64_t kPage = 4096 / sizeof(Stored);
#pragma omp parallel num_threads(setup.threads)
    for (int part = 0; part < 2 * directions_; ++part) {
#pragma omp for schedule(static) nowait
      for (std::int64_t at = 0; at < shape_.cells / 2; at += kPage) data_[part * (shape_.cells / 2) + at] = Stored{};
    }
  }

  std::int64_t bytes() const { return static_cast<std::int64_t>(memory_.size()); }
  std::int64_t index(std::int64_t cell, int i) const { return layout_.index_f(cell, i, shape_.cells, directions_); }
  Stored* data() const { return data_; }
  std::int64_t cell_at(const PlaneRing& ring, int x, int row, int plane) const {
    return std::int64_t{ring.slot(plane)} * shape_.plane_slots() + std::int64_t{row} * shape_.pitch + x;
  }

  /// Whether each direction of a row is a plain array.
  bool has_plain_rows() const { return layout_.contiguous == kAllCells; }
  /// Whether each block of kRowAlignment cells fills a stretch of memory of its own.
  bool is_in_blocks() const { return in_blocks_; }
  /// Whether vectors can be loaded and stored where they lie, and then what Groups::jump is.
  bool suits_vectors() const {
    return !kConverts && (has_plain_rows() || (in_blocks_ && layout_.contiguous == kRowAlignment));
  }
  std::int64_t jump() const { return has_plain_rows() ? 0 : std::int64_t{kRowAlignment} * (directions_ - 1); }
  /// The distance of a cell from the first, within one direction of a layout that suits vectors.
  std::int64_t distance_of(std::int64_t cell) const { return cell + cell / kRowAlignment * jump(); }

  Real value(std::int64_t cell, int i) const { return Storage<Stored>::decode(data_[index(cell, i)]); }

  void read_stored(std::int64_t first, int count, Stored* const* rows) const {
    layout_.copiers.of(Stored{}).read(data_, run(first, count), rows);
  }
  void write_stored(std::int64_t first, int count, const Stored* const* rows) {
    layout_.copiers.of(Stored{}).write(data_, run(first, count), rows);
  }

  void read(std::int64_t first, int count, Real* const* rows, Scratch& scratch) const {
    if constexpr (kConverts) {
      const Rows<Stored> halves = has_plain_rows() ? rows_at(first) : scratch.stored.rows(directions_);
      if (!has_plain_rows()) read_vectors(first, count, halves.data());
      for (int i = 0; i < directions_; ++i) code_.widen(halves[i], count, rows[i]);
    } else {
      read_vectors(first, count, rows);
    }
  }

  /// The rows of a run, in place if possible.
  Rows<Real> view(std::int64_t first, int count, Scratch& scratch) const {
    if constexpr (!kConverts) {
      if (has_plain_rows()) return rows_at(first);
    }
    const Rows<Real> rows = scratch.reals.rows(directions_);
    read(first, count, rows.data(), scratch);
    return rows;
  }

  /// Writes scratch.reals to a run that starts at a multiple of kRowAlignment, and may fill the padding after it.
  void write(std::int64_t first, int count, Scratch& scratch, bool bypass_cache) {
    const Rows<Stored> rows = stored_rows(count, scratch);
    count = static_cast<int>(round_up(count, kRowAlignment));
    if (bypass_cache && has_plain_rows()) {
      for (int i = 0; i < directions_; ++i) code_.stream(data_ + index(first, i), rows[i], count * sizeof(Stored));
    } else if (in_blocks_ && cell_by_cell_) {
      const std::size_t bytes = sizeof(Stored) * kRowAlignment * directions_;
      for (int done = 0; done < count; done += kRowAlignment) {
        code_.transposers.of(Stored{}).to_cells(rows.data(), directions_, done, kRowAlignment, scratch.block.row(0));
        Stored* const target = data_ + (first + done) * directions_;
        bypass_cache ? code_.stream(target, scratch.block.row(0), bytes)
                     : void(std::memcpy(target, scratch.block.row(0), bytes));
      }
    } else {
      write_stored(first, count, rows.data());
    }
  }

 private:
  static constexpr std::int64_t kMargin = std::int64_t{kRowAlignment} * (kMaxDirections + 1);  // a block and a vector

  /// May read and write up to a vector more.
  void read_vectors(std::int64_t first, int count, Stored* const* rows) const {
    if (!in_blocks_ || !cell_by_cell_) return read_stored(first, count, rows);
    code_.transposers.of(Stored{}).to_rows(data_ + first * directions_, directions_, count, rows);
  }

  Rows<Stored> stored_rows(int count, Scratch& scratch) const {
    if constexpr (kConverts) {
      for (int i = 0; i < directions_; ++i) code_.narrow(scratch.reals.row(i), count, scratch.stored.row(i));
      return scratch.stored.rows(directions_);
    } else {
      return scratch.reals.rows(directions_);
    }
  }
  CellRun run(std::int64_t first, int count) const { return {first, count, shape_.cells, directions_}; }
  Rows<Stored> rows_at(std::int64_t first) const {
    Rows<Stored> rows{};
    for (int i = 0; i < directions_; ++i) rows[i] = data_ + index(first, i);
    return rows;
  }

  Shape shape_;
  int directions_;
  LayoutBinding layout_;
  const InstructionSet& code_;
  HostBuffer memory_;
  Stored* data_;
  bool in_blocks_ = true;
  bool cell_by_cell_ = true;  ///< within a block
};

}  // namespace lbm::cpu
