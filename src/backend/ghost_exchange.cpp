#include "backend/ghost_exchange.hpp"

namespace lbm {

GhostExchange::GhostExchange(Engine& engine, Neighbours& neighbours, const Problem& problem, PlaneRange owned,
                             bool on_gpu)
    : engine_(engine),
      neighbours_(neighbours),
      owned_(owned),
      on_gpu_(on_gpu),
      plane_bytes_(store_bytes_per_plane(problem, Store::populations)) {
  const bool periodic = problem.grid.periodic[problem.grid.dimensions - 1];
  connected_ = {periodic || owned.begin > 0, periodic || owned.end < problem.grid.planes()};
}

std::vector<std::span<std::byte>> GhostExchange::in_place(const Planes& planes, int travel) const {
  constexpr std::size_t kWorthAMessage = 16 << 10;
  std::vector<std::span<std::byte>> messages;
  // Of the ghost plane furthest from the slab, only what moves towards it is ever read.
  const std::int64_t furthest = travel > 0 ? planes.range.begin : planes.range.end - 1;
  for (std::int64_t plane = planes.range.begin; plane < planes.range.end; ++plane) {
    for (const auto& stretch : engine_.host_stretches(planes.ring, plane, plane == furthest ? travel : 0)) {
      if (stretch.size() < kWorthAMessage) return {};
      messages.push_back(stretch);
    }
  }
  return messages;
}

std::span<std::byte> GhostExchange::buffer(int number, int depth) {
  const std::size_t size = plane_bytes_ * depth;
  if (on_gpu_ && pinned_.size() < 4 * size) pinned_ = cuda::Buffer(4 * size, cuda::Buffer::Place::host);
  if (!on_gpu_ && packed_.size() < 4 * size) packed_ = HostBuffer(4 * size);
  return {static_cast<std::byte*>(on_gpu_ ? pinned_.data() : packed_.data()) + number * size, size};
}

void GhostExchange::start(const PlaneRing& ring, int depth) {
  const auto [begin, end] = owned_;
  const Planes ends[2] = {{ring, {begin, begin + depth}}, {ring, {end - depth, end}}};
  const Planes ghosts[2] = {{ring, {begin - depth, begin}}, {ring, {end, end + depth}}};
  to_unpack_.clear();
  for (int side = 0; side < 2; ++side) {
    if (!connected_[side]) continue;
    outgoing_[side] = in_place(ends[side], 2 * side - 1);
    incoming_[side] = in_place(ghosts[side], 1 - 2 * side);
    if (!outgoing_[side].empty()) continue;
    outgoing_[side] = {buffer(side, depth)};
    incoming_[side] = {buffer(2 + side, depth)};
    engine_.read_store(Store::populations, ends[side], outgoing_[side][0].data());
    to_unpack_.emplace_back(ghosts[side], incoming_[side][0].data());
  }
  neighbours_.start_exchange(outgoing_, incoming_);
}

void GhostExchange::finish() {
  neighbours_.finish_exchange();
  for (const auto& [planes, bytes] : to_unpack_) engine_.write_store(Store::populations, planes, bytes);
}

}  // namespace lbm
