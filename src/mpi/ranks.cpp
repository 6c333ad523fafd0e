#include "lbm/ranks.hpp"

#include <cstdlib>

#include "mpi/team.hpp"

namespace lbm {
namespace {

std::unique_ptr<mpi::Team> joined;

/// By what Open MPI's and MPICH's mpirun, and Slurm's srun with PMI or PMIx, tell their processes.
bool is_one_of_several() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* const size = std::getenv(variable)) return std::atoi(size) > 1;
  }
  // PMIX_RANK alone is also inherited from any parent that has started MPI, such as ParaView.
  const char* const tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  return std::getenv("PMIX_RANK") != nullptr && tasks != nullptr && std::atoi(tasks) > 1;
}

}  // namespace

mpi::Team* mpi::team() { return joined.get(); }

Ranks::Ranks(int& argc, char**& argv) {
  if (!is_one_of_several()) return;
  joined = mpi::join_team(argc, argv);
  leader_ = joined->is_leader();
}

int Ranks::serve() {
  joined->serve();
  joined.reset();
  return 0;  // mpirun passes on the leader's status
}

int Ranks::finish(int status) {
  if (joined) joined->finish(status);
  joined.reset();
  return status;
}

}  // namespace lbm
