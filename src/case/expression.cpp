#include "case/expression.hpp"

#include <fmt/core.h>
#include <muParser.h>

#include <cmath>
#include <numbers>
#include <string_view>
#include <utility>
#include <vector>

#include "case/formula_parts.hpp"
#include "lbm/errors.hpp"

namespace lbm {

/// A parser that reads x, y, z and t from its own members, and so must stay where it is.
struct BoundParser {
  /// `part_count` is that of FormulaParts.
  explicit BoundParser(const std::string& formula, std::size_t part_count = 0) : parts(part_count) {
    try {
      if (part_count > 0) parser.DefineFun("_", [](double value) { return value; });
      for (std::size_t k = 0; k < part_count; ++k) parser.DefineVar(fmt::format("_{}", k), &parts[k]);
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
  std::vector<double> parts;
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

struct RowEvaluator::State {
  State(const Case& the_case, const Expression& formula, const FormulaParts& parts)
      : setup(the_case), rest(parts.rest, parts.texts.size()), uses(variables_of(formula).axis) {
    const bool planes_repeat = setup.grid.dimensions == 3 && uses[0] && uses[1] && !uses[2];
    kept.resize(planes_repeat ? setup.grid.cells[1] : 1);
    for (std::int64_t x = 0; x < setup.grid.cells[0]; ++x) columns.push_back(setup.centre_of({x, 0, 0})[0]);
    for (std::size_t k = 0; k < parts.texts.size(); ++k) add_part({0, parts.texts[k]}, &rest.parts[k]);
  }

  void add_part(const Expression& part, double* variable) {
    Evaluator evaluate(part);
    if (!variables_of(part).axis[0]) {
      per_row.emplace_back(variable, std::move(evaluate));
      return;
    }
    std::vector<double>& table = per_column.emplace_back(variable, columns).second;
    for (double& entry : table) entry = evaluate({entry, 0, 0});
  }

  void evaluate_row(const CellIndex& first, std::vector<double>& values) {
    rest.position = setup.centre_of(first);
    for (auto& [variable, evaluate] : per_row) *variable = evaluate(rest.position);
    if (!uses[0]) return values.assign(columns.size(), rest.parser.Eval());
    values.resize(columns.size());
    for (std::size_t x = 0; x < columns.size(); ++x) {
      rest.position[0] = columns[x];
      for (const auto& [variable, table] : per_column) *variable = table[x];
      values[x] = rest.parser.Eval();
    }
  }

  struct Row {
    CellIndex first{};  ///< 0 along the axes that the formula does not use
    std::vector<double> values;
  };

  const Case& setup;
  BoundParser rest;
  std::array<bool, 3> uses;
  std::vector<double> columns;  ///< x of each
  std::vector<Row> kept;        ///< the latest, or one for each y
  // Each part's variable in `rest`, and the source of its value.
  std::vector<std::pair<double*, Evaluator>> per_row;
  std::vector<std::pair<double*, std::vector<double>>> per_column;
};

RowEvaluator::RowEvaluator(const Case& setup, const Expression& expression)
    : state_(std::make_unique<State>(setup, expression, split_by_axes(expression.formula))) {}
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
