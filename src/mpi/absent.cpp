// Stands in for the rest of this folder in a build without MPI.
#include "lbm/errors.hpp"
#include "mpi/team.hpp"

std::unique_ptr<lbm::mpi::Team> lbm::mpi::join_team(int& /*argc*/, char**& /*argv*/) {
  throw SystemError("this build of lbm has no MPI: install it and rebuild, or run without mpirun");
}
