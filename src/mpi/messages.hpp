#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "backend/placement.hpp"

// MPI_COMM_WORLD, in the terms that lbm needs. MPI's default error handler ends all ranks if a call fails.
namespace lbm::mpi {

constexpr int kLeader = 0;

/// Starts MPI, and finds this process's place on its node.
Share start(int& argc, char**& argv);
void stop();
[[noreturn]] void abort_all(int status);

// Every rank makes these calls.
void broadcast(std::span<std::byte> bytes, int from = kLeader);
void broadcast(std::string& text, int from = kLeader);
int minimum(int value);
/// How many ranks give this text.
int count_equal(const std::string& text);
/// Gives the leader the bytes of all ranks in order, and the others nothing.
std::vector<std::byte> gather_bytes(std::span<const std::byte> mine);

/// Runs `work` on every rank. If it throws on any, all throw the error of the lowest such rank.
void share_errors(const std::function<void()>& work);

// Between two ranks.
void send(std::span<const std::byte> bytes, int to);
void receive(std::span<std::byte> bytes, int from);

/// Counts are of type int, so longer messages go in pieces.
template <class Byte, class Pass>
void in_pieces(std::span<Byte> bytes, const Pass& pass) {
  constexpr std::size_t kPiece = 1 << 30;
  for (std::size_t at = 0; at < bytes.size(); at += kPiece) {
    pass(&bytes[at], static_cast<int>(std::min(kPiece, bytes.size() - at)));
  }
}

template <class T>
std::vector<T> gather(const std::vector<T>& mine) {
  const std::vector<std::byte> bytes = gather_bytes(std::as_bytes(std::span(mine)));
  std::vector<T> all(bytes.size() / sizeof(T));
  std::copy(bytes.begin(), bytes.end(), reinterpret_cast<std::byte*>(all.data()));
  return all;
}

}  // namespace lbm::mpi
