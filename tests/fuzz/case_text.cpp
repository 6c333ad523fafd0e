// Fuzzes the text of a case file. Paths in it resolve within cases/.

#include <cstddef>
#include <cstdint>

#include "lbm/case.hpp"
#include "lbm/errors.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  lbm::Case setup;
  try {
    setup = lbm::parse_case(std::string(data, data + size), {}, "cases/fuzz.yaml");
  } catch (const lbm::InputError&) {
    return 0;
  }
  // What a run records of an accepted case must read back as the same case.
  if (lbm::parse_case(setup.resolved, {}, "cases/fuzz.yaml").identity != setup.identity) __builtin_trap();
  return 0;
}
