#include "mpi/messages.hpp"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

#include "lbm/errors.hpp"

namespace lbm::mpi {
namespace {

/// Counts are of type int, so longer messages go in pieces.
template <class Byte, class Pass>
void in_pieces(std::span<Byte> bytes, const Pass& pass) {
  constexpr std::size_t kPiece = 1 << 30;
  for (std::size_t at = 0; at < bytes.size(); at += kPiece) {
    pass(&bytes[at], static_cast<int>(std::min(kPiece, bytes.size() - at)));
  }
}

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int rank_count() {
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  return ranks;
}

int count_ranks_on_own_cores(MPI_Comm node, int ranks_on_node) {
  cpu_set_t mine;
  CPU_ZERO(&mine);
  sched_getaffinity(0, sizeof mine, &mine);
  std::vector<cpu_set_t> all(ranks_on_node);
  MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all.data(), sizeof mine, MPI_BYTE, node);
  int sharing = 0;
  for (cpu_set_t& other : all) {
    CPU_AND(&other, &other, &mine);
    sharing += CPU_COUNT(&other) > 0 ? 1 : 0;
  }
  return std::max(sharing, 1);
}

bool allows_threads() {
  int level = 0;
  MPI_Query_thread(&level);
  return level == MPI_THREAD_MULTIPLE;
}

/// Two ranks in a ring are each other's neighbours twice, so a tag tells which way a message goes, and its number.
class RingNeighbours final : public Neighbours {
 public:
  RingNeighbours(const Share& share, int threads)
      : ranks_{(share.rank + share.ranks - 1) % share.ranks, (share.rank + 1) % share.ranks},
        one_node_(share.ranks_on_node == share.ranks),
        threads_(one_node_ && allows_threads() ? threads : 1) {}

  bool share_one_node() const override { return one_node_; }

  void start_exchange(const Messages& outgoing, const Messages& incoming) override {
    for (int side = 0; side < 2; ++side) {
      int sent = 0, expected = 0;
      for (const std::span<std::byte>& message : incoming[side]) {
        in_pieces(message, [&](std::byte* data, int count) {
          due_.push_back({data, count, ranks_[side], tag(1 - side, ++expected)});
        });
      }
      for (const std::span<std::byte>& message : outgoing[side]) {
        in_pieces(message, [&](std::byte* data, int count) {
          post_send({data, count, ranks_[side], tag(side, ++sent)});
        });
      }
      if (!one_node_ || sent == 0) continue;
      post_send({nullptr, 0, ranks_[side], tag(side, 0)});
      notices_.push_back({nullptr, 0, ranks_[side], tag(1 - side, 0)});
    }
    if (one_node_) return;
    for (const Piece& piece : std::exchange(due_, {})) {
      MPI_Irecv(piece.data, piece.count, MPI_BYTE, piece.rank, piece.tag, MPI_COMM_WORLD, &requests_.emplace_back());
    }
  }

  void finish_exchange() override {
    // Within a node, whoever receives a message that is already announced copies it. So all threads take some.
    for (const Piece& notice : std::exchange(notices_, {})) take(notice);
#pragma omp parallel for schedule(dynamic) num_threads(threads_) if (due_.size() > 2)
    for (const Piece& piece : due_) take(piece);
    due_.clear();
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
  }

 private:
  struct Piece {
    std::byte* data;
    int count;
    int rank;
    int tag;
  };

  static int tag(int from_side, int number) { return 1 + 2 * number + from_side; }
  static void take(const Piece& piece) {
    MPI_Recv(piece.data, piece.count, MPI_BYTE, piece.rank, piece.tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  void post_send(const Piece& piece) {
    MPI_Isend(piece.data, piece.count, MPI_BYTE, piece.rank, piece.tag, MPI_COMM_WORLD, &requests_.emplace_back());
  }

  std::array<int, 2> ranks_;
  bool one_node_;
  int threads_;
  std::vector<MPI_Request> requests_;
  std::vector<Piece> due_;
  std::vector<Piece> notices_;  ///< each follows all that its rank has sent
};

}  // namespace

Share start(int& argc, char**& argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  Share share{own_rank(), rank_count()};
  MPI_Comm node{};
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, share.rank, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &share.rank_on_node);
  MPI_Comm_size(node, &share.ranks_on_node);
  share.ranks_on_cores = count_ranks_on_own_cores(node, share.ranks_on_node);
  MPI_Comm_free(&node);
  return share;
}

void stop() { MPI_Finalize(); }

void abort_all(int status) {
  MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

void broadcast(std::span<std::byte> bytes, int from) {
  in_pieces(bytes, [&](std::byte* data, int count) { MPI_Bcast(data, count, MPI_BYTE, from, MPI_COMM_WORLD); });
}

void broadcast(std::string& text, int from) {
  std::size_t size = text.size();
  broadcast(std::as_writable_bytes(std::span(&size, 1)), from);
  text.resize(size);
  broadcast(std::as_writable_bytes(std::span(text)), from);
}

int minimum(int value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  return value;
}

int count_equal(const std::string& text) {
  const std::uint64_t mine = std::hash<std::string>{}(text);
  std::vector<std::uint64_t> all(rank_count());
  MPI_Allgather(&mine, 1, MPI_UINT64_T, all.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
  return static_cast<int>(std::count(all.begin(), all.end(), mine));
}

std::vector<std::byte> gather_bytes(std::span<const std::byte> mine) {
  const int size = static_cast<int>(mine.size());
  std::vector<int> sizes(rank_count()), starts(rank_count());
  MPI_Gather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, kLeader, MPI_COMM_WORLD);
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  std::vector<std::byte> all(starts.back() + sizes.back());
  MPI_Gatherv(mine.data(), size, MPI_BYTE, all.data(), sizes.data(), starts.data(), MPI_BYTE, kLeader, MPI_COMM_WORLD);
  return all;
}

void share_errors(const std::function<void()>& work) {
  std::string message;  // its first letter tells the kind
  try {
    work();
  } catch (const InputError& error) {
    message = std::string("I") + error.what();
  } catch (const std::exception& error) {
    message = "S" + (own_rank() == kLeader ? "" : "rank " + std::to_string(own_rank()) + ": ") + error.what();
  }
  const int failed = minimum(message.empty() ? rank_count() : own_rank());
  if (failed == rank_count()) return;
  broadcast(message, failed);
  if (message[0] == 'I') throw InputError(message.substr(1));
  throw SystemError(message.substr(1));
}

void send(std::span<const std::byte> bytes, int to) {
  in_pieces(bytes, [&](const std::byte* data, int count) { MPI_Send(data, count, MPI_BYTE, to, 0, MPI_COMM_WORLD); });
}

void receive(std::span<std::byte> bytes, int from) {
  in_pieces(bytes, [&](std::byte* data, int count) {
    MPI_Recv(data, count, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  });
}

std::unique_ptr<Neighbours> neighbours_of(const Share& share, int threads) {
  return std::make_unique<RingNeighbours>(share, threads);
}

}  // namespace lbm::mpi
