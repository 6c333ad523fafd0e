# yaml-language-server: $schema=case.schema.json
# Steady flow past a cylinder in a channel at Re 20: Schäfer & Turek's 2D-1.
# Drag coefficient 5.5795, lift coefficient 0.0106, pressure from front to back 0.11752.
flow: {viscosity: 1e-3, length: 0.1, velocity: 0.2}
domain: {size: [2.2, 0.41], resolution: 40}
boundaries:
  xmin: {velocity: ["1.2*y*(0.41 - y)/0.41^2", 0], factor: "min(t/2, 1)"}
  xmax: {pressure: 0}
bodies:
  cylinder: {circle: {center: [0.2, 0.2], radius: 0.05}}
run: {until: 100, converged: 1e-3}
output:
  probes: {front: [0.15, 0.2], back: [0.25, 0.2]}
