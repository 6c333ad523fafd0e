#include "backend/open_backend.hpp"

#include <map>
#include <set>

#include "backend/lattice_problem.hpp"
#include "backend/open_slab.hpp"
#include "cuda/gpu_engine.hpp"
#include "cuda/tuner.hpp"
#include "geometry/scene.hpp"
#include "mpi/team.hpp"

namespace lbm {

Placement place(const Case& setup, bool may_use_gpu) {
  return mpi::team() != nullptr ? mpi::team()->place(setup, may_use_gpu) : place_share(setup, Share{}, may_use_gpu);
}

std::unique_ptr<Backend> open_backend(const Case& setup, const Scene& scene, const Placement& placement) {
  if (mpi::team() != nullptr) return mpi::team()->open(setup, scene);
  return open_slab(setup, scene, slab_options(setup, placement, 0));
}

void precompile(std::span<const Case> cases) {
  if (mpi::team() != nullptr) return;
  std::map<int, std::vector<cuda::Program>> programs_by_architecture;
  std::set<std::pair<int, std::vector<std::string>>> listed;
  for (const Case& setup : cases) {
    const Placement placement = place(setup);
    if (!placement.on_gpu) continue;
    const Scene scene(setup, placement.threads);
    const SlabOptions options = slab_options(setup, placement, 0);
    const EngineSetup engine = engine_setup(
        lattice_problem(setup, scene), [&](PlaneRange planes) { return scene.links(planes); }, options);
    const cuda::Gpu& gpu = gpu_numbered(placement.gpu_index);
    for (const cuda::Program& program :
         cuda::Tuner(engine, gpu, trial_pass(options), !options.exact_steps).programs()) {
      if (listed.emplace(gpu.architecture, program.defines).second) {
        programs_by_architecture[gpu.architecture].push_back(program);
      }
    }
  }
  for (const auto& [architecture, programs] : programs_by_architecture) cuda::compile_all(programs, architecture);
}

}  // namespace lbm
