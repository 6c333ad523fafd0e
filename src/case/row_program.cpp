#include "case/row_program.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>

namespace lbm {
namespace {

bool is_variable(const mu::SToken& token) {
  return token.Cmd == mu::cmVAR || (token.Cmd >= mu::cmVARPOW2 && token.Cmd <= mu::cmVARMUL);
}

/// A choice ends in ENDIF, which here takes the condition and both values.
std::size_t operand_count(const mu::SToken& token) {
  if (token.Cmd == mu::cmFUNC) return std::abs(token.Fun.argc);
  return token.Cmd == mu::cmENDIF ? 3 : token.Cmd <= mu::cmLOR ? 2 : 0;
}

double at(const std::vector<double>& values, std::size_t x) { return values[values.size() == 1 ? 0 : x]; }

double call(const mu::SToken& token, const std::vector<double>& arguments) {
  const mu::generic_callable_type& function = token.Fun.cb;
  if (token.Fun.argc < 0) return function.call_multfun(arguments.data(), -token.Fun.argc);
  if (token.Fun.argc == 2) return function.call_fun<2>(arguments[0], arguments[1]);
  throw std::logic_error("a formula calls a function with an unforeseen number of arguments");
}

}  // namespace

RowProgram::RowProgram(const mu::Parser& parser, const double* x, std::vector<double> columns)
    : x_(x), columns_(std::move(columns)) {
  for (const mu::SToken* token = parser.GetByteCode().GetBase(); token->Cmd != mu::cmEND; ++token) {
    if (token->Cmd != mu::cmIF && token->Cmd != mu::cmELSE) tokens_.push_back(*token);
  }
  stack_.resize(tokens_.size() + 1);
  find_tables();
}

void RowProgram::find_tables() {
  struct Term {
    std::size_t begin;
    bool uses_x;
    bool uses_others;
  };
  std::vector<Term> terms;
  for (std::size_t k = 0; k < tokens_.size(); ++k) {
    const mu::SToken& token = tokens_[k];
    const auto operands = terms.end() - static_cast<std::ptrdiff_t>(operand_count(token));
    const bool is_x = is_variable(token) && token.Val.ptr == x_;
    const Term whole{
        operands == terms.end() ? k : operands->begin,
        is_x || std::any_of(operands, terms.end(), std::mem_fn(&Term::uses_x)),
        (is_variable(token) && !is_x) || std::any_of(operands, terms.end(), std::mem_fn(&Term::uses_others))};
    for (auto term = operands; term != terms.end() && whole.uses_others; ++term) {
      const std::size_t end = term + 1 == terms.end() ? k : term[1].begin;
      // A single token is as quick as a table.
      if (term->uses_x && !term->uses_others && end > term->begin + 1)
        tables_[term->begin] = {end, run(term->begin, end)};
    }
    terms.erase(operands, terms.end());
    terms.push_back(whole);
  }
}

const RowProgram::Values& RowProgram::run(std::size_t begin, std::size_t end) {
  std::size_t depth = 0;
  for (std::size_t k = begin; k < end;) {
    if (const auto table = tables_.find(k); table != tables_.end()) {
      stack_[depth++] = table->second.values;
      k = table->second.end;
      continue;
    }
    const std::size_t operands = operand_count(tokens_[k]);
    apply(tokens_[k++], std::span(stack_).subspan(depth - operands, operands), stack_[depth]);
    std::swap(stack_[depth - operands], stack_[depth]);
    depth = depth + 1 - operands;
  }
  return stack_.front();
}

void RowProgram::apply(const mu::SToken& token, std::span<Values> operands, Values& result) const {
  const auto is_row = [](const Values& values) { return values.size() > 1; };
  const bool is_x = is_variable(token) && token.Val.ptr == x_;
  result.resize(is_x || std::ranges::any_of(operands, is_row) ? columns_.size() : 1);
  const auto of_each = [&](const double* values, const auto& function) {
    std::transform(values, values + result.size(), result.begin(), function);
  };
  const auto of_variable = [&](const auto& function) { of_each(is_x ? columns_.data() : token.Val.ptr, function); };
  const auto of_pair = [&](const auto& function) {
    const Values &a = operands[0], &b = operands[1];
    if (!is_row(a)) return of_each(b.data(), [&, left = a[0]](double right) { return function(left, right); });
    if (!is_row(b)) return of_each(a.data(), [&, right = b[0]](double left) { return function(left, right); });
    std::ranges::transform(a, b, result.begin(), function);
  };
  // clang-format off
  switch (token.Cmd) {
    case mu::cmVAL: return result.assign(1, token.Val.data2);
    case mu::cmVAR: return of_variable(std::identity());
    case mu::cmVARPOW2: return of_variable([](double v) { return v * v; });
    case mu::cmVARPOW3: return of_variable([](double v) { return v * v * v; });
    case mu::cmVARPOW4: return of_variable([](double v) { return v * v * v * v; });
    case mu::cmVARMUL: return of_variable([&](double v) { return v * token.Val.data + token.Val.data2; });
    case mu::cmLE: return of_pair(std::less_equal());
    case mu::cmGE: return of_pair(std::greater_equal());
    case mu::cmNEQ: return of_pair(std::not_equal_to());
    case mu::cmEQ: return of_pair(std::equal_to());
    case mu::cmLT: return of_pair(std::less());
    case mu::cmGT: return of_pair(std::greater());
    case mu::cmADD: return of_pair(std::plus());
    case mu::cmSUB: return of_pair(std::minus());
    case mu::cmMUL: return of_pair(std::multiplies());
    case mu::cmDIV: return of_pair(std::divides());
    case mu::cmPOW: return of_pair([](double a, double b) { return std::pow(a, b); });
    case mu::cmLAND: return of_pair(std::logical_and());
    case mu::cmLOR: return of_pair(std::logical_or());
    case mu::cmENDIF: case mu::cmFUNC: break;
    default: throw std::logic_error("a formula holds an unforeseen operation");
  }
  // clang-format on
  if (operands.size() == 1 && token.Fun.argc == 1)
    return of_each(operands[0].data(), [&](double v) { return token.Fun.cb.call_fun<1>(v); });
  Values arguments(operands.size());
  for (std::size_t x = 0; x < result.size(); ++x) {
    std::ranges::transform(operands, arguments.begin(), [&](const Values& values) { return at(values, x); });
    result[x] = token.Cmd == mu::cmFUNC ? call(token, arguments) : arguments[arguments[0] != 0 ? 1 : 2];
  }
}

}  // namespace lbm
