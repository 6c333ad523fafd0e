#pragma once

#include <array>
#include <span>
#include <vector>

#include "backend/engine.hpp"
#include "cpu/host_memory.hpp"
#include "cuda/runtime.hpp"

namespace lbm {

/// The ranks that hold the slabs below and above.
class Neighbours {
 public:
  /// Index 0 is the lower end and 1 the upper. An end at a face of the box has no messages.
  using Messages = std::array<std::vector<std::span<std::byte>>, 2>;

  virtual ~Neighbours() = default;
  /// If so, the processors themselves copy the messages, and cannot compute meanwhile.
  virtual bool share_one_node() const = 0;
  /// Both stay in use until finish_exchange.
  virtual void start_exchange(const Messages& outgoing, const Messages& incoming) = 0;
  virtual void finish_exchange() = 0;
};

/// Sends the planes at a slab's ends to its neighbours, and takes theirs as ghost planes.
class GhostExchange {
 public:
  GhostExchange(Engine& engine, Neighbours& neighbours, const Problem& problem, PlaneRange owned, bool on_gpu);

  /// `depth` planes at each end, which the engine has finished.
  void start(const PlaneRing& ring, int depth);
  void finish();

 private:
  /// `planes` as messages that travel up (1) or down (-1); none if they have to be packed.
  std::vector<std::span<std::byte>> in_place(const Planes& planes, int travel) const;
  std::span<std::byte> buffer(int number, int depth);

  Engine& engine_;
  Neighbours& neighbours_;
  PlaneRange owned_;
  bool on_gpu_;
  std::size_t plane_bytes_;
  std::array<bool, 2> connected_;
  HostBuffer packed_;
  cuda::Buffer pinned_;  ///< in its place for a GPU, which copies this several times as fast
  Neighbours::Messages outgoing_, incoming_;
  std::vector<std::pair<Planes, const std::byte*>> to_unpack_;
};

}  // namespace lbm
