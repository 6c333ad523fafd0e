#pragma once

#include <string>
#include <vector>

#include "lbm/bench.hpp"

namespace lbm {

struct ProbeOptions : StudyOptions {
  std::vector<std::string> probes;  ///< fields, abstraction, jacobi, transpose; empty: all
  std::string device = "auto";      ///< auto, cpu, gpu or gpu:N
  std::vector<std::string> sizes;   ///< "KEY=VALUE", as listed by probe_sizes_help()
};

/// The keys of ProbeOptions::sizes with their defaults and meanings, one per line.
std::string probe_sizes_help();

/// Runs the memory experiments, and writes probe.json, probe.csv, probe.h5 and report.html.
/// Throws InputError or SystemError.
StudyOutcome run_probe(const ProbeOptions& options);

}  // namespace lbm
