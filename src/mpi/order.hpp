#pragma once

#include <cstdint>

#include "backend/backend.hpp"
#include "mpi/messages.hpp"

namespace lbm::mpi {

/// What the leader asks of all ranks. Each kind uses the members that its function has as arguments.
struct Order {
  enum class Kind {
    finish,
    place,
    open,
    close,
    fill,
    write_states,
    advance,
    totals,
    checksum,
    loads,
    sample,
    accumulate_means,
    read_fields,
    read_store,
    write_store
  };

  Kind kind = Kind::finish;
  int grid = 0;  ///< several may be open at once
  PlaneRange planes{};
  std::int64_t from = 0;
  std::int64_t count = 0;
  Store store = Store::populations;
  Statistic statistic = Statistic::instant;
  CellState state{};
  double velocity_scale = 1;
  double pressure_scale = 1;
  bool may_use_gpu = true;
};

/// Gives every rank the leader's order.
inline void announce(Order& order) { broadcast(std::as_writable_bytes(std::span(&order, 1))); }

}  // namespace lbm::mpi
