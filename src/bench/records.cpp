#include "bench/records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "backend/byte_count.hpp"
#include "bench/testbed.hpp"
#include "output/csv.hpp"
#include "output/escape.hpp"
#include "output/hdf5.hpp"
#include "output/html.hpp"
#include "output/json.hpp"

namespace lbm::bench {
namespace {

constexpr const char* kReport = "report.html";
constexpr std::string_view kFigures = "figures/";

template <class... Visitor>
struct Overloaded : Visitor... {
  using Visitor::operator()...;
};
template <class... Visitor>
Overloaded(Visitor...) -> Overloaded<Visitor...>;

Json to_json(const Record& record) {
  Json object = Json::object();
  for (const auto& entry : record) {
    const std::string& key = entry.first;
    std::visit(Overloaded{[&](const auto& value) { object.set(key, Json(value)); },
                          [&](const Extent& extent) { object.set(key, Json::array_of(extent)); },
                          [&](double number) {
                            if (!std::isnan(number)) object.set(key, Json(number));
                          }},
               entry.second);
  }
  return object;
}

std::string to_csv(const std::vector<Record>& results) {
  std::vector<std::string> keys;
  for (const auto& entry : results.front()) keys.push_back(entry.first);
  keys.emplace_back("format_version");
  CsvWriter csv(keys);
  for (const Record& result : results) {
    for (const auto& entry : result) {
      std::visit(Overloaded{[&](auto number) { csv.number(static_cast<double>(number)); },
                            [&](bool flag) { csv.text(flag ? "true" : "false"); },
                            [&](const std::string& text) { csv.text(text); },
                            [&](const Extent& extent) { csv.text(joined_by_x(extent)); }},
                 entry.second);
    }
    csv.number(kStudyFormatVersion).end_row();
  }
  return csv.str();
}

template <class Stored, class Held = Stored>
std::vector<Stored> column_of(const std::vector<Record>& results, std::size_t column) {
  std::vector<Stored> values;
  values.reserve(results.size());
  for (const Record& result : results) values.push_back(std::get<Held>(result[column].second));
  return values;
}

/// One dataset per key. An extent has three entries in 2D too.
void write_columns(const hdf5::Group& group, const std::vector<Record>& results) {
  for (std::size_t i = 0; i < results.front().size(); ++i) {
    const std::string name = escape_name(results.front()[i].first);
    std::visit(Overloaded{[&](auto number) { group.write(name, column_of<decltype(number)>(results, i)); },
                          [&](bool) { group.write(name, column_of<std::uint8_t, bool>(results, i)); },
                          [&](const std::string&) { group.write_texts(name, column_of<std::string>(results, i)); },
                          [&](const Extent&) {
                            Extent all;
                            for (Extent extent : column_of<Extent>(results, i)) {
                              extent.resize(3, 1);
                              all.insert(all.end(), extent.begin(), extent.end());
                            }
                            group.write(name, all, {std::ssize(results), 3});
                          }},
               results.front()[i].second);
  }
}

/// Numbers are attributes of the root, and texts go under /provenance, as in a run's files.
void write_header(const hdf5::File& file, const Record& header) {
  file.set_attribute("format_version", kStudyFormatVersion);
  const hdf5::Group provenance = file.create_group("provenance");
  for (const auto& [key, value] : header) {
    if (const auto* text = std::get_if<std::string>(&value)) provenance.write_text(key, *text);
    if (const auto* number = std::get_if<double>(&value)) file.set_attribute(key, *number);
    if (const auto* whole = std::get_if<std::int64_t>(&value)) file.set_attribute(key, *whole);
  }
}

FilePlan study_files(const std::string& stem) {
  return [stem](const std::string& name) {
    return name == kReport || name == stem + ".json" || name == stem + ".csv" || name == stem + ".h5" ||
           name.starts_with(fmt::format("{}{}-", kFigures, stem));
  };
}

}  // namespace

Record machine_record(const Testbed& bed) {
  return {{"device", bed.info().name},
          {"driver", bed.driver()},
          {"compiler", bed.compiler()},
          {"version", std::string(LBM_VERSION)}};
}

void describe_machine(HtmlPage& page, const Testbed& bed, const std::string& command, const LabelledValues& more) {
  LabelledValues values{{"Device", bed.info().name + ", " + bed.info().details},
                        {"Last-level cache", readable_bytes(bed.info().cache_bytes)}};
  if (!bed.on_gpu()) values.emplace_back("Threads", std::to_string(bed.threads()));
  values.insert(values.end(), more.begin(), more.end());
  values.insert(values.end(), {{"Driver", bed.driver()}, {"Compiler", bed.compiler()}, {"Version", LBM_VERSION}});
  if (!command.empty()) values.emplace_back("Command", command);
  page.properties(values);
}

StudyFolder::StudyFolder(const std::string& stem, const StudyOptions& options)
    : stem_(stem),
      command_(options.command),
      folder_(options.out.empty() ? std::filesystem::path("out") / stem : options.out,
              options.overwrite ? FolderMode::overwrite : FolderMode::fresh, study_files(stem)) {}

void StudyFolder::write_data(const Record& header, const std::vector<Record>& results) {
  Record full_header = header;
  full_header.emplace_back("command", command_);

  hdf5::File file(folder_.create(stem_ + ".h5"));
  write_header(file, full_header);
  write_columns(file.create_group("results"), results);
  file.commit();

  folder_.write(stem_ + ".csv", to_csv(results));

  Json list = Json::array();
  for (const Record& result : results) list.push(to_json(result));
  full_header.emplace(full_header.begin(), "format_version", std::int64_t{kStudyFormatVersion});
  folder_.write(stem_ + ".json", to_json(full_header).set("results", list).str());
}

void StudyFolder::write_figure(const std::string& name, const std::string& bytes) {
  folder_.write(fmt::format("{}{}-{}", kFigures, stem_, name), bytes);
}

std::string StudyFolder::write_report(const HtmlPage& page) {
  folder_.write(kReport, page.str());
  return fmt::format("Report: {}\n", (folder_.path() / kReport).string());
}

}  // namespace lbm::bench
