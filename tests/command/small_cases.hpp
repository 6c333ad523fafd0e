#pragma once

namespace lbm::test {

constexpr const char* kSmallCavity = R"yaml(
flow: {reynolds: 100, length: 1, velocity: 1}
domain: {size: [1, 1], resolution: 32}
boundaries: {ymax: {velocity: [1, 0]}}
run: {until: 240 steps}
)yaml";

/// Everything that a checkpoint must carry: an inlet that depends on time, forces, probes, lines, means and frames.
constexpr const char* kSmallChannel = R"yaml(
flow: {reynolds: 20, length: 1, velocity: 1}
domain: {size: [6, 3], resolution: 8}
boundaries:
  xmin: {velocity: ["4*y*(3 - y)/9", 0], factor: "min(t, 1) + 0.2*sin(3*t)^2"}
  xmax: {pressure: 0, sponge: 1}
bodies: {post: {circle: {center: [2, 1.4], radius: 0.5}}}
run: {until: 1000 steps}
output:
  every: 40 steps
  average_from: 200 steps
  probes: {wake: [3.1, 1.3]}
  lines: {across: {from: [3, 0], to: [3, 3], points: 9}}
  fields: {every: 300 steps, what: [velocity, pressure, vorticity]}
)yaml";

}  // namespace lbm::test
