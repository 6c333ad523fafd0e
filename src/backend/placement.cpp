#include "backend/placement.hpp"

#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "backend/byte_count.hpp"
#include "backend/device/cell_queries.hpp"
#include "backend/problem.hpp"
#include "cpu/host_memory.hpp"
#include "cpu/processor.hpp"
#include "cuda/gpu_engine.hpp"
#include "lbm/errors.hpp"

namespace lbm {
namespace {

/// Kernels index a plane, and planes, with 32 bits.
constexpr double kMostPlaneCells = 1 << 30;
constexpr double kMostPlanes = 1 << 29;

/// What --check assumes of a GPU that it does not look at: more than any card has.
constexpr double kUnseenGpuBytes = 512e9;
constexpr int kMailboxCopies = 4;  // a slab has two ends, and each mailbox two halves
/// --check takes a grid that needs more than this for a typing error.
constexpr double kClusterBytes = 100e12;

bool can_index(const Grid& grid) {
  return static_cast<double>(grid.planes()) <= kMostPlanes &&
         static_cast<double>(grid.cells[0] + 32) * static_cast<double>(grid.rows()) <= kMostPlaneCells;
}

std::string cells_text(const Grid& grid) {
  return fmt::format("{}x{}{}", grid.cells[0], grid.cells[1],
                     grid.dimensions == 3 ? fmt::format("x{}", grid.cells[2]) : "");
}

/// An estimate per cell, since the links are not yet known. Without bodies or profiles, planes share their codes.
double geometry_bytes(const Case& setup, const Grid& grid, const Problem& problem) {
  const auto varies = [](const Face& face) {
    return !std::all_of(face.velocity.begin(), face.velocity.end(),
                        [](const Expression& e) { return e.is_constant(); });
  };
  if (setup.bodies.empty() && std::none_of(setup.faces.begin(), setup.faces.end(), varies)) return 0;
  const auto is_image = [](const Body& body) {
    return std::holds_alternative<std::shared_ptr<const VoxelImage>>(body.shape);
  };
  if (std::any_of(setup.bodies.begin(), setup.bodies.end(), is_image)) return sizeof(CellCode) + 0.4 * sizeof(WallCell);
  // Records for a surface of three sections through the box.
  const double cells = static_cast<double>(grid.plane_cells()) * static_cast<double>(grid.planes());
  return sizeof(CellCode) + 3 * problem.record_bytes() / std::pow(cells, 1.0 / grid.dimensions);
}

StorageNeed need_of(const Case& setup, const Grid& grid, const Share& share, bool on_gpu) {
  Problem problem;
  problem.lattice = setup.numerics.lattice;
  problem.precision = setup.compute.precision;
  const int usual_steps = grid.dimensions == 3 ? 4 : 12;
  const std::int64_t thinnest = std::max<std::int64_t>(1, grid.planes() / share.ranks);
  return {grid,
          planes_of_rank(grid.planes(), share.rank, share.ranks).size(),
          problem.directions() * storage_bytes(problem.precision),
          geometry_bytes(setup, grid, problem),
          setup.output.average_from ? kMeanArrays * problem.real_bytes() : 0,
          static_cast<int>(std::min<std::int64_t>(setup.compute.fused_steps.value_or(usual_steps), thinnest)),
          share.ranks > 1,
          share.ranks > 1 && !on_gpu ? kMailboxCopies : 0};
}

int default_threads(const Share& share) {
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return omp_get_max_threads();
  return std::max(1, cpu::processor().cores / share.ranks_on_cores);
}

/// A device that the case might run on.
class Candidate {
 public:
  /// `usable` leaves room for what is not planned: kernels, staging and frames.
  Candidate(const Case& setup, const Share& share, Placement placement, double usable)
      : setup_(setup), share_(share), placement_(std::move(placement)), budget_(usable) {
    if (setup.compute.memory) budget_ = std::min(budget_, static_cast<double>(*setup.compute.memory));
    placement_.ranks = share.ranks;
    placement_.threads = setup.compute.threads.value_or(default_threads(share));
    placement_.storage = plan_for(setup.grid);
  }

  bool fits() const { return fits(setup_.grid); }

  /// Throws SystemError if the grid takes more than both the budget and `tolerated_bytes`.
  Placement chosen(std::string reason, double tolerated_bytes = 0) const {
    Placement placement = placement_;
    if (placement.storage.bytes > budget_) placement.shortfall = refusal();
    if (placement.storage.bytes > std::max(budget_, tolerated_bytes)) throw SystemError(placement.shortfall);
    if (!can_index(setup_.grid)) {
      throw InputError("a grid may have 2^30 cells in a plane and 2^29 planes; lower domain.resolution");
    }
    placement.reason = std::move(reason);
    placement.bytes = static_cast<std::int64_t>(placement.storage.bytes);
    return placement;
  }

  double budget() const { return budget_; }

 private:
  StoragePlan plan_for(const Grid& grid) const {
    return plan_storage(need_of(setup_, grid, share_, placement_.on_gpu), budget_);
  }

  bool fits(const Grid& grid) const { return plan_for(grid).bytes <= budget_ && can_index(grid); }

  Grid scaled(double factor) const {
    Grid grid = setup_.grid;
    for (int a = 0; a < grid.dimensions; ++a) {
      grid.cells[a] = std::max<std::int64_t>(1, std::llround(static_cast<double>(grid.cells[a]) * factor));
    }
    return grid;
  }

  std::string refusal() const {
    const double resolution = setup_.flow.length / setup_.units.dx;
    std::int64_t fitting = 0;
    for (std::int64_t too_many = std::llround(std::ceil(resolution)); too_many - fitting > 1;) {
      const std::int64_t middle = (fitting + too_many) / 2;
      (fits(scaled(static_cast<double>(middle) / resolution)) ? fitting : too_many) = middle;
    }
    const bool is_capped = setup_.compute.memory && static_cast<double>(*setup_.compute.memory) == budget_;
    return fmt::format("{} cells need {} of memory{}, but {} has {} free{}. {}", cells_text(setup_.grid),
                       readable_bytes(placement_.storage.bytes), share_.ranks > 1 ? " per rank" : "", placement_.device,
                       readable_bytes(placement_.free_bytes),
                       is_capped ? " and compute.memory allows " + readable_bytes(budget_)
                                 : fmt::format(", {} of it for the grid", readable_bytes(budget_)),
                       fitting == 0
                           ? "No grid of this shape fits."
                           : fmt::format("The largest grid that fits is {} (domain.resolution: {}).",
                                         cells_text(scaled(static_cast<double>(fitting) / resolution)), fitting));
  }

  const Case& setup_;
  const Share& share_;
  Placement placement_;
  double budget_;
};

Placement on_device(bool on_gpu, int gpu_index, std::string name, double free_bytes) {
  Placement placement;
  placement.on_gpu = on_gpu;
  placement.gpu_index = gpu_index;
  placement.device = std::move(name);
  placement.free_bytes = static_cast<std::int64_t>(free_bytes);
  return placement;
}

Candidate cpu_candidate(const Case& setup, const Share& share) {
  const double free = static_cast<double>(host_memory().free_bytes) / share.ranks_on_node;
  return {setup, share, on_device(false, 0, cpu::device_name(), free),
          free - std::clamp(0.15 * free, std::min(200e6, free / 2), 1.5e9)};
}

/// Those that the case may use, in order of preference. The ranks of a node take its GPUs in turn.
std::vector<const cuda::Gpu*> eligible_gpus(const Case& setup, const Share& share) {
  const std::vector<cuda::Gpu>& gpus = cuda::find_gpus().gpus;
  if (setup.compute.gpu_index || gpus.empty()) return {&gpu_numbered(setup.compute.gpu_index.value_or(0))};
  if (share.ranks > 1) return {&gpus[share.rank_on_node % gpus.size()]};
  std::vector<const cuda::Gpu*> all;
  all.reserve(gpus.size());
  for (const cuda::Gpu& gpu : gpus) all.push_back(&gpu);
  return all;
}

/// The first that the grid fits, or else the roomiest. Throws SystemError if none starts, as when they are all taken.
Candidate gpu_candidate(const Case& setup, const Share& share) {
  // Planes go to and from the host through a buffer of at least one.
  const double reserve = 400e6 + static_cast<double>(setup.grid.plane_cells()) *
                                     direction_count(setup.numerics.lattice) * storage_bytes(setup.compute.precision);
  std::optional<Candidate> best;
  std::string failure;
  for (const cuda::Gpu* gpu : eligible_gpus(setup, share)) {
    try {
      cuda::select(*gpu);
      const double free = static_cast<double>(cuda::free_bytes()) / share.ranks_on_gpu;
      const Candidate candidate(setup, share, on_device(true, gpu->index, gpu->name, free),
                                free - std::min(reserve, free / 2));
      if (!best || candidate.budget() > best->budget()) best.emplace(candidate);
      if (best->fits()) break;
    } catch (const SystemError& error) {
      failure = error.what();
    }
  }
  if (!best) throw SystemError(failure);
  return *best;
}

Placement place_for_check(const Case& setup, const Share& share) {
  if (setup.compute.device == DeviceKind::gpu) {
    const Candidate gpu(setup, share, on_device(true, 0, "a GPU", kUnseenGpuBytes), kUnseenGpuBytes);
    return gpu.chosen("", kClusterBytes);
  }
  const char* reason = setup.compute.device == DeviceKind::cpu ? "" : "a check does not look for a GPU";
  return cpu_candidate(setup, share).chosen(reason, kClusterBytes);
}

}  // namespace

std::string gpu_identity(const Case& setup, const Share& share) {
  if (setup.compute.device == DeviceKind::cpu || cuda::find_gpus().gpus.empty()) return "";
  return eligible_gpus(setup, share).front()->uuid;
}

Placement place_share(const Case& setup, const Share& share, bool may_use_gpu) {
  if (share.ranks > setup.grid.planes()) {
    throw InputError(fmt::format("{} ranks cannot share {} planes of cells; start at most one rank per plane",
                                 share.ranks, setup.grid.planes()));
  }
  if (!may_use_gpu) return place_for_check(setup, share);
  if (setup.compute.device == DeviceKind::gpu) return gpu_candidate(setup, share).chosen("");
  const Candidate cpu = cpu_candidate(setup, share);
  if (setup.compute.device == DeviceKind::cpu) return cpu.chosen("");
  if (cuda::find_gpus().gpus.empty()) return cpu.chosen("no GPU: " + cuda::find_gpus().why_none);
  std::optional<Candidate> gpu;
  try {
    gpu.emplace(gpu_candidate(setup, share));
  } catch (const SystemError& error) {
    return cpu.chosen(error.what());
  }
  if (gpu->fits() || (!cpu.fits() && gpu->budget() >= cpu.budget())) return gpu->chosen("a GPU is present");
  return cpu.chosen("the grid does not fit in the GPU's memory");
}

}  // namespace lbm
