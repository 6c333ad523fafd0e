// Fuzzes --set: each line of the input is one KEY=VALUE.

#include <cstddef>
#include <cstdint>

#include "case/text.hpp"
#include "lbm/case.hpp"
#include "lbm/errors.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  const std::vector<std::string_view> lines = lbm::reader::split(lbm::reader::trimmed(text), '\n');
  try {
    lbm::parse_case(
        "{flow: {reynolds: 100, length: 1, velocity: 1}, domain: {size: [1, 1], resolution: 8}, run: {until: 1}}",
        {lines.begin(), lines.end()}, "cases/fuzz.yaml");
  } catch (const lbm::InputError&) {
    return 0;
  }
  return 0;
}
