#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "backend/placement.hpp"

namespace lbm {
class Scene;
}

namespace lbm::mpi {

/// The ranks that mpirun started. The leader, rank 0, runs the program; the others serve its orders.
class Team {
 public:
  virtual ~Team() = default;

  virtual bool is_leader() const = 0;
  /// Returns when the leader has finished.
  virtual void serve() = 0;

  // For the leader. An error on any rank is thrown here.
  virtual Placement place(const Case& setup, bool may_use_gpu) = 0;
  virtual std::unique_ptr<Backend> open(const Case& setup, const Scene& scene) = 0;
  virtual void finish(int status) = 0;
};

/// Starts MPI. Throws SystemError in a build without it.
std::unique_ptr<Team> join_team(int& argc, char**& argv);

/// Null unless this process is one of several ranks.
Team* team();

}  // namespace lbm::mpi
