#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "output/folder.hpp"
#include "output/frame.hpp"

namespace lbm {

constexpr const char* kIndexFile = "run.xmf2";
constexpr const char* kGeometryIndexFile = "geometry.xmf2";

/// "frames/step_0000000050.vtkhdf"
std::string frame_file(std::int64_t step);
/// The inverse.
std::optional<std::int64_t> step_of_frame_file(const std::string& name);

/// The frames of a run and their index. Use it from one thread at a time.
class FrameSeries {
 public:
  FrameSeries(OutputFolder& folder, Provenance provenance);
  FrameSeries(const FrameSeries&) = delete;
  FrameSeries& operator=(const FrameSeries&) = delete;
  ~FrameSeries();

  /// Removes the folder's frames after `step` (-1: all) and rebuilds the index from the rest.
  void resume_after(std::int64_t step);
  bool has(std::int64_t step) const { return entries_.contains(step); }

  FrameWriter start(FrameHeader header);
  /// Commits the frame and lists it. A long index may lag by a second, until flush().
  void finish(FrameWriter& frame);
  /// Call it when the run ends.
  void flush();

 private:
  OutputFolder& folder_;
  Provenance provenance_;
  std::map<std::int64_t, std::string> entries_;  ///< the index's text for each step
  bool index_lags_ = false;
  std::chrono::steady_clock::time_point index_due_;
};

// What --check writes: geometry.vtkhdf and its index. Open the folder with FolderMode::preview and geometry_files().
FilePlan geometry_files();
FrameWriter start_geometry(OutputFolder& folder, FrameHeader header, const Provenance& provenance);
void finish_geometry(OutputFolder& folder, FrameWriter& frame);

}  // namespace lbm
