#pragma once

#include <span>
#include <string>
#include <vector>

#include "bench/records.hpp"
#include "bench/row.hpp"

namespace lbm::bench {

/// Each row's device, for the record.
using BedOf = std::function<const Testbed&(const Row&)>;

/// Writes all files, and returns the text for the terminal.
StudyOutcome report(std::span<const Row> rows, const std::vector<std::string>& notes, const BedOf& bed_of,
                    StudyFolder& folder);

}  // namespace lbm::bench
