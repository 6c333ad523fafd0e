#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "probe/experiment.hpp"
#include "probe/sizes.hpp"

namespace lbm::probe {

struct MemoryNeed {
  std::int64_t bytes = 0;
  std::string size_key;  ///< the size to lower if they are too many
};

/// One classic experiment.
struct Probe {
  std::string name;
  std::string question;
  std::string method;
  MemoryNeed (*memory)(const Sizes&);
  std::vector<Comparison> (*run)(const Lab&, const Sizes&);
};

Probe fields_probe();
Probe abstraction_probe();
Probe jacobi_probe();
Probe transpose_probe();

/// The defines of each shape of device/conversion.cu that is tried.
std::vector<std::vector<std::string>> conversion_builds();
/// The fastest conversion of about `words` populations from AoS to SoA.
Variant conversion_variant(const Testbed& bed, std::int64_t words);

}  // namespace lbm::probe
