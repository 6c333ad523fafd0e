// Fuzzes the tables that lines are compared with.

#include "case/reference_csv.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "lbm/errors.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const lbm::Reference table = lbm::reader::parse_reference(std::string(data, data + size), "fuzz.csv");
    if (table.values.empty() || !std::is_sorted(table.coordinates.begin(), table.coordinates.end())) __builtin_trap();
  } catch (const lbm::InputError&) {
    return 0;
  }
  return 0;
}
