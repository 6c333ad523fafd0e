#include "cuda/programs.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace lbm::cuda {
namespace {

std::string name_in_source(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> name(abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr),
                                                         &std::free);
  return name.get();
}

Program program_for(const EngineSetup& setup, const char* file) {
  constexpr const char* kStoredTypes[] = {"Half", "float", "double"};
  Program program{file,
                  {fmt::format("LBM_LATTICE={}", name_of(setup.problem.lattice)),
                   "LBM_LAYOUT=::" + name_in_source(*setup.layout.type),
                   fmt::format("LBM_STORED={}", kStoredTypes[static_cast<int>(setup.problem.precision)])},
                  {}};
  if (!setup.layout.device_source.empty()) program.extra_headers["custom_layout.hpp"] = setup.layout.device_source;
  return program;
}

}  // namespace

Program pass_program(const EngineSetup& setup, const Launch& launch) {
  const Problem& problem = setup.problem;
  const Shape& shape = setup.shape;
  const Features& features = problem.features;
  const auto type_below = [](std::int64_t end) { return end < std::int64_t{1} << 32 ? "unsigned" : "long long"; };
  const Collision collision = problem.collision == Collision::bgk ? Collision::trt : problem.collision;  // one kernel
  const bool is_periodic = problem.grid.periodic[problem.grid.dimensions - 1];

  Program program = program_for(setup, launch.steps == 1 ? "cuda/device/single_step.cu"
                                       : launch.is_patch ? "cuda/device/patch.cu"
                                                         : "cuda/device/march.cu");
  program.defines.insert(
      program.defines.end(),
      {fmt::format("LBM_SLOT={}", type_below(std::max<std::int64_t>(shape.cells, std::ssize(setup.geometry.codes)))),
       fmt::format("LBM_INDEX={}", type_below(shape.cells * problem.directions())),
       fmt::format("LBM_ALL_RECORDS_COMMON={}",
                   setup.geometry.records.size() <= std::size_t{kCommonRecords} * problem.record_bytes()),
       fmt::format("LBM_COLLISION=Collision::{}", name_of(collision)),
       fmt::format("LBM_PERIODIC_PLANES={}", is_periodic),
       fmt::format("LBM_RING={}, {}", setup.ring_slots, is_periodic && !setup.has_ghosts ? shape.planes : 0),
       fmt::format("LBM_SHAPE={}, {}, {}, {}, {}, {}, {}", shape.nx, shape.rows, shape.planes, shape.pitch,
                   shape.periodic_x, shape.periodic_rows, shape.cells),
       fmt::format("LBM_FEATURES={}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}", features.forced, features.smagorinsky,
                   features.walls, features.interpolated, features.outlets, features.moving_faces, features.slip_faces,
                   features.sponge_faces, features.damps_backflow, features.continued_faces, features.regularizes)});
  if (launch.steps > 1) {
    program.defines.insert(program.defines.end(),
                           {fmt::format("LBM_HAS_SOLID_TILES={}", setup.geometry.solid_share > 0.2),
                            fmt::format("LBM_STEPS={}", launch.steps), fmt::format("LBM_WIDTH={}", launch.width),
                            fmt::format("LBM_ROWS={}", launch.is_patch ? launch.chunk : launch.rows),
                            fmt::format("LBM_BLOCKS={}", launch.blocks)});
  }
  return program;
}

Program query_program(const EngineSetup& setup) { return program_for(setup, "cuda/device/queries.cu"); }

}  // namespace lbm::cuda
