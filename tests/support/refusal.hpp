#pragma once

#include <string>

#include "lbm/errors.hpp"

namespace lbm::test {

/// The message of the InputError that an action throws; empty if it throws none.
template <class Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return {};
}

}  // namespace lbm::test
