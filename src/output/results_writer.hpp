#pragma once

#include <chrono>
#include <string>

#include "lbm/case.hpp"
#include "lbm/results.hpp"
#include "output/folder.hpp"

namespace lbm {

constexpr std::int32_t kResultsFormatVersion = 1;
constexpr const char* kSummaryFile = "summary.json";
constexpr const char* kReportFile = "report.html";

/// What a run of this case may write, for OutputFolder. Checkpoints are "checkpoints/step_*".
FilePlan run_files(const Case& setup);

/// Writes history.csv, lines/NAME.csv, results.h5, flow.png, report.html and, last, summary.json.
class ResultsWriter {
 public:
  explicit ResultsWriter(OutputFolder& folder);

  /// `flow_png` is from draw_flow(), or empty for no picture.
  void write(const RunRecord& record, const std::string& flow_png);
  /// Whether a run in progress should write again: every 10 s, or less often if that would take over 2% of its time.
  bool due() const { return std::chrono::steady_clock::now() >= due_; }

 private:
  OutputFolder& folder_;
  std::chrono::steady_clock::time_point due_;
};

std::string summary_json(const RunRecord& record);

}  // namespace lbm
