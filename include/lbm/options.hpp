#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "lbm/physics/lattice.hpp"
#include "lbm/physics/model.hpp"

namespace lbm {

enum class Precision { fp16, fp32, fp64 };
enum class DeviceKind { automatic, cpu, gpu };

constexpr const char* name_of(LatticeKind lattice) {
  constexpr const char* kNames[] = {"D2Q9", "D3Q19", "D3Q27"};
  return kNames[static_cast<int>(lattice)];
}
constexpr const char* name_of(Collision collision) {
  constexpr const char* kNames[] = {"bgk", "trt", "regularized", "cumulant"};
  return kNames[static_cast<int>(collision)];
}
constexpr const char* name_of(Precision precision) {
  constexpr const char* kNames[] = {"fp16", "fp32", "fp64"};
  return kNames[static_cast<int>(precision)];
}

/// Bytes per stored population.
constexpr int storage_bytes(Precision precision) { return 2 << static_cast<int>(precision); }

/// How a run is executed. On one kind of device, only `precision` changes the fields.
struct Compute {
  std::string layout = "soa";  ///< the kName of one of Layouts
  Precision precision = Precision::fp32;
  DeviceKind device = DeviceKind::automatic;
  std::optional<int> gpu_index;        ///< from `gpu:N`
  std::optional<int> threads;          ///< default: the cores allowed
  std::optional<std::int64_t> memory;  ///< bytes; default: what is free
  std::optional<int> fused_steps;      ///< default: the fastest
};

}  // namespace lbm
