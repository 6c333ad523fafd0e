# yaml-language-server: $schema=case.schema.json
# The Taylor-Green vortex at Re 1600, which breaks down into turbulence. That Reynolds number is based on the box's
# side over 2 pi. Compare kinetic_energy in history.csv with reference/taylor_green_re1600.csv.
flow: {viscosity: "1/1600", length: "2*pi", velocity: 1}
domain: {size: ["2*pi", "2*pi", "2*pi"], resolution: 256, periodic: [x, y, z]}
initial:
  velocity: ["sin(x)*cos(y)*cos(z)", "-cos(x)*sin(y)*cos(z)", 0]
  pressure: "(cos(2*x) + cos(2*y))*(cos(2*z) + 2)/16"
numerics: {collision: cumulant}
run: {until: 20}
output:
  every: 0.1
  fields: {what: [velocity, q_criterion]}
