#include "mpi/messages.hpp"

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "lbm/errors.hpp"

namespace lbm::mpi {
namespace {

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

}  // namespace

Share start(int& argc, char**& argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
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

}  // namespace lbm::mpi
