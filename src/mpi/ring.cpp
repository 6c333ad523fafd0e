#include "mpi/ring.hpp"

#include <mpi.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include <cstring>
#include <random>
#include <vector>

#include "mpi/messages.hpp"

namespace lbm::mpi {
namespace {

// Mailboxes are System V segments. That kind needs no room in /dev/shm, which has 64 MB in many containers, and it goes
// away with its last user.

/// On another node or in another container the id means another segment, or none. So each begins with a random mark.
struct SegmentName {
  std::int64_t id = -1;
  std::uint64_t mark = 0;
};
constexpr std::size_t kMarkBytes = 4096;  // keeps the rest aligned

using Segment = std::shared_ptr<std::byte>;

/// Null if there is no such segment.
Segment attach(std::int64_t id) {
  void* const memory = shmat(static_cast<int>(id), nullptr, 0);
  if (reinterpret_cast<std::intptr_t>(memory) == -1) return nullptr;
  return {static_cast<std::byte*>(memory), shmdt};
}

/// Null if the system refuses.
Segment create_segment(std::size_t bytes, SegmentName& name) {
  const int id = shmget(IPC_PRIVATE, kMarkBytes + bytes, S_IRUSR | S_IWUSR);
  Segment segment = attach(id);
  shmctl(id, IPC_RMID, nullptr);  // Linux lets others attach until the last has left
  if (!segment) return nullptr;
  std::random_device random;
  name = {id, std::uniform_int_distribution<std::uint64_t>()(random)};
  std::memcpy(segment.get(), &name.mark, sizeof name.mark);
  return segment;
}

Segment find_segment(const SegmentName& name) {
  Segment segment = attach(name.id);
  return segment && std::memcmp(segment.get(), &name.mark, sizeof name.mark) == 0 ? segment : nullptr;
}

class Ring final : public Neighbours {
 public:
  explicit Ring(const Share& share)
      : ranks_{(share.rank + share.ranks - 1) % share.ranks, (share.rank + 1) % share.ranks},
        one_node_(share.ranks_on_node == share.ranks) {}

  bool share_one_node() const override { return one_node_; }

  std::array<std::optional<Mailbox>, 2> open_mailboxes(std::array<bool, 2> connected, std::size_t bytes) override {
    std::array<SegmentName, 2> mine;
    std::array<Segment, 2> outgoing, incoming;
    for (int side = 0; side < 2; ++side) {
      if (connected[side]) outgoing[side] = create_segment(bytes, mine[side]);
    }
    const std::array<SegmentName, 2> theirs = trade(connected, mine);
    for (int side = 0; side < 2; ++side) incoming[side] = find_segment(theirs[side]);
    const std::array<bool, 2> found_mine = trade(connected, std::array{bool(incoming[0]), bool(incoming[1])});

    std::array<std::optional<Mailbox>, 2> mailboxes;
    for (int side = 0; side < 2; ++side) {
      if (!incoming[side] || !found_mine[side]) continue;
      mailboxes[side] = {{outgoing[side].get() + kMarkBytes, bytes}, {incoming[side].get() + kMarkBytes, bytes}};
      segments_.insert(segments_.end(), {outgoing[side], incoming[side]});
    }
    return mailboxes;
  }

  void start_exchange(const Messages& outgoing, const Messages& incoming) override {
    // Two ranks in a ring are each other's neighbours twice, so the tag tells from which end a message comes.
    const auto post = [&](auto start, const std::vector<std::span<std::byte>>& messages, int rank, int from_side) {
      for (const std::span<std::byte>& message : messages) {
        in_pieces(message, [&](std::byte* data, int count) {
          start(data, count, MPI_BYTE, rank, 1 + from_side, MPI_COMM_WORLD, &requests_.emplace_back());
        });
      }
    };
    for (int side = 0; side < 2; ++side) post(MPI_Irecv, incoming[side], ranks_[side], 1 - side);
    for (int side = 0; side < 2; ++side) post(MPI_Isend, outgoing[side], ranks_[side], side);
  }

  void finish_exchange() override {
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
  }

 private:
  /// Gives each connected neighbour its value, and returns theirs.
  template <class T>
  std::array<T, 2> trade(std::array<bool, 2> connected, std::array<T, 2> mine) {
    std::array<T, 2> theirs{};
    Messages outgoing, incoming;
    for (int side = 0; side < 2; ++side) {
      if (!connected[side]) continue;
      outgoing[side] = {std::as_writable_bytes(std::span(&mine[side], 1))};
      incoming[side] = {std::as_writable_bytes(std::span(&theirs[side], 1))};
    }
    start_exchange(outgoing, incoming);
    finish_exchange();
    return theirs;
  }

  std::array<int, 2> ranks_;
  bool one_node_;
  std::vector<MPI_Request> requests_;
  std::vector<Segment> segments_;
};

}  // namespace

std::unique_ptr<Neighbours> neighbours_of(const Share& share) { return std::make_unique<Ring>(share); }

}  // namespace lbm::mpi
