#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <vector>

#include "lbm/case.hpp"
#include "lbm/results.hpp"

namespace lbm {

/// The message names the step, the place and the remedies.
class DivergenceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The values of consecutive cells, with x fastest. Solid cells hold zeros.
struct Fields {
  std::vector<float> velocity;  ///< three per cell, in 2D too
  std::vector<float> pressure;
  std::vector<std::uint8_t> solid;
};

/// A flow that the caller steps and reads, in the case's units. For a whole run with its history, convergence test,
/// checkpoints and report, see run_case().
class Simulation {
 public:
  /// Chooses the device, allocates the grid and sets the initial fields. Throws InputError or SystemError.
  explicit Simulation(Case setup);
  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  const Case& setup() const;
  std::int64_t step() const;
  double time() const;

  /// Checks the whole field afterwards, and throws DivergenceError if it is no longer physical.
  void advance(std::int64_t steps);

  Fields fields();
  /// Planes count along z in 3D, and along y in 2D.
  Fields fields(PlaneRange planes);
  /// Interpolated, as for a probe. Throws InputError for a point outside the box.
  std::vector<PointValue> values_at(const std::vector<Vec3>& points);
  std::vector<BodyResult> bodies();
  /// Equal for equal populations, whatever the layout, threads and fused steps.
  std::uint64_t checksum();

  /// Adds the fields that `output.fields` names to the folder's run.xmf2. A folder that holds the results of anything
  /// but this object's last call is refused, unless `overwrite` is set.
  void write_frame(const std::filesystem::path& folder, bool overwrite = false);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lbm
