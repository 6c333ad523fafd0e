#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "lbm/case.hpp"
#include "lbm/errors.hpp"

namespace lbm::test {

using Overrides = std::vector<std::string>;

constexpr const char* kCavity =
    "flow: {reynolds: 1000, length: 1, velocity: 1}\n"
    "domain: {size: [1, 1], resolution: 128}\n"
    "boundaries:\n"
    "  ymax: {velocity: [1, 0]}\n"
    "run: {until: 300}\n";

/// Driven by a force, with no reference velocity.
constexpr const char* kSlit =
    "flow: {viscosity: 0.1, length: 1, acceleration: [0.8, 0]}\n"
    "domain: {size: [2, 1], resolution: 16, periodic: [x]}\n"
    "run: {until: 100 steps}\n";

inline Case cavity(const Overrides& overrides = {}) { return parse_case(kCavity, overrides); }

/// Expects an InputError whose message holds each of the phrases.
template <class Read>
void expect_input_error(Read&& read, const std::vector<std::string>& phrases) {
  try {
    read();
    ADD_FAILURE() << "accepted; expected a message with " << testing::PrintToString(phrases);
  } catch (const InputError& error) {
    for (const std::string& phrase : phrases) EXPECT_THAT(error.what(), testing::HasSubstr(phrase));
  }
}

inline void expect_refused(const std::string& yaml, const Overrides& overrides,
                           const std::vector<std::string>& phrases) {
  expect_input_error([&] { parse_case(yaml, overrides); }, phrases);
}

inline auto mentions(const std::string& phrase) { return testing::Contains(testing::HasSubstr(phrase)); }

}  // namespace lbm::test
