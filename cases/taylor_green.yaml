# yaml-language-server: $schema=case.schema.json
# The decaying Taylor-Green vortex. It keeps its shape, and its velocity falls exactly as exp(-2 viscosity t).
flow: {viscosity: 0.05, length: "2*pi", velocity: 1}
domain: {size: ["2*pi", "2*pi"], resolution: 64, periodic: [x, y]}
initial:
  velocity: ["sin(x)*cos(y)", "-cos(x)*sin(y)"]
  pressure: "(cos(2*x) + cos(2*y))/4"
run: {until: 10}
output:
  probes: {peak: ["pi/2", "pi"]}  # ux = -exp(-0.1 t)
  fields: {what: [velocity, pressure, vorticity]}
