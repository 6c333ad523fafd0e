#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backend/engine.hpp"
#include "cpu/host_memory.hpp"

namespace lbm {

/// The ranks that hold the slabs below and above. Index 0 is the lower end of a slab and 1 the upper.
class Neighbours {
 public:
  /// An end at a face of the box has no messages.
  using Messages = std::array<std::vector<std::span<std::byte>>, 2>;
  /// Memory that two ranks share: the `outgoing` of each is the `incoming` of the other.
  struct Mailbox {
    std::span<std::byte> outgoing;
    std::span<std::byte> incoming;
  };

  virtual ~Neighbours() = default;
  /// If so, the processors themselves do the copying, and cannot compute meanwhile.
  virtual bool share_one_node() const = 0;
  /// With `bytes` each way, for those of the `connected` ends whose neighbour is on this node. Every rank calls it.
  virtual std::array<std::optional<Mailbox>, 2> open_mailboxes(std::array<bool, 2> connected, std::size_t bytes) = 0;
  /// Both stay in use until finish_exchange.
  virtual void start_exchange(const Messages& outgoing, const Messages& incoming) = 0;
  virtual void finish_exchange() = 0;
};

/// Sends the `depth` planes at a slab's ends to its neighbours, and takes theirs as ghost planes.
///
/// Within a node they pass through a mailbox, and a message only announces them. MPI would copy them with one thread,
/// which takes four times as long wherever the system does not let it read another process's memory.
class GhostExchange {
 public:
  GhostExchange(Engine& engine, Neighbours& neighbours, const Problem& problem, const Planes& owned, int depth,
                bool on_gpu, int threads);

  /// Whether computing can go on between start and finish.
  bool can_overlap() const { return on_gpu_ || !neighbours_.share_one_node(); }

  /// The engine has finished the planes.
  void start(const PlaneRing& ring);
  void finish();

 private:
  using Stretches = std::vector<std::span<std::byte>>;
  struct End {
    bool is_connected = false;
    std::optional<Neighbours::Mailbox> mailbox;
    HostBuffer packed;  ///< outgoing, then incoming; only if there is no mailbox and the planes cannot go in place
    std::vector<std::shared_ptr<void>> pins;
    std::byte notices[2] = {};
    std::span<std::byte> to_unpack;
  };

  /// Where the populations lie that travel up (1) or down (-1); nowhere if only the engine can gather them.
  Stretches stretches_of(const Planes& planes, int travel) const;
  Planes own_planes(int side) const;
  Planes ghost_planes(int side) const;

  Engine& engine_;
  Neighbours& neighbours_;
  PlaneRange owned_;
  int depth_;
  bool on_gpu_;
  int threads_;
  std::size_t bytes_;  ///< of one end's planes
  std::array<End, 2> ends_;
  PlaneRing ring_;
  std::size_t half_ = 0;  ///< of the mailboxes in use, since a neighbour may still be reading the other
  Neighbours::Messages outgoing_, incoming_;
};

}  // namespace lbm
