# yaml-language-server: $schema=case.schema.json
# The speed benchmark: a periodic box. It is not at rest, so a wrong index changes the checksum.
flow: {reynolds: 1000, length: 1, velocity: 1}
domain: {size: [1, 1, 1], resolution: 256, periodic: [x, y, z]}
initial: {velocity: ["sin(2*pi*y)", "sin(2*pi*z)", "sin(2*pi*x)"]}
numerics: {lattice: D3Q19, collision: bgk}
run: {until: 1200 steps}
output: {fields: {what: []}}
