#pragma once

#include <string>

#include "lbm/results.hpp"

namespace lbm {

/// `flow_png` may be empty.
std::string report_html(const RunRecord& record, const std::string& flow_png);

}  // namespace lbm
