#pragma once

#include <string>
#include <vector>

#include "backend/open_backend.hpp"
#include "lbm/bench.hpp"
#include "lbm/case.hpp"

namespace lbm::bench {

struct Setting {
  std::string key;
  std::string value;
};

/// One case to time.
struct Variant {
  Case setup;
  Placement placement{};
  std::vector<Setting> swept{};  ///< its value in each --sweep
  bool length_is_given = false;  ///< run.until is on the command line, so a timed run is that long
};

/// Variants whose timed runs take turns.
using Contest = std::vector<Variant>;

struct Plan {
  std::vector<Contest> contests;
  std::vector<std::string> notes;
};

/// Reads and places every case, and allocates nothing. Throws InputError, or SystemError for a case that does not fit.
Plan make_plan(const BenchOptions& options);

/// The settings that "KEY=A,B,..." stands for. Throws InputError.
std::vector<Setting> parse_sweep(const std::string& sweep);

}  // namespace lbm::bench
