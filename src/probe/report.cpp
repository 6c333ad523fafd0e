#include "probe/report.hpp"

#include <fmt/core.h>

#include "output/chart.hpp"
#include "output/html.hpp"

namespace lbm::probe {
namespace {

constexpr const char* kUnits =
    "Times are the mean and standard deviation of interleaved rounds after a warm-up. GB/s counts the bytes that the "
    "job needs read and written, not what the hardware moves besides. The copy is the fastest plain one found, of as "
    "many bytes or else of far more than the cache holds.";

bench::Record record_of(const Probe& probe, const Comparison& comparison, const Result& result, const Testbed& bed) {
  const bench::Spread seconds = result.seconds();
  bench::Record record{{"probe", probe.name},
                       {"variant", result.variant},
                       {"size", comparison.size},
                       {"seconds", seconds.mean},
                       {"deviation", seconds.deviation},
                       {"seconds_median", seconds.median},
                       {"repeats", std::int64_t{std::ssize(result.samples)}},
                       {"bytes", result.bytes},
                       {"gb_per_s", result.gb_per_s()},
                       {"copy_gb_per_s", comparison[kPlainCopy].gb_per_s()},
                       {"share_of_copy", comparison.share_of_copy(result)},
                       {"verified", result.verified},
                       {"detail", result.detail}};
  for (const auto& entry : bench::machine_record(bed)) record.push_back(entry);
  return record;
}

bench::TextTable table_of(const Findings& findings) {
  bench::TextTable table{{"size", "variant", "time", "deviation", "GB/s", "of copy", "result", "chosen by trial"}};
  for (const Comparison& comparison : findings.comparisons) {
    for (const Result& result : comparison.results) {
      table.rows.push_back({bench::readable_extent(comparison.size), result.variant,
                            bench::readable_seconds(result.seconds().mean),
                            bench::readable_seconds(result.seconds().deviation), bench::figure_text(result.gb_per_s()),
                            bench::percent_text(comparison.share_of_copy(result)),
                            result.verified ? "verified" : "WRONG", result.detail});
    }
  }
  return table;
}

BarChart chart_of(const Probe& probe, const Comparison& comparison) {
  BarChart chart{.title = probe.name + ", " + bench::readable_extent(comparison.size), .value_label = "GB/s"};
  for (const Result& result : comparison.results) {
    if (!result.verified) continue;
    const double gigabytes = static_cast<double>(result.bytes) / 1e9;
    chart.bars.push_back({result.variant, result.gb_per_s(), gigabytes / result.seconds().max,
                          gigabytes / result.seconds().min, result.variant == kPlainCopy ? 1 : 0});
  }
  return chart;
}

std::string finding_of(const Comparison& comparison) {
  return comparison.verified() ? comparison.finding : "A result came out wrong, so it has no figure.";
}

void add_section(HtmlPage& page, const Findings& findings, bench::StudyFolder& folder) {
  const Probe& probe = findings.probe;
  page.heading(probe.name + ": " + probe.question);
  page.paragraph(probe.method);
  std::vector<Figure> charts;
  for (const Comparison& comparison : findings.comparisons) {
    page.callout(comparison.verified() ? Tone::neutral : Tone::bad, bench::readable_extent(comparison.size) + ".",
                 finding_of(comparison));
    charts.push_back({to_svg(chart_of(probe, comparison)), "The mean; whiskers span all rounds."});
    folder.write_figure(fmt::format("{}-{}.svg", probe.name, bench::joined_by_x(comparison.size)), charts.back().svg);
  }
  page.figures(charts);
  const bench::TextTable table = table_of(findings);
  page.table(table.header, table.rows);
  for (const Comparison& comparison : findings.comparisons) {
    if (comparison.picture.empty() || !comparison.verified()) continue;
    page.picture(comparison.picture, "Every variant gave these values, bit for bit.");
    folder.write_figure(probe.name + ".png", comparison.picture);
  }
}

}  // namespace

StudyOutcome report(const std::vector<Findings>& all, const Testbed& bed, bench::StudyFolder& folder) {
  StudyOutcome outcome;
  std::vector<bench::Record> records;
  std::size_t noisy_results = 0;
  for (const Findings& findings : all) {
    outcome.text += fmt::format("{}: {}\n{}", findings.probe.name, findings.probe.question, table_of(findings).str());
    for (const Comparison& comparison : findings.comparisons) {
      outcome.text += bench::wrapped(bench::readable_extent(comparison.size) + ": " + finding_of(comparison));
      outcome.wrong = outcome.wrong || !comparison.verified();
      for (const Result& result : comparison.results) {
        records.push_back(record_of(findings.probe, comparison, result, bed));
        if (result.seconds().is_noisy()) ++noisy_results;
      }
    }
    outcome.text += '\n';
  }
  folder.write_data(bench::machine_record(bed), records);

  HtmlPage page("Memory probes", bed.info().name);
  if (4 * noisy_results > records.size()) {
    page.callout(Tone::warning, "Warning.", bench::kNoiseWarning);
    outcome.text += bench::wrapped(bench::kNoiseWarning) + '\n';
  }
  page.paragraph(kUnits);
  for (const Findings& findings : all) add_section(page, findings, folder);
  page.heading("Machine");
  bench::describe_machine(page, bed, folder.command(), {});
  outcome.text += bench::wrapped(kUnits) + folder.write_report(page);
  return outcome;
}

}  // namespace lbm::probe
