#include "mpi/team.hpp"

#include <csignal>
#include <cstdio>
#include <map>
#include <optional>

#include "backend/open_slab.hpp"
#include "geometry/scene.hpp"
#include "lbm/errors.hpp"
#include "mpi/ring.hpp"
#include "mpi/split_grid.hpp"

namespace lbm::mpi {
namespace {

using Kind = Order::Kind;

class World final : public Team {
 public:
  World(int& argc, char**& argv) : share_(start(argc, argv)) {}

  bool is_leader() const override { return share_.rank == kLeader; }

  void serve() override {
    // The leader decides when to save and stop, and needs the others for it.
    for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) std::signal(signal, SIG_IGN);
    try {
      for (Order order; announce(order), order.kind != Kind::finish;) obey(order);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "error: rank %d: %s\n", share_.rank, error.what());
      abort_all(1);
    }
    grids_.clear();
    stop();
  }

  Placement place(const Case& setup, bool may_use_gpu) override {
    Order order{.kind = Kind::place, .may_use_gpu = may_use_gpu};
    announce(order);
    share_case(&setup);
    return place_all(setup, may_use_gpu);
  }

  std::unique_ptr<Backend> open(const Case& setup, const Scene& scene) override {
    Order order{.kind = Kind::open, .grid = ++opened_};
    announce(order);
    share_case(&setup);
    return open_all(order.grid, setup, &scene);
  }

  void finish(int status) override {
    if (broken_) abort_all(status);
    Order order{.kind = Kind::finish};
    announce(order);
    stop();
  }

 private:
  void obey(const Order& order) {
    if (order.kind == Kind::close) {
      grids_.erase(order.grid);
    } else if (order.kind == Kind::place || order.kind == Kind::open) {
      try {
        share_case(nullptr);
        if (order.kind == Kind::place) place_all(case_, order.may_use_gpu);
        if (order.kind == Kind::open) grids_[order.grid] = open_all(order.grid, case_, nullptr);
      } catch (const InputError&) {  // all ranks have this error, and the leader reports it
      } catch (const SystemError&) {
      }
    } else {
      grids_.at(order.grid)->obey(order);
    }
  }

  /// The other ranks read the leader's case again, with its meshes and images.
  void share_case(const Case* setup) {
    std::string file = setup == nullptr ? "" : setup->file.string(), text = setup == nullptr ? "" : setup->resolved;
    broadcast(file);
    broadcast(text);
    share_errors([&] {
      if (setup == nullptr && (text != case_.resolved || file != case_.file)) case_ = parse_case(text, {}, file);
    });
  }

  Placement place_all(const Case& setup, bool may_use_gpu) const {
    Placement placement;
    std::string gpu;
    share_errors([&] { gpu = may_use_gpu ? gpu_identity(setup, share_) : ""; });
    Share share = share_;
    share.ranks_on_gpu = count_equal(gpu);
    share_errors([&] { placement = place_share(setup, share, may_use_gpu); });
    if (minimum(placement.on_gpu ? 1 : 0) != -minimum(placement.on_gpu ? -1 : 0)) {
      throw SystemError("only some of the ranks can use a GPU: set compute.device to gpu to see why, or to cpu");
    }
    for (std::int64_t* bytes : {&placement.bytes, &placement.free_bytes}) {
      const std::vector<std::int64_t> of_ranks = gather(std::vector{*bytes});
      *bytes = 0;
      for (const std::int64_t of_rank : of_ranks) *bytes += of_rank;
    }
    return placement;
  }

  std::unique_ptr<SplitGrid> open_all(int number, const Case& setup, const Scene* leaders_scene) {
    const Placement placement = place_all(setup, true);
    std::unique_ptr<Slab> slab;
    share_errors([&] {
      std::optional<Scene> own_scene;
      slab = open_slab(setup, leaders_scene != nullptr ? *leaders_scene : own_scene.emplace(setup, placement.threads),
                       slab_options(setup, placement, share_.rank));
    });
    return std::make_unique<SplitGrid>(number, setup.grid, static_cast<int>(setup.bodies.size()), share_,
                                       neighbours_of(share_), std::move(slab), broken_);
  }

  Share share_;
  bool broken_ = false;
  int opened_ = 0;
  Case case_;
  std::map<int, std::unique_ptr<SplitGrid>> grids_;
};

}  // namespace

std::unique_ptr<Team> join_team(int& argc, char**& argv) { return std::make_unique<World>(argc, argv); }

}  // namespace lbm::mpi
