#include <fmt/core.h>

#include "case/keys.hpp"
#include "case/limits.hpp"
#include "case/sections.hpp"
#include "case/survey.hpp"
#include "case/text.hpp"
#include "case/values.hpp"

namespace lbm::reader {
namespace {

/// The child, unless it is absent or holds the word that names its default.
const Node* unless(const Node& map, std::string_view key, std::string_view word) {
  const Node* child = map.find(key);
  return child == nullptr || lower_case(child->text) == word ? nullptr : child;
}

void read_device(const Node& node, Compute& compute) {
  const std::string word = lower_case(as_text(node));
  if (word == "cpu") {
    compute.device = DeviceKind::cpu;
  } else if (word == "gpu" || word.starts_with("gpu:")) {
    compute.device = DeviceKind::gpu;
    if (word == "gpu") return;
    Node index = node;
    index.text = word.substr(word.find(':') + 1);
    compute.gpu_index = static_cast<int>(as_whole(index, 0, 1023));
  } else {
    node.fail(fmt::format("{} is not one of auto, cpu, gpu, gpu:N; \"lbm devices\" lists them", shown(node.text)));
  }
}

/// In FP16 a change below half a unit in the last place is rounded away, so a slow flow stalls and looks converged.
void check_fp16(const Node& node, Case& setup) {
  const char* conflict = setup.flow.acceleration != Vec3{} ? "flow.acceleration"
                         : pressure_drop(setup) > 0        ? "a pressure drive"
                         : setup.run.converged             ? "run.converged"
                                                           : nullptr;
  if (conflict != nullptr) {
    node.fail(
        fmt::format("fp16 cannot be used with {}: it rounds slow changes away, so the flow stalls short of its steady "
                    "state and looks converged; use fp32",
                    conflict));
  }
  setup.warnings.emplace_back("fp16 storage loses slow viscous change; check a result that matters against fp32");
}

}  // namespace

void read_run(const Node& root, Case& setup) {
  const Node& node = required(root, "run", "{until: 1000 steps}");
  RunControl& run = setup.run;
  run.steps = as_span(required(node, "until", "1000 steps"), setup.units.dt);
  if (const Node* converged = unless(node, "converged", "off")) {
    run.converged = as_positive(*converged);
    if (*run.converged >= 1) converged->fail("is a relative change, so it must be below 1; 1e-3 is usual");
  }
  if (const Node* wall_time = unless(node, "wall_time", "off")) run.wall_seconds = as_seconds(*wall_time);
  if (const Node* checkpoint = unless(node, "checkpoint", "off")) {
    if (is_clock(*checkpoint)) {
      run.checkpoint_seconds = as_seconds(*checkpoint);
    } else {
      run.checkpoint_steps = as_interval(*checkpoint, setup.units.dt);
    }
  }
}

void read_compute(const Node& root, Case& setup) {
  const Node& node = root.section("compute");
  Compute& compute = setup.compute;
  if (const Node* layout = node.find("layout")) {
    compute.layout = key_at("compute.layout").choices[as_choice(*layout, "compute.layout")];
  }
  if (const Node* device = unless(node, "device", "auto")) read_device(*device, compute);
  if (const Node* threads = unless(node, "threads", "auto"))
    compute.threads = static_cast<int>(as_whole(*threads, 1, kMaxThreads));
  if (const Node* memory = unless(node, "memory", "auto")) compute.memory = as_bytes(*memory);
  if (const Node* fused = unless(node, "fused_steps", "auto"))
    compute.fused_steps = static_cast<int>(as_whole(*fused, 1, kMaxFusedSteps));
  if (const Node* precision = node.find("precision")) {
    compute.precision = static_cast<Precision>(as_choice(*precision, "compute.precision"));
    if (compute.precision == Precision::fp16) check_fp16(*precision, setup);
  }
  if (compute.precision == Precision::fp32 && setup.run.converged.value_or(1) < 1e-4) {
    setup.warnings.push_back(fmt::format(
        "rounding in fp32 may keep the run from reaching run.converged {:g}; use 1e-4, or compute.precision fp64",
        *setup.run.converged));
  }
  setup.identity["compute.precision"] = name_of(compute.precision);
}

}  // namespace lbm::reader
