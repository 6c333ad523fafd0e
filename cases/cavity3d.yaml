# yaml-language-server: $schema=case.schema.json
# Lid-driven cubic cavity at Re 1000, compared with Albensoeder & Kuhlmann (2005).
flow: {reynolds: 1000, length: 1, velocity: 1}
domain: {size: [1, 1, 1], resolution: 96}
boundaries:
  ymax: {velocity: [1, 0, 0]}
run: {until: 100, converged: 1e-3}
output:
  lines:
    centre: {from: [0.5, 0, 0.5], to: [0.5, 1, 0.5], compare: reference/albensoeder_re1000_u.csv}
    horizontal: {from: [0, 0.5, 0.5], to: [1, 0.5, 0.5], compare: reference/albensoeder_re1000_v.csv}
