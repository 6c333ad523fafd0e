# yaml-language-server: $schema=case.schema.json
# A round pipe driven by a body force. The exact profile is ux = 1 - 4 (y^2 + z^2).
flow: {viscosity: 0.1, length: 1, velocity: 1, acceleration: [1.6, 0, 0]}
domain: {origin: [0, -0.625, -0.625], size: [0.25, 1.25, 1.25], resolution: 32, periodic: [x]}
bodies:
  pipe: {implicit: "sqrt(y^2 + z^2) - 0.5", invert: true}
run: {until: 20, converged: 1e-4}
output:
  probes: {axis: [0.125, 0, 0]}
  lines:
    profile: {from: [0.125, -0.5, 0], to: [0.125, 0.5, 0]}
