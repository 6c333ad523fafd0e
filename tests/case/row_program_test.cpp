#include <bit>
#include <cmath>
#include <random>

#include "case/expression.hpp"
#include "case/reading.hpp"

namespace lbm::test {
namespace {

std::string random_formula(std::mt19937& random, int depth) {
  const auto any = [&](std::initializer_list<const char*> texts) { return texts.begin()[random() % texts.size()]; };
  if (depth == 0) return any({"x", "x", "y", "z", "pi", "0.3", "2", "1e-1", "7E1"});
  const std::string a = random_formula(random, depth - 1);
  const std::string b = random_formula(random, static_cast<int>(random() % depth));
  const std::string power = any({"", "", "^2", " ^ 3", "^4", "^0.5", "^2e0", "^2 ^0.5", "^-1", "^y"});
  const std::string sign = any({"+", " - ", "*", "/", "^", " < ", " <= ", ">", ">=", "==", "!=", "&&", "||"});
  const std::string name = any({"", "", "sin", "exp", "abs", "log10"});
  const std::array forms{
      a + sign + b, name + "(" + a + ")" + power, "(-" + name + "(" + a + ")" + power + sign + b + ")",
      any({"max(", "sum(", "mod(", "atan2("}) + a + ", " + b + ")" + power,
      "(" + b + any({" > 0.4", ""}) + " ? " + a + " : " + any({"1", "x", "z < 0.5 ? y : x^2"}) + ")" + power};
  return forms[random() % forms.size()];
}

TEST(RowProgram, ARowHasTheBitsOfItsCellsOneByOne) {
  const Case setup = parse_case(
      "flow: {reynolds: 1, length: 1, velocity: 1}\n"
      "domain: {size: [1, 1, 1], origin: [-0.3, 0.1, 0.2], resolution: 5}\n"
      "run: {until: 1}\n");
  const auto bits = [](double value) { return std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value); };
  std::mt19937 random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    const Expression formula{0, random_formula(random, 1 + trial % 5)};
    Evaluator at_cell(formula);
    RowEvaluator along_row(setup, formula);
    for (CellIndex cell : {CellIndex{0, 0, 0}, {0, 3, 0}, {0, 3, 4}}) {
      for (const double value : along_row(cell)) {
        ASSERT_EQ(bits(value), bits(at_cell(setup.centre_of(cell)))) << formula.formula;
        ++cell[0];
      }
    }
  }
}

}  // namespace
}  // namespace lbm::test
