#include "mpi/split_grid.hpp"

#include <algorithm>
#include <exception>
#include <numeric>
#include <type_traits>

namespace lbm::mpi {

using Kind = Order::Kind;

/// The span of one call. On the leader it begins by giving the order.
class SplitGrid::Call {
 public:
  Call(SplitGrid& grid, Order order) : broken_(grid.broken_) {
    order.grid = grid.number_;
    if (grid.is_leader()) announce(order);
  }
  ~Call() { broken_ |= std::uncaught_exceptions() > exceptions_; }

 private:
  bool& broken_;
  int exceptions_ = std::uncaught_exceptions();
};

/// This rank's part of a buffer that the leader has for some planes. If T is const it is handed out, else collected.
template <class T>
class SplitGrid::Portion {
 public:
  Portion(const SplitGrid& grid, PlaneRange planes, std::span<T> whole, std::size_t per_plane)
      : grid_(grid), planes_(planes), whole_(whole), per_plane_(per_plane) {
    if (!grid.is_leader()) own_.resize(grid.held_by(grid.share_.rank, planes).size() * per_plane);
    if constexpr (std::is_const_v<T>) {
      if (!grid.is_leader()) receive(std::as_writable_bytes(std::span(own_)), kLeader);
      for (int rank = 1; grid.is_leader() && rank < grid.share_.ranks; ++rank) send(std::as_bytes(part_of(rank)), rank);
    }
  }

  std::span<T> mine() { return grid_.is_leader() ? part_of(kLeader) : own_; }

  void collect() {
    if (!grid_.is_leader()) return send(std::as_bytes(mine()), kLeader);
    for (int rank = 1; rank < grid_.share_.ranks; ++rank) receive(std::as_writable_bytes(part_of(rank)), rank);
  }

 private:
  std::span<T> part_of(int rank) const {
    const PlaneRange held = grid_.held_by(rank, planes_);
    return whole_.subspan((held.begin - planes_.begin) * per_plane_, held.size() * per_plane_);
  }

  const SplitGrid& grid_;
  PlaneRange planes_;
  std::span<T> whole_;
  std::size_t per_plane_;
  std::vector<std::remove_const_t<T>> own_;
};

SplitGrid::SplitGrid(int number, const Grid& grid, int bodies, const Share& share,
                     std::unique_ptr<Neighbours> neighbours, std::unique_ptr<Slab> slab, bool& broken)
    : number_(number),
      grid_(grid),
      bodies_(bodies),
      share_(share),
      neighbours_(std::move(neighbours)),
      slab_(std::move(slab)),
      broken_(broken) {
  for (;;) {
    const int steps = slab_->execution().fused_steps, fewest = minimum(steps);
    if (fewest == -minimum(-steps)) break;
    share_errors([&] { slab_->limit_fused_steps(fewest); });
  }
  share_errors([&] { slab_->connect(*neighbours_); });
  execution_ = slab_->execution();
  execution_.ranks = share.ranks;
  const std::vector<std::int64_t> bytes = gather(std::vector{execution_.bytes});
  execution_.bytes = std::accumulate(bytes.begin(), bytes.end(), std::int64_t{0});
}

SplitGrid::~SplitGrid() {
  if (!broken_) const Call call(*this, {.kind = Kind::close});
}

PlaneRange SplitGrid::held_by(int rank, PlaneRange planes) const {
  const PlaneRange owned = planes_of_rank(grid_.planes(), rank, share_.ranks);
  return {std::clamp(owned.begin, planes.begin, planes.end), std::clamp(owned.end, planes.begin, planes.end)};
}

void SplitGrid::obey(const Order& order) {
  switch (order.kind) {
    case Kind::fill:
      return fill(order.state);
    case Kind::write_states:
      return write_states(order.planes, {});
    case Kind::advance:
      return advance(order.from, order.count);
    case Kind::totals:
      return static_cast<void>(totals());
    case Kind::checksum:
      return static_cast<void>(checksum());
    case Kind::loads:
      return static_cast<void>(loads(order.from));
    case Kind::sample:
      return static_cast<void>(sample(std::vector<std::int64_t>(order.count)));
    case Kind::accumulate_means:
      return accumulate_means(order.count);
    case Kind::read_fields:
      return read_fields(order.planes, order.statistic, {order.velocity_scale, order.pressure_scale, {}, {}, {}});
    case Kind::read_store:
      return read_store(order.store, order.planes, {});
    case Kind::write_store:
      return write_store(order.store, order.planes, {});
    default:
      return;  // the team's own
  }
}

void SplitGrid::fill(const CellState& state) {
  const Call call(*this, {.kind = Kind::fill, .state = state});
  slab_->fill(state);
}

void SplitGrid::write_states(PlaneRange planes, std::span<const CellState> states) {
  const Call call(*this, {.kind = Kind::write_states, .planes = planes});
  slab_->write_states(held_by(share_.rank, planes), Portion(*this, planes, states, grid_.plane_cells()).mine());
}

void SplitGrid::advance(std::int64_t from, std::int64_t steps) {
  const Call call(*this, {.kind = Kind::advance, .from = from, .count = steps});
  slab_->advance(from, steps);
}

Totals SplitGrid::totals() {
  const Call call(*this, {.kind = Kind::totals});
  return sum_planes(gather(slab_->plane_tallies()));
}

std::uint64_t SplitGrid::checksum() {
  const Call call(*this, {.kind = Kind::checksum});
  const std::vector<std::uint64_t> parts = gather(std::vector{slab_->checksum()});
  return std::accumulate(parts.begin(), parts.end(), std::uint64_t{0});
}

std::vector<BodyLoad> SplitGrid::loads(std::int64_t step) {
  const Call call(*this, {.kind = Kind::loads, .from = step});
  return sum_segments(gather(slab_->segment_loads()), bodies_);
}

std::vector<CellState> SplitGrid::sample(std::span<const std::int64_t> cells) {
  const Call call(*this, {.kind = Kind::sample, .count = static_cast<std::int64_t>(cells.size())});
  std::vector<std::int64_t> all(cells.begin(), cells.end()), mine, places;
  broadcast(std::as_writable_bytes(std::span(all)));
  for (std::size_t k = 0; k < all.size(); ++k) {
    const std::int64_t plane = all[k] / grid_.plane_cells();
    if (plane < slab_->owned().begin || plane >= slab_->owned().end) continue;
    mine.push_back(all[k]);
    places.push_back(static_cast<std::int64_t>(k));
  }
  const std::vector<CellState> found = gather(slab_->sample(mine));
  places = gather(places);
  std::vector<CellState> states(found.size());
  for (std::size_t k = 0; k < found.size(); ++k) states[places[k]] = found[k];
  return states;
}

void SplitGrid::accumulate_means(std::int64_t number) {
  const Call call(*this, {.kind = Kind::accumulate_means, .count = number});
  slab_->accumulate_means(number);
}

void SplitGrid::read_fields(PlaneRange planes, Statistic statistic, const FieldTarget& target) {
  const Call call(*this, {.kind = Kind::read_fields,
                          .planes = planes,
                          .statistic = statistic,
                          .velocity_scale = target.velocity_scale,
                          .pressure_scale = target.pressure_scale});
  Portion velocity(*this, planes, target.velocity, 3 * grid_.plane_cells());
  Portion pressure(*this, planes, target.pressure, grid_.plane_cells());
  Portion solid(*this, planes, target.solid, grid_.plane_cells());
  slab_->read_fields(held_by(share_.rank, planes), statistic,
                     {target.velocity_scale, target.pressure_scale, velocity.mine(), pressure.mine(), solid.mine()});
  velocity.collect();
  pressure.collect();
  solid.collect();
}

void SplitGrid::read_store(Store store, PlaneRange planes, std::span<std::byte> bytes) {
  const Call call(*this, {.kind = Kind::read_store, .planes = planes, .store = store});
  Portion portion(*this, planes, bytes, bytes_per_plane(store));
  slab_->read_store(store, held_by(share_.rank, planes), portion.mine());
  portion.collect();
}

void SplitGrid::write_store(Store store, PlaneRange planes, std::span<const std::byte> bytes) {
  const Call call(*this, {.kind = Kind::write_store, .planes = planes, .store = store});
  slab_->write_store(store, held_by(share_.rank, planes), Portion(*this, planes, bytes, bytes_per_plane(store)).mine());
}

}  // namespace lbm::mpi
