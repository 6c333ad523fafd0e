#include "backend/ghost_exchange.hpp"

#include <cstring>

#include "cuda/runtime.hpp"

namespace lbm {
namespace {

enum class Way { pack, unpack };

/// The stretches, all of one size, lie one after the other in `packed`.
void copy_stretches(Way way, const std::vector<std::span<std::byte>>& stretches, std::byte* packed, int threads) {
#pragma omp parallel for schedule(static) num_threads(threads)
  for (std::size_t k = 0; k < stretches.size(); ++k) {
    const std::size_t size = stretches[k].size();
    std::byte *const own = stretches[k].data(), *const other = packed + k * size;
    std::memcpy(way == Way::pack ? other : own, way == Way::pack ? own : other, size);
  }
}

/// Left to the first passes, these page faults would take longer than ten exchanges.
void map_pages(std::span<const volatile std::byte> memory, int threads) {
#pragma omp parallel for schedule(static) num_threads(threads)
  for (std::size_t at = 0; at < memory.size(); at += 4096) [[maybe_unused]] const std::byte touched = memory[at];
}

}  // namespace

GhostExchange::GhostExchange(Engine& engine, Neighbours& neighbours, const Problem& problem, const Planes& owned,
                             int depth, bool on_gpu, int threads)
    : engine_(engine),
      neighbours_(neighbours),
      owned_(owned.range),
      depth_(depth),
      on_gpu_(on_gpu),
      threads_(threads),
      bytes_(depth * store_bytes_per_plane(problem, Store::populations)),
      ring_(owned.ring) {
  const bool periodic = problem.grid.periodic[problem.grid.dimensions - 1];
  const std::array<bool, 2> connected = {periodic || owned_.begin > 0, periodic || owned_.end < problem.grid.planes()};
  const Stretches stretches = stretches_of(own_planes(0), -1);
  if (!stretches.empty()) bytes_ = stretches.size() * stretches.front().size();
  const auto mailboxes = neighbours.open_mailboxes(connected, 2 * bytes_);
  for (int side = 0; side < 2; ++side) {
    End& end = ends_[side];
    end.is_connected = connected[side];
    end.mailbox = mailboxes[side];
    if (end.mailbox) {
      for (const auto box : {end.mailbox->outgoing, end.mailbox->incoming}) map_pages(box, threads);
      if (on_gpu) end.pins = {cuda::pin(end.mailbox->outgoing), cuda::pin(end.mailbox->incoming)};
    } else if (end.is_connected && stretches.empty()) {
      end.packed = HostBuffer(2 * bytes_);
      if (on_gpu) end.pins = {cuda::pin({static_cast<std::byte*>(end.packed.data()), 2 * bytes_})};
    }
  }
}

Planes GhostExchange::own_planes(int side) const {
  const std::int64_t first = side == 0 ? owned_.begin : owned_.end - depth_;
  return {ring_, {first, first + depth_}};
}

Planes GhostExchange::ghost_planes(int side) const {
  const std::int64_t first = side == 0 ? owned_.begin - depth_ : owned_.end;
  return {ring_, {first, first + depth_}};
}

GhostExchange::Stretches GhostExchange::stretches_of(const Planes& planes, int travel) const {
  constexpr std::size_t kWorthAMessage = 16 << 10;
  Stretches stretches;
  // Of the ghost plane furthest from the slab, only what moves towards it is ever read.
  const std::int64_t furthest = travel > 0 ? planes.range.begin : planes.range.end - 1;
  for (std::int64_t plane = planes.range.begin; plane < planes.range.end; ++plane) {
    for (const auto& stretch : engine_.host_stretches(planes.ring, plane, plane == furthest ? travel : 0)) {
      if (stretch.size() < kWorthAMessage) return {};
      stretches.push_back(stretch);
    }
  }
  return stretches;
}

void GhostExchange::start(const PlaneRing& ring) {
  ring_ = ring;
  half_ = 1 - half_;
  for (int side = 0; side < 2; ++side) {
    End& end = ends_[side];
    if (!end.is_connected) continue;
    const Stretches own = stretches_of(own_planes(side), 2 * side - 1);
    std::span<std::byte> to_pack;
    if (end.mailbox) {
      to_pack = end.mailbox->outgoing.subspan(half_ * bytes_, bytes_);
      end.to_unpack = end.mailbox->incoming.subspan(half_ * bytes_, bytes_);
      outgoing_[side] = {{&end.notices[0], 1}};
      incoming_[side] = {{&end.notices[1], 1}};
    } else if (own.empty()) {
      to_pack = {static_cast<std::byte*>(end.packed.data()), bytes_};
      end.to_unpack = {to_pack.data() + bytes_, bytes_};
      outgoing_[side] = {to_pack};
      incoming_[side] = {end.to_unpack};
    } else {
      outgoing_[side] = own;
      incoming_[side] = stretches_of(ghost_planes(side), 1 - 2 * side);
      continue;
    }
    if (own.empty()) {
      engine_.read_store(Store::populations, own_planes(side), to_pack.data());
    } else {
      copy_stretches(Way::pack, own, to_pack.data(), threads_);
    }
  }
  neighbours_.start_exchange(outgoing_, incoming_);
}

void GhostExchange::finish() {
  neighbours_.finish_exchange();
  for (int side = 0; side < 2; ++side) {
    std::byte* const packed = ends_[side].to_unpack.data();
    if (packed == nullptr) continue;
    const Stretches ghosts = stretches_of(ghost_planes(side), 1 - 2 * side);
    if (ghosts.empty()) {
      engine_.write_store(Store::populations, ghost_planes(side), packed);
    } else {
      copy_stretches(Way::unpack, ghosts, packed, threads_);
    }
  }
}

}  // namespace lbm
