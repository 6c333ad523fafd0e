#include "output/results_writer.hpp"

#include <algorithm>

#include "output/csv.hpp"
#include "output/escape.hpp"
#include "output/frame_series.hpp"
#include "output/hdf5.hpp"
#include "output/record_views.hpp"
#include "output/report.hpp"

namespace lbm {
namespace {

constexpr const char* kHistoryFile = "history.csv";
constexpr const char* kResultsFile = "results.h5";
constexpr const char* kPictureFile = "flow.png";
constexpr std::chrono::seconds kShortestPause{10};
constexpr int kPausePerWrite = 50;

std::string line_file(const std::string& name) { return "lines/" + escape_name(name) + ".csv"; }

void write_table(const hdf5::Group& group, const Table& table) {
  for (const Column& column : table.columns) {
    if (column.name == "step") {
      group.write(column.name, std::vector<std::int64_t>(column.values.begin(), column.values.end()));
    } else {
      group.write(escape_name(column.name), column.values);
    }
  }
}

void write_hdf5(PendingFile pending, const RunRecord& record, const std::string& summary) {
  hdf5::File file(std::move(pending));
  file.set_attribute("format_version", kResultsFormatVersion);
  file.set_text_attribute("status", name_of(record.status));
  file.set_attribute("steps", record.steps);
  file.set_attribute("time", record.time);
  if (const auto mlups = reported_mlups(record)) file.set_attribute("mlups", *mlups);
  file.write_text("summary", summary);
  write_table(file.create_group("history"), record.history);
  const hdf5::Group lines = file.create_group("lines");
  for (const LineResult& line : record.lines) write_table(lines.create_group(escape_name(line.name)), table_of(line));
  hdf5::write_provenance(file, record.provenance);
  file.commit();
}

}  // namespace

FilePlan run_files(const Case& setup) {
  std::vector<std::string> names{kHistoryFile, kResultsFile, kPictureFile, kReportFile, kSummaryFile};
  for (const Line& line : setup.output.lines) names.push_back(line_file(line.name));
  const bool frames = !setup.output.fields.what.empty();
  if (frames) names.emplace_back(kIndexFile);
  return [named = plan_of(std::move(names)), last_frame = frames ? setup.run.steps : -1](const std::string& name) {
    const auto step = step_of_frame_file(name);
    return named(name) || (step && *step <= last_frame) ||
           (name.starts_with("checkpoints/step_") && name.ends_with(".h5"));
  };
}

ResultsWriter::ResultsWriter(OutputFolder& folder)
    : folder_(folder), due_(std::chrono::steady_clock::now() + kShortestPause) {}

void ResultsWriter::write(const RunRecord& record, const std::string& flow_png) {
  const auto start = std::chrono::steady_clock::now();
  const std::string summary = summary_json(record);
  folder_.write(kHistoryFile, to_csv(record.history));
  for (const LineResult& line : record.lines) folder_.write(line_file(line.name), to_csv(table_of(line)));
  write_hdf5(folder_.create(kResultsFile), record, summary);
  if (flow_png.empty()) {
    folder_.remove(kPictureFile);
  } else {
    folder_.write(kPictureFile, flow_png);
  }
  folder_.write(kReportFile, report_html(record, flow_png));
  folder_.write(kSummaryFile, summary);
  const auto end = std::chrono::steady_clock::now();
  due_ = end + std::max<std::chrono::steady_clock::duration>(kShortestPause, kPausePerWrite * (end - start));
}

}  // namespace lbm
