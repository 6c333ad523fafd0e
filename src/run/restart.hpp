#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "output/folder.hpp"
#include "run/monitor.hpp"

namespace lbm {

/// Says which flow a folder holds and how far its run got, whether or not there is a checkpoint.
constexpr const char* kResumeFile = "resume.h5";

/// The checkpoints of a run's folder, and the rules by which a run goes on from them.
class Restart {
 public:
  struct Ending {
    Status status = Status::running;
    std::int64_t step = 0;
  };
  using Warn = std::function<void(const std::string&)>;

  Restart(const Case& setup, OutputFolder& folder, Warn warn);

  /// Looks at what an earlier run left, changing nothing, and returns how that run ended if this case asks no more of
  /// it. Throws InputError if the case cannot continue it.
  std::optional<Ending> inspect(std::int64_t last_step);
  /// Loads the newest intact checkpoint that inspect() found, and returns its step; nothing if none was ever written.
  std::optional<std::int64_t> load(Backend& backend, Monitor& monitor);

  /// Keeps this checkpoint and the one before it.
  void save(std::int64_t step, Backend& backend, const Monitor& monitor, const Provenance& provenance);
  /// Call it with Status::running before anything else is written, and with the ending after everything is.
  void mark(Ending ending);

 private:
  struct Marker {
    Identity identity;
    Ending ending;
    double tolerance = 0;
    bool has_checkpoint = false;
  };

  std::optional<Marker> read_marker() const;
  void require_same_flow(const Identity& earlier) const;
  bool asks_for_more(const Marker& marker, std::int64_t last_step) const;
  /// Drops candidates until `attempt` succeeds on the newest of them.
  void use_newest_intact(const std::function<void(const std::filesystem::path&)>& attempt);

  const Case& setup_;
  OutputFolder& folder_;
  Warn warn_;
  std::vector<std::string> candidates_;  ///< oldest first
  std::string newest_;                   ///< the last checkpoint that was loaded or saved
};

}  // namespace lbm
