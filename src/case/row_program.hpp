#pragma once

#include <muParser.h>

#include <map>
#include <span>
#include <vector>

namespace lbm {

/// Runs a parser's compiled formula on a whole row of x at once. What depends on x alone is worked out only once, and
/// what does not depend on it once per row.
class RowProgram {
 public:
  /// `x` is the parser's variable for it. The parser's other variables are read by each run.
  RowProgram(const mu::Parser& parser, const double* x, std::vector<double> columns);

  /// One value per column, or one for all. They last until the next run.
  std::span<const double> run() { return run(0, tokens_.size()); }

 private:
  using Values = std::vector<double>;
  /// The result of the tokens from its key up to `end`.
  struct Table {
    std::size_t end;
    Values values;
  };

  void find_tables();
  const Values& run(std::size_t begin, std::size_t end);
  void apply(const mu::SToken& token, std::span<Values> operands, Values& result) const;

  std::vector<mu::SToken> tokens_;  ///< in reverse Polish order
  const double* x_;
  Values columns_;
  std::map<std::size_t, Table> tables_;
  std::vector<Values> stack_;
};

}  // namespace lbm
