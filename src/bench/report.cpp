#include "bench/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bench/charts.hpp"
#include "bench/verdict.hpp"
#include "bench/warp.hpp"
#include "case/text.hpp"
#include "output/html.hpp"

namespace lbm::bench {
namespace {

constexpr const char* kUnits =
    "MLUPS is million cell updates per second: the median and range of interleaved runs. GB/s is MLUPS times the bytes "
    "that one step reads and writes per cell, and the cap is the speed at which that equals the copy. A fused pass "
    "moves those bytes once for all its steps, so its GB/s is what one step per pass would need to keep up, not real "
    "traffic. Only fused passes and grids in cache can beat the cap.";

constexpr const char* kWarpText =
    "A GPU serves the 32 threads of a warp together, in sectors of 32 bytes. Here each thread loads the same direction "
    "of 32 neighbouring cells. Each box is a sector, in the order of addresses: dark marks are the values wanted, and "
    "tinted boxes are fetched for them. A CPU meets the same pattern when it fills a vector.";

double sectors_on_gpu(const Row& row) { return row.execution.on_gpu ? sectors_per_load(row.setup()) : NAN; }

Record record_of(const Row& row, const Testbed& bed) {
  constexpr const char* kChecks[] = {"finite", "finite and equal", "checksums differ", "diverged"};
  const Case& setup = row.setup();
  const Spread mlups = row.mlups();
  Record record{{"cells", row.extent()},
                {"lattice", std::string(name_of(setup.numerics.lattice))},
                {"collision", std::string(name_of(setup.numerics.collision))},
                {"layout", setup.compute.layout},
                {"precision", std::string(name_of(setup.compute.precision))},
                {"fused_steps", std::int64_t{row.execution.fused_steps}}};
  for (const Setting& setting : row.variant.swept) record.emplace_back(setting.key, setting.value);
  record.insert(record.end(), {{"mlups", mlups.median},
                               {"mlups_min", mlups.min},
                               {"mlups_max", mlups.max},
                               {"bytes_per_update", row.bytes_per_update()},
                               {"gb_per_s", row.gb_per_s()},
                               {"copy_gb_per_s", row.limits.copy_gb_per_s},
                               {"cap_mlups", row.cap_mlups()},
                               {"ratio_to_cap", row.share_of_cap()},
                               {"sectors_per_load", sectors_on_gpu(row)},
                               {"checksum", fmt::format("{:016x}", row.checksum)},
                               {"check", std::string(kChecks[static_cast<int>(row.check)])},
                               {"steps_per_run", row.steps_per_run},
                               {"repeats", std::int64_t{std::ssize(row.samples)}},
                               {"too_short", row.too_short()},
                               {"cache_resident", row.cache_resident()},
                               {"launch_bound", row.launch_bound()},
                               {"grid_bytes", row.execution.bytes},
                               {"tile", row.execution.tile},
                               {"threads", std::int64_t{row.execution.threads}}});
  for (const auto& entry : machine_record(bed)) record.push_back(entry);
  return record;
}

Record header_of(const Row& first, const Testbed& bed, const Verdict& verdict) {
  Record header = machine_record(bed);
  header.insert(header.end(), {{"copy_gb_per_s", first.limits.copy_gb_per_s},
                               {"copy_method", first.limits.copy_method},
                               {"launch_seconds", first.limits.launch_seconds},
                               {"cache_bytes", first.execution.cache_bytes},
                               {"checksum_step", kCheckSteps},
                               {"verdict", verdict.answer}});
  return header;
}

/// A column that says nothing about any row is left out.
TextTable table_of(std::span<const Row> rows, bool with_tile) {
  TextTable table{{}, std::vector<std::vector<std::string>>(rows.size())};
  const auto column = [&](const char* title, const std::function<std::string(const Row&)>& text_of) {
    const auto is_blank = [&](const Row& row) { return text_of(row).empty(); };
    if (std::all_of(rows.begin(), rows.end(), is_blank)) return;
    table.header.emplace_back(title);
    for (std::size_t i = 0; i < rows.size(); ++i) table.rows[i].push_back(text_of(rows[i]));
  };
  column("lattice", [](const Row& row) { return name_of(row.setup().numerics.lattice); });
  column("cells", [](const Row& row) { return readable_extent(row.extent()); });
  column("settings", [](const Row& row) { return reader::joined(other_settings(row.variant)); });
  column("steps/pass", [](const Row& row) { return std::to_string(row.execution.fused_steps); });
  column("layout", [](const Row& row) { return row.setup().compute.layout; });
  column("MLUPS", [](const Row& row) { return figure_text(row.mlups().median); });
  column("min", [](const Row& row) { return figure_text(row.mlups().min); });
  column("max", [](const Row& row) { return figure_text(row.mlups().max); });
  column("B/update", [](const Row& row) { return std::to_string(row.bytes_per_update()); });
  column("GB/s", [](const Row& row) { return figure_text(row.gb_per_s()); });
  column("of cap", [](const Row& row) { return percent_text(row.share_of_cap()); });
  column("sectors",
         [](const Row& row) { return row.execution.on_gpu ? fmt::format("{:.2f}", sectors_on_gpu(row)) : ""; });
  if (with_tile) column("launch shape", [](const Row& row) { return row.execution.tile; });
  column("remarks", [](const Row& row) { return row.remarks(); });
  return table;
}

std::string describe_limits(const Limits& limits) {
  return fmt::format("a copy moves {} GB/s ({}), and an empty launch takes {}", figure_text(limits.copy_gb_per_s),
                     limits.copy_method, readable_seconds(limits.launch_seconds));
}

/// The largest grid, in 3D if there is one.
const Row& most_telling(std::span<const Row> rows) {
  return *std::max_element(rows.begin(), rows.end(), [](const Row& a, const Row& b) {
    return std::pair(a.setup().grid.dimensions, a.cells()) < std::pair(b.setup().grid.dimensions, b.cells());
  });
}

void add_figures(HtmlPage& page, const std::vector<NamedFigure>& named, StudyFolder& folder) {
  std::vector<Figure> figures;
  for (const auto& [name, figure] : named) {
    folder.write_figure(name + ".svg", figure.svg);
    figures.push_back(figure);
  }
  page.figures(figures);
}

void add_measurements(HtmlPage& page, std::span<const Row> rows, std::span<const Curve> curves, StudyFolder& folder) {
  if (!curves.empty()) {
    page.heading("Speed");
    add_figures(page, speed_charts(curves), folder);
  }
  page.heading("What a warp loads");
  page.paragraph(kWarpText);
  const Case& drawn = most_telling(rows).setup();
  const std::string caption =
      fmt::format("{} in {}, from index_f. A direction that moves along x starts one cell off, which can add a sector.",
                  name_of(drawn.numerics.lattice), name_of(drawn.compute.precision));
  add_figures(page, {{"warp", {draw_warp_loads(drawn), caption}}}, folder);

  page.heading("All figures");
  page.paragraph(kUnits);
  page.paragraph(fmt::format(
      "Each layout runs with its own best launch shape. A figure appears only if the flow was still finite after its "
      "runs, and its checksum after {} steps equals that of every row that differs from it only in execution.",
      kCheckSteps));
  const TextTable table = table_of(rows, true);
  page.table(table.header, table.rows);
}

bool any_is(std::span<const Row> rows, Check check) {
  return std::any_of(rows.begin(), rows.end(), [=](const Row& row) { return row.check == check; });
}

std::vector<std::string> with_warnings(std::vector<std::string> warnings, std::span<const Row> rows) {
  const auto noisy_rows =
      std::count_if(rows.begin(), rows.end(), [](const Row& row) { return row.mlups().is_noisy(); });
  if (4 * noisy_rows > std::ssize(rows)) warnings.emplace_back(kNoiseWarning);
  if (any_is(rows, Check::diverged)) {
    warnings.emplace_back(
        "A flow diverged, so its row has no figure. Raise domain.resolution or lower the Reynolds number.");
  }
  if (any_is(rows, Check::disagrees)) {
    warnings.emplace_back(
        "Rows that must give the same bits do not, so they have no figures. That is a fault in lbm or the device.");
  }
  return warnings;
}

}  // namespace

StudyOutcome report(std::span<const Row> rows, const std::vector<std::string>& notes, const BedOf& bed_of,
                    StudyFolder& folder) {
  const std::vector<Curve> curves = curves_of(rows);
  const Verdict verdict = verdict_of(curves);
  const Row& first = rows.front();
  const Testbed& bed = bed_of(first);
  std::vector<Record> records;
  for (const Row& row : rows) records.push_back(record_of(row, bed_of(row)));
  folder.write_data(header_of(first, bed, verdict), records);

  StudyOutcome outcome{.text = {}, .diverged = any_is(rows, Check::diverged), .wrong = any_is(rows, Check::disagrees)};
  const std::vector<std::string> warnings = with_warnings(notes, rows);

  HtmlPage page("Benchmark", bed.info().name);
  page.callout(Tone::neutral, "Verdict.", verdict.answer);
  for (const std::string& warning : warnings) page.callout(Tone::warning, "Warning.", warning);
  if (!verdict.details.empty()) page.list(verdict.details);
  add_measurements(page, rows, curves, folder);
  page.heading("Machine");
  describe_machine(page, bed, folder.command(), {{"Limits", describe_limits(first.limits)}});
  page.listing("The first row's case", first.setup().resolved);

  outcome.text = table_of(rows, false).str() + '\n' + wrapped(kUnits) +
                 wrapped(fmt::format("On {}, {}.", bed.info().name, describe_limits(first.limits))) +
                 folder.write_report(page) + '\n';
  for (const std::string& warning : warnings) outcome.text += wrapped(warning) + '\n';
  for (const std::string& detail : verdict.details) outcome.text += wrapped(detail) + '\n';
  outcome.text += wrapped("Verdict: " + verdict.answer);
  return outcome;
}

}  // namespace lbm::bench
