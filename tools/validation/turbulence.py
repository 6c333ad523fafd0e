"""The Taylor-Green vortex at Re 1600 against a spectral simulation."""

import bisect

from .findings import Check, Curve, Findings, Panel, at_most, near
from .runs import ROOT, Result, Run, read_columns

PEAK_DISSIPATION = 0.0128575  # at t = 8.97, between two rows of the table


def interpolate(x: list[float], y: list[float], at: float) -> float:
    i = min(max(bisect.bisect(x, at), 1), len(x) - 1)
    return y[i - 1] + (y[i] - y[i - 1]) * (at - x[i - 1]) / (x[i] - x[i - 1])


def evaluate(results: list[Result]) -> Findings:
    history = results[0].history
    table = read_columns(ROOT / "cases/reference/taylor_green_re1600.csv")
    times = history["time"]
    energy = [total / mass for total, mass in zip(history["kinetic_energy"], history["mass"], strict=True)]
    dissipation = [(energy[i - 1] - energy[i + 1]) / (times[i + 1] - times[i - 1]) for i in range(1, len(times) - 1)]
    error = max(
        abs(interpolate(times, energy, t) - e) for t, e in zip(table["t"], table["kinetic_energy"], strict=True)
    )

    def panel(title: str, column: str, curve: Curve) -> Panel:
        curves = [curve, Curve("spectral, 512³", table["t"], table[column], "reference")]
        return Panel("turbulence", "Taylor-Green vortex, Re 1600", "time", title, curves)

    return Findings(
        [
            at_most("largest error in energy", error, 0.002),
            near("peak dissipation", max(dissipation), PEAK_DISSIPATION, 5),
        ],
        [
            panel("mean kinetic energy", "kinetic_energy", Curve("lbm", times, energy)),
            panel("dissipation", "dissipation", Curve("lbm", times[1:-1], dissipation)),
        ],
    )


def taylor_green() -> Check:
    run = Run("taylor_green3d", "taylor_green3d", history=("time", "mass", "kinetic_energy"))
    return Check("Taylor-Green vortex, Re 1600, 256³", [run], evaluate)
