#include "probe/sizes.hpp"

#include <fmt/core.h>

#include <charconv>
#include <string_view>

#include "case/text.hpp"
#include "lbm/errors.hpp"
#include "lbm/probe.hpp"
#include "probe/device/transpose.hpp"

namespace lbm {
namespace probe {
namespace {

struct Key {
  std::string_view name;
  std::int64_t Sizes::*value;
  std::int64_t min, max, multiple;
  std::string_view meaning;
};

constexpr Key kKeys[] = {
    {"fields.size", &Sizes::fields_size, 1, 65536, 1, "side of the large grid"},
    {"fields.small", &Sizes::fields_small, 1, 65536, 1, "side of the small grid"},
    {"abstraction.nx", &Sizes::abstraction_nx, 1, 8192, 1, "cells along x"},
    {"abstraction.ny", &Sizes::abstraction_ny, 1, 8192, 1, "cells along y"},
    {"abstraction.nz", &Sizes::abstraction_nz, 1, 8192, 1, "cells along z"},
    {"jacobi.size", &Sizes::jacobi_size, 3, 256, 1, "side of the plate, edges included"},
    {"jacobi.sweeps", &Sizes::jacobi_sweeps, 1, 100000, 1, "sweeps"},
    {"transpose.size", &Sizes::transpose_size, kTile, 65536, kTile, "side of the large matrix"},
    {"transpose.small", &Sizes::transpose_small, kTile, 65536, kTile, "side of the small matrix"},
    {"compute.threads", &Sizes::threads, 0, 1024, 1, "CPU threads; 0 means all the cores allowed"},
};

void set_size(std::string_view setting, Sizes& sizes) {
  const std::size_t equals = setting.find('=');
  for (const Key& key : kKeys) {
    if (equals == std::string_view::npos || key.name != reader::trimmed(setting.substr(0, equals))) continue;
    const std::string_view text = reader::trimmed(setting.substr(equals + 1));
    std::int64_t value = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc{} || stop != end || value < key.min || value > key.max || value % key.multiple != 0) {
      throw InputError(fmt::format("--set {}: give {} from {} to {}", setting,
                                   key.multiple > 1 ? fmt::format("a multiple of {}", key.multiple) : "a whole number",
                                   key.min, key.max));
    }
    sizes.*key.value = value;
    return;
  }
  throw InputError(fmt::format("--set {}: give KEY=VALUE for one of these:\n{}", setting, probe_sizes_help()));
}

}  // namespace

Sizes parse_sizes(const std::vector<std::string>& settings) {
  Sizes sizes;
  for (const std::string& setting : settings) set_size(setting, sizes);
  return sizes;
}

}  // namespace probe

std::string probe_sizes_help() {
  std::string help;
  for (const probe::Key& key : probe::kKeys) {
    const std::string setting = fmt::format("{}={}", key.name, probe::Sizes{}.*key.value);
    help += fmt::format("{}  {:<22}{}", help.empty() ? "" : "\n", setting, key.meaning);
  }
  return help;
}

}  // namespace lbm
