#include "mpi/ring.hpp"

#include <mpi.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include <fstream>
#include <vector>

#include "mpi/messages.hpp"

namespace lbm::mpi {
namespace {

/// Enough for another process to find a System V segment. That kind needs no room in /dev/shm, which has 64 MB in many
/// containers, and it goes away with its last user.
struct SegmentName {
  std::array<char, 40> boot{};  ///< tells nodes apart
  ino_t space = 0;              ///< and containers on one node
  int id = -1;
};

SegmentName create_segment(std::size_t bytes) {
  SegmentName name;
  std::ifstream("/proc/sys/kernel/random/boot_id").read(name.boot.data(), name.boot.size());
  struct stat space {};
  if (stat("/proc/self/ns/ipc", &space) != 0) return name;
  name.space = space.st_ino;
  name.id = shmget(IPC_PRIVATE, bytes, S_IRUSR | S_IWUSR);
  return name;
}

/// Null if there is no such segment.
std::shared_ptr<std::byte> attach(int id) {
  void* const memory = shmat(id, nullptr, 0);
  if (reinterpret_cast<std::intptr_t>(memory) == -1) return nullptr;
  return {static_cast<std::byte*>(memory), shmdt};
}

class Ring final : public Neighbours {
 public:
  explicit Ring(const Share& share)
      : ranks_{(share.rank + share.ranks - 1) % share.ranks, (share.rank + 1) % share.ranks},
        one_node_(share.ranks_on_node == share.ranks) {}

  bool share_one_node() const override { return one_node_; }

  std::array<std::optional<Mailbox>, 2> open_mailboxes(std::array<bool, 2> connected, std::size_t bytes) override {
    std::array<SegmentName, 2> mine;
    for (int side = 0; side < 2; ++side) {
      if (!connected[side]) continue;
      mine[side] = create_segment(bytes);
      outgoing_[side] = attach(mine[side].id);
      shmctl(mine[side].id, IPC_RMID, nullptr);  // Linux lets others attach until the last has left
    }
    const std::array<SegmentName, 2> theirs = trade(connected, mine);
    std::array<bool, 2> is_open{};
    for (int side = 0; side < 2; ++side) {
      if (theirs[side].boot != mine[side].boot || theirs[side].space != mine[side].space) continue;
      incoming_[side] = attach(theirs[side].id);
      is_open[side] = outgoing_[side] && incoming_[side];
    }
    const std::array<bool, 2> is_open_there = trade(connected, is_open);
    std::array<std::optional<Mailbox>, 2> mailboxes;
    for (int side = 0; side < 2; ++side) {
      if (is_open[side] && is_open_there[side])
        mailboxes[side] = {{outgoing_[side].get(), bytes}, {incoming_[side].get(), bytes}};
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
  std::array<std::shared_ptr<std::byte>, 2> outgoing_, incoming_;
};

}  // namespace

std::unique_ptr<Neighbours> neighbours_of(const Share& share) { return std::make_unique<Ring>(share); }

}  // namespace lbm::mpi
