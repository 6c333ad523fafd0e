#include "case/expression.hpp"

#include <fmt/core.h>
#include <muParser.h>

#include <cmath>
#include <numbers>
#include <string_view>
#include <utility>
#include <vector>

#include "case/row_program.hpp"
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

std::vector<double> columns_of(const Case& setup) {
  std::vector<double> columns(setup.grid.cells[0]);
  for (std::int64_t x = 0; x < setup.grid.cells[0]; ++x) columns[x] = setup.centre_of({x, 0, 0})[0];
  return columns;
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

struct RowEvaluator::State {
  State(const Case& the_case, const Expression& expression)
      : setup(the_case),
        bound(expression.formula),
        program(bound.parser, bound.position.data(), columns_of(setup)),
        uses(variables_of(expression).axis) {
    const bool planes_repeat = setup.grid.dimensions == 3 && uses[0] && uses[1] && !uses[2];
    kept.resize(planes_repeat ? setup.grid.cells[1] : 1);
  }

  void evaluate_row(const CellIndex& first, std::vector<double>& values) {
    bound.position = setup.centre_of(first);
    const std::span<const double> results = program.run();
    values.assign(results.begin(), results.end());
    values.resize(setup.grid.cells[0], results.front());
  }

  struct Row {
    CellIndex first{};  ///< 0 along the axes that the formula does not use
    std::vector<double> values;
  };

  const Case& setup;
  BoundParser bound;
  RowProgram program;
  std::array<bool, 3> uses;
  std::vector<Row> kept;  ///< the latest, or one for each y
};

RowEvaluator::RowEvaluator(const Case& setup, const Expression& expression)
    : state_(std::make_unique<State>(setup, expression)) {}
RowEvaluator::RowEvaluator(RowEvaluator&& other) noexcept = default;
RowEvaluator& RowEvaluator::operator=(RowEvaluator&& other) noexcept = default;
RowEvaluator::~RowEvaluator() = default;

std::span<const double> RowEvaluator::operator()(const CellIndex& cell) {
  State& state = *state_;
  const CellIndex first{0, state.uses[1] ? cell[1] : 0, state.uses[2] ? cell[2] : 0};
  State::Row& row = state.kept[first[1] % state.kept.size()];
  if (row.values.empty() || row.first != first) state.evaluate_row(first, row.values);
  row.first = first;
  return row.values;
}

UsedVariables variables_of(const Expression& expression) {
  return expression.is_constant() ? UsedVariables{} : variables_in(BoundParser(expression.formula).parser);
}

Expression parse_expression(const std::string& formula) {
  if (formula.size() > kMaxExpressionLength) {
    throw InputError(fmt::format("it has {} characters, and the limit is {}", formula.size(), kMaxExpressionLength));
  }
  if (formula.find_first_of(std::string_view("\"\0", 2)) != std::string::npos) throw InputError("it holds text");
  // Some versions of muparser have it.
  if (formula.find("rnd") != std::string::npos) throw InputError("it holds rnd, but a run must be repeatable");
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
