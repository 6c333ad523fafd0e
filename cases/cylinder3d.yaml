# yaml-language-server: $schema=case.schema.json
# Steady flow past a cylinder across a square duct at Re 20: Schäfer & Turek's 3D-1Z.
# Drag coefficient 6.185, lift coefficient 0.0094, pressure from front to back 0.1710.
flow: {viscosity: 1e-3, length: 0.1, velocity: 0.2}
domain: {size: [2.5, 0.41, 0.41], resolution: 20}
boundaries:
  xmin: {velocity: ["7.2*y*z*(0.41 - y)*(0.41 - z)/0.41^4", 0, 0], factor: "min(t/2, 1)"}
  xmax: {pressure: 0}
bodies:
  cylinder: {implicit: "sqrt((x - 0.5)^2 + (y - 0.2)^2) - 0.05", area: 0.041}
run: {until: 100, converged: 1e-3}
output:
  probes: {front: [0.45, 0.2, 0.205], back: [0.55, 0.2, 0.205]}
