"""Every check by name, in the order of the table."""

from . import bodies, cavities, exact, turbulence

CHECKS = {
    "poiseuille": exact.poiseuille(),
    "vortex": exact.vortex(slip=False),
    "vortex_slip": exact.vortex(slip=True),
    "pipe": exact.pipe(),
    "ghia100": cavities.against("ghia", 100, {128: 0.015}),
    "ghia400": cavities.against("ghia", 400, {128: 0.015}),
    "ghia1000": cavities.against("ghia", 1000, {128: 0.025}),
    "botella": cavities.against("botella", 1000, {128: 0.012, 256: 0.003}),
    "cavity_order": cavities.order(),
    "cavity_stability": cavities.stability(),
    "cavity3d": cavities.against("albensoeder", 1000, {64: 0.03, 96: 0.015}),
    "cylinder": bodies.steady_cylinder("2D-1", "cylinder", drag_percent=1, pressure_percent=1),
    "cylinder_shedding": bodies.shedding_cylinder(),
    "cylinder3d": bodies.steady_cylinder("3D-1Z", "cylinder3d", drag_percent=2, pressure_percent=3),
    "sphere": bodies.sphere(),
    "sphere_array": bodies.sphere_array(),
    "taylor_green3d": turbulence.taylor_green(),
    "wind_tunnel": bodies.wind_tunnel(),
}
