# yaml-language-server: $schema=case.schema.json
# Vortex shedding from a cylinder in a channel at Re 100: Schäfer & Turek's 2D-2.
# Peak drag coefficient 3.227, peak lift coefficient 0.987, Strouhal number 0.3018.
flow: {viscosity: 1e-3, length: 0.1, velocity: 1}
domain: {size: [2.2, 0.41], resolution: 40}
boundaries:
  xmin: {velocity: ["6*y*(0.41 - y)/0.41^2", 0], factor: "sin(pi/2*min(t, 1))^2"}
  xmax: {pressure: 0, sponge: 0.3}
bodies:
  cylinder: {circle: {center: [0.2, 0.2], radius: 0.05}}
run: {until: 10}
output:
  every: 48 steps  # 55 rows per period, which finds the lift's peaks to 0.2%
  average_from: 7
  probes: {front: [0.15, 0.2], back: [0.25, 0.2]}
  fields: {what: [velocity, pressure, vorticity]}
