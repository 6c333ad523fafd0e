// Fuzzes formulas: one that is accepted must give the same values row by row as cell by cell.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "case/expression.hpp"
#include "lbm/errors.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const lbm::Case kSetup = lbm::parse_case(
      "{flow: {reynolds: 1, length: 1, velocity: 1}, domain: {size: [1, 1, 1], resolution: 3}, run: {until: 1}}");
  lbm::Expression formula;
  try {
    formula = lbm::parse_expression({data, data + size});
  } catch (const lbm::InputError&) {
    return 0;
  }
  if (formula.is_constant()) return 0;
  lbm::Evaluator at_cell(formula);
  lbm::RowEvaluator along_row(kSetup, formula);
  lbm::CellIndex cell{0, 1, 2};
  for (const double value : along_row(cell)) {
    const double expected = at_cell(kSetup.centre_of(cell));
    if (value != expected && !(std::isnan(value) && std::isnan(expected))) std::abort();
    ++cell[0];
  }
  return 0;
}
