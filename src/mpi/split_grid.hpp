#pragma once

#include <memory>

#include "backend/slab.hpp"
#include "mpi/order.hpp"

namespace lbm::mpi {

/// A grid cut into one slab per rank. Each call on the leader becomes an order, for which the other ranks make the same
/// call with empty buffers; planes travel to and from the leader's buffers, and results are valid on the leader.
class SplitGrid final : public Backend {
 public:
  /// Every rank builds one. `broken` is set if the leader fails within a call, when the others cannot be reached.
  SplitGrid(int number, const Grid& grid, int bodies, const Share& share, std::unique_ptr<Neighbours> neighbours,
            std::unique_ptr<Slab> slab, bool& broken);
  ~SplitGrid() override;

  /// For ranks other than the leader.
  void obey(const Order& order);

  Execution execution() const override { return execution_; }
  void fill(const CellState& state) override;
  void write_states(PlaneRange planes, std::span<const CellState> states) override;
  void advance(std::int64_t from, std::int64_t steps) override;
  Totals totals() override;
  std::uint64_t checksum() override;
  std::vector<BodyLoad> loads(std::int64_t step) override;
  std::vector<CellState> sample(std::span<const std::int64_t> cells) override;
  void accumulate_means(std::int64_t number) override;
  void read_fields(PlaneRange planes, Statistic statistic, const FieldTarget& target) override;
  std::size_t bytes_per_plane(Store store) const override { return slab_->bytes_per_plane(store); }
  void read_store(Store store, PlaneRange planes, std::span<std::byte> bytes) override;
  void write_store(Store store, PlaneRange planes, std::span<const std::byte> bytes) override;

 private:
  class Call;
  template <class T>
  class Portion;

  bool is_leader() const { return share_.rank == kLeader; }
  /// Those of `planes` that `rank` holds.
  PlaneRange held_by(int rank, PlaneRange planes) const;

  int number_;
  Grid grid_;
  int bodies_;
  Share share_;
  std::unique_ptr<Neighbours> neighbours_;  ///< outlives the slab, which uses its mailboxes
  std::unique_ptr<Slab> slab_;
  bool& broken_;
  Execution execution_;
};

}  // namespace lbm::mpi
