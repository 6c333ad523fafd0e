# yaml-language-server: $schema=case.schema.json
# A slit driven by a body force. The exact profile is ux = 4 y (1 - y), and the permeability is 1/12.
flow: {viscosity: 0.1, length: 1, velocity: 1, acceleration: [0.8, 0]}
domain: {size: [1, 1], resolution: 32, periodic: [x]}
run: {until: 40, converged: 1e-4}
output:
  probes: {middle: [0.5, 0.5]}
  lines:
    profile: {from: [0.5, 0], to: [0.5, 1]}
