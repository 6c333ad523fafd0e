#pragma once

namespace lbm {

/// Joins the other processes that mpirun started. Without mpirun nothing of MPI starts, and this process leads alone.
///
///   lbm::Ranks ranks(argc, argv);
///   if (!ranks.is_leader()) return ranks.serve();
///   return ranks.finish(run_something());
///
/// The leader runs the program as usual, and each grid that it opens is split over all ranks.
class Ranks {
 public:
  /// Throws SystemError under mpirun in a build without MPI.
  Ranks(int& argc, char**& argv);

  bool is_leader() const { return leader_; }

  /// Works for the leader until it finishes, and returns the exit status.
  int serve();

  /// Releases the other ranks and returns `status`.
  int finish(int status);

 private:
  bool leader_ = true;
};

}  // namespace lbm
