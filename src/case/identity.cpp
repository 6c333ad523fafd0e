#include "case/identity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <fstream>

#include "case/text.hpp"
#include "lbm/errors.hpp"

namespace lbm::reader {
namespace {

template <class Vector>
std::string canonical_list(const Vector& v) {
  return fmt::format("[{}, {}, {}]", canonical(v[0]), canonical(v[1]), canonical(v[2]));
}

}  // namespace

std::string canonical(double value) { return fmt::format("{}", value + 0.0); }  // the sum turns -0 into 0

std::string canonical(const Vec3& vector) { return canonical_list(vector); }

std::string canonical(const Expression& expression) {
  if (expression.is_constant()) return canonical(expression.constant);
  std::string text = expression.formula;
  std::erase_if(text, [](char letter) { return letter <= ' '; });
  return text;
}

std::string canonical(const VectorExpression& vector) { return canonical_list(vector); }

std::string canonical(const std::array<bool, 3>& axes) {
  std::vector<std::string> names;
  for (int a = 0; a < 3; ++a) {
    if (axes[a]) names.emplace_back(1, kAxisNames[a]);
  }
  return fmt::format("[{}]", joined(names));
}

std::string fingerprint(const std::filesystem::path& file) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  constexpr std::streamsize kWordBytes = sizeof(std::uint64_t);
  std::ifstream stream(file, std::ios::binary);
  std::vector<std::uint64_t> block(1 << 13);
  std::uint64_t hash = 0;
  std::streamsize bytes = 0;
  while (stream) {
    std::fill(block.begin(), block.end(), 0);
    stream.read(reinterpret_cast<char*>(block.data()), std::ssize(block) * kWordBytes);
    bytes += stream.gcount();
    for (const std::uint64_t word : block) hash = (std::rotl(hash, 29) ^ word) * kGoldenRatio;
  }
  if (!stream.eof()) throw InputError(fmt::format("{} cannot be read", file.string()));
  return fmt::format("{} bytes, hash {:016x}", bytes, hash);
}

}  // namespace lbm::reader
