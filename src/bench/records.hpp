#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "bench/text.hpp"
#include "lbm/bench.hpp"
#include "lbm/results.hpp"
#include "output/folder.hpp"

namespace lbm {
class HtmlPage;
}

// The files that bench and probe both produce.
namespace lbm::bench {

class Testbed;

constexpr std::int32_t kStudyFormatVersion = 1;

/// NaN stands for a figure that does not apply or is withheld.
using Value = std::variant<bool, std::int64_t, double, std::string, Extent>;
using Record = std::vector<std::pair<std::string, Value>>;

/// Device, driver, compiler and version.
Record machine_record(const Testbed& bed);
/// The same, with the command, for people.
void describe_machine(HtmlPage& page, const Testbed& bed, const std::string& command, const LabelledValues& more);

/// The output folder of the study called `stem`.
class StudyFolder {
 public:
  /// Throws InputError if the folder cannot be used. Old results stay until the first write.
  StudyFolder(const std::string& stem, const StudyOptions& options);

  const std::string& command() const { return command_; }

  /// STEM.json, STEM.csv and STEM.h5. All results have the same keys, in the same order.
  void write_data(const Record& header, const std::vector<Record>& results);
  /// figures/STEM-NAME, where NAME ends with .svg or .png.
  void write_figure(const std::string& name, const std::string& bytes);
  /// Returns a line that says where to look.
  std::string write_report(const HtmlPage& page);

 private:
  std::string stem_;
  std::string command_;
  OutputFolder folder_;
};

}  // namespace lbm::bench
