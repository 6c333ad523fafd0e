"""Flows with an exact solution. Their lines pass through cell centres, so that no interpolation enters the error."""

import math
from collections.abc import Callable

from .findings import Check, Curve, Findings, Panel, at_most, second_order
from .runs import Result, Run

CELLS = [16, 32, 64]

# At a fixed tau the Mach number falls with the cell size, so the compressibility error is second order too.
TAU = 0.8


def diagonal(start: list[float], end: list[float], points: int) -> dict[str, object]:
    return {"diagonal": {"from": start, "to": end, "points": points}}


def relative_error(pairs: list[tuple[float, float]]) -> float:
    """Of (computed, exact) pairs, in the 2-norm."""
    return math.sqrt(sum((value - exact) ** 2 for value, exact in pairs) / sum(exact**2 for _, exact in pairs))


def convergence(title: str, run_on: Callable[[int], Run], error_of: Callable[[Result], float]) -> Check:
    def evaluate(results: list[Result]) -> Findings:
        errors = [error_of(result) for result in results]
        panel = Panel("order", title, "cells", "relative error", [Curve("lbm", CELLS, errors)], True)
        return Findings([second_order(CELLS, errors)], [panel])

    return Check(title, [run_on(cells) for cells in CELLS], evaluate)


def vortex(slip: bool) -> Check:
    viscosity = 0.2
    side = math.pi if slip else 2 * math.pi

    def run_on(cells: int) -> Run:
        first, last = side / cells / 2, side - side / cells / 2
        settings: dict[str, object] = {
            "flow": {"viscosity": viscosity, "length": side, "velocity": 1},
            "domain": {"size": [side, side], "resolution": cells, "periodic": [] if slip else ["x", "y"]},
            "numerics.tau": TAU,
            "compute.precision": "fp64",
            "run.until": 2.5,
            "output": {"lines": diagonal([first, first], [last, last], cells)},
        }
        if slip:
            settings["boundaries"] = dict.fromkeys(["xmin", "xmax", "ymin", "ymax"], "slip")
        return Run(f"vortex_{'slip' if slip else 'periodic'}_{cells}", "taylor_green", settings, small=True)

    def error_of(result: Result) -> float:
        line = result.lines["diagonal"]
        exact = [math.exp(-2 * viscosity * result.summary["time"]) * math.sin(x) * math.cos(x) for x in line["x"]]
        return relative_error([*zip(line["ux"], exact), *zip(line["uy"], [-u for u in exact])])

    return convergence(f"Taylor-Green vortex, {'slip faces' if slip else 'periodic'}", run_on, error_of)


def pipe() -> Check:
    def run_on(cells: int) -> Run:
        half_cell = 0.5 / cells
        reach = 0.5 - half_cell
        settings: dict[str, object] = {
            # Along y, since rows of two cells along x would waste the CPU's vectors.
            "domain": {"origin": [-0.625, 0, -0.625], "size": [1.25, 2 / cells, 1.25], "resolution": cells, "periodic": ["y"]},
            "flow.acceleration": [0, 1.6, 0],
            "bodies.pipe.implicit": "sqrt(x^2 + z^2) - 0.5",
            "numerics.tau": TAU,
            "compute.precision": "fp64",
            "run": {"until": 6},
            "output": {"lines": diagonal([-reach, half_cell, -reach], [reach, half_cell, reach], cells)},
        }
        return Run(f"pipe_{cells}", "pipe", settings, small=True)

    def error_of(result: Result) -> float:
        line = result.lines["diagonal"]
        return relative_error([(uy, max(1 - 8 * x * x, 0)) for x, uy in zip(line["x"], line["uy"])])

    return convergence("Pipe flow", run_on, error_of)


def poiseuille() -> Check:
    settings: dict[str, object] = {
        "numerics.collision": "trt",
        "compute.precision": "fp64",
        "run": {"until": 40},
        "output": {"lines": diagonal([1 / 64, 1 / 64], [63 / 64, 63 / 64], 32)},
    }

    def evaluate(results: list[Result]) -> Findings:
        line = results[0].lines["diagonal"]
        error = max(abs(ux - 4 * y * (1 - y)) for y, ux in zip(line["y"], line["ux"]))
        return Findings([at_most("largest error on 32 cells", error, 1e-12)])

    return Check("Poiseuille flow, TRT in FP64", [Run("poiseuille", "poiseuille", settings, small=True)], evaluate)
