#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "lbm/case.hpp"

namespace lbm {

constexpr std::size_t kMaxExpressionLength = 4096;

/// Evaluates one expression. It holds state, so each thread needs its own.
class Evaluator {
 public:
  /// Throws InputError if the formula is malformed; those of a Case never are.
  explicit Evaluator(const Expression& expression);
  Evaluator(Evaluator&& other) noexcept;
  Evaluator& operator=(Evaluator&& other) noexcept;
  ~Evaluator();

  double operator()(const Vec3& position, double t = 0) { return formula_ ? evaluate(position, t) : constant_; }

 private:
  struct Formula;
  double evaluate(const Vec3& position, double t);

  double constant_;
  std::unique_ptr<Formula> formula_;
};

/// Evaluates a formula at the centres of a row of cells, with the bits that Evaluator gives but several times as fast.
/// Each thread needs its own.
class RowEvaluator {
 public:
  /// `expression` is no constant. It keeps a reference to the case.
  RowEvaluator(const Case& setup, const Expression& expression);
  RowEvaluator(RowEvaluator&& other) noexcept;
  RowEvaluator& operator=(RowEvaluator&& other) noexcept;
  ~RowEvaluator();

  /// The values along the row that holds `cell`. They last until the next call.
  std::span<const double> operator()(const CellIndex& cell);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct UsedVariables {
  std::array<bool, 3> axis{};  ///< x, y, z
  bool time = false;

  bool any_axis() const { return axis[0] || axis[1] || axis[2]; }
};

/// Which of x, y, z and t the expression mentions.
UsedVariables variables_of(const Expression& expression);

/// Checks a formula, and reduces one without variables to its value. Throws InputError, without a place.
Expression parse_expression(const std::string& formula);

}  // namespace lbm
