# yaml-language-server: $schema=case.schema.json
# Lid-driven square cavity at Re 1000, compared with Ghia, Ghia & Shin (1982) on both centre lines.
flow: {reynolds: 1000, length: 1, velocity: 1}
domain: {size: [1, 1], resolution: 128}
boundaries:
  ymax: {velocity: [1, 0]}  # unlisted faces are no-slip walls
run: {until: 300, converged: 1e-3}
output:
  lines:
    centre: {from: [0.5, 0], to: [0.5, 1], compare: reference/ghia_re1000_u.csv}
    horizontal: {from: [0, 0.5], to: [1, 0.5], compare: reference/ghia_re1000_v.csv}
