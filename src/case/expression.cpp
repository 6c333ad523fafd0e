#include "case/expression.hpp"

#include <fmt/core.h>
#include <muParser.h>

#include <cmath>
#include <numbers>
#include <string_view>

#include "lbm/errors.hpp"

namespace lbm {

/// A parser that reads x, y, z and t from its own members, and so must stay where it is.
struct BoundParser {
  explicit BoundParser(const std::string& formula) {
    try {
      parser.ClearConst();  // muparser's _pi has only 12 decimals
      parser.DefineConst("pi", std::numbers::pi);
      parser.DefineFun("floor", [](double value) { return std::floor(value); });
      parser.DefineFun("ceil", [](double value) { return std::ceil(value); });
      parser.DefineFun("mod", [](double value, double period) { return value - period * std::floor(value / period); });
      parser.DefineVar("x", &position[0]);
      parser.DefineVar("y", &position[1]);
      parser.DefineVar("z", &position[2]);
      parser.DefineVar("t", &time);
      parser.SetExpr(formula);
      parser.Eval();
    } catch (const mu::ParserError& error) {
      throw InputError(explain(error));
    }
    if (parser.GetNumResults() != 1) throw InputError("a comma splits it in two; write decimals with a point");
  }
  BoundParser(const BoundParser&) = delete;
  BoundParser& operator=(const BoundParser&) = delete;

  static std::string explain(const mu::ParserError& error) {
    if (error.GetCode() != mu::ecUNASSIGNABLE_TOKEN) return error.GetMsg();
    return fmt::format("it cannot be read from character {} on; the names are x, y, z, t, pi and functions such as sin",
                       error.GetPos() + 1);
  }

  mu::Parser parser;
  Vec3 position{};
  double time = 0;
};

namespace {

/// muparser would take a lone "=" as an assignment to a variable.
bool assigns(std::string_view formula) {
  for (std::size_t i = 0; i < formula.size(); ++i) {
    if (i + 1 < formula.size() && formula[i + 1] == '=' && std::string_view("<>=!").find(formula[i]) < 4) {
      ++i;
    } else if (formula[i] == '=') {
      return true;
    }
  }
  return false;
}

UsedVariables variables_in(const mu::Parser& parser) {
  const mu::varmap_type& used = parser.GetUsedVar();
  return {{used.contains("x"), used.contains("y"), used.contains("z")}, used.contains("t")};
}

}  // namespace

struct Evaluator::Formula {
  explicit Formula(const std::string& text) : bound(text) {}
  BoundParser bound;
};

Evaluator::Evaluator(const Expression& expression)
    : constant_(expression.constant),
      formula_(expression.is_constant() ? nullptr : std::make_unique<Formula>(expression.formula)) {}
Evaluator::Evaluator(Evaluator&& other) noexcept = default;
Evaluator& Evaluator::operator=(Evaluator&& other) noexcept = default;
Evaluator::~Evaluator() = default;

double Evaluator::evaluate(const Vec3& position, double t) {
  formula_->bound.position = position;
  formula_->bound.time = t;
  return formula_->bound.parser.Eval();
}

UsedVariables variables_of(const Expression& expression) {
  return expression.is_constant() ? UsedVariables{} : variables_in(BoundParser(expression.formula).parser);
}

Expression parse_expression(const std::string& formula) {
  if (formula.size() > kMaxExpressionLength) {
    throw InputError(fmt::format("it has {} characters, and the limit is {}", formula.size(), kMaxExpressionLength));
  }
  if (formula.find_first_of(std::string_view("\"\0", 2)) != std::string::npos) throw InputError("it holds text");
  if (formula.find("**") != std::string::npos) throw InputError("write powers with ^");
  if (assigns(formula)) throw InputError("it holds \"=\"; give the right-hand side alone, or compare with ==");
  const BoundParser bound(formula);
  const double value = bound.parser.Eval();
  const UsedVariables used = variables_in(bound.parser);
  if (used.any_axis() || used.time) return {0, formula};
  if (!std::isfinite(value)) throw InputError("its value is not a finite number");
  return {value, {}};
}

}  // namespace lbm
