#pragma once

#include <string>
#include <vector>

#include "bench/records.hpp"
#include "probe/probes.hpp"

namespace lbm::probe {

struct Findings {
  Probe probe;
  std::vector<Comparison> comparisons;
};

/// Writes all files, and returns the text for the terminal.
StudyOutcome report(const std::vector<Findings>& all, const Testbed& bed, bench::StudyFolder& folder);

}  // namespace lbm::probe
