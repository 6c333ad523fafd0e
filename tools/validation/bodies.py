"""Forces on bodies, and permeability."""

import math

from .findings import Check, Curve, Findings, Panel, Row, at_most, near
from .runs import ROOT, Result, Run, read_columns, read_rows

REFERENCE = ROOT / "cases/reference"


def schaefer_turek(case: str, quantity: str) -> float:
    rows = read_rows(REFERENCE / "schaefer_turek.csv")
    return next(float(row["best"]) for row in rows if (row["case"], row["quantity"]) == (case, quantity))


def since(result: Result, start: float, column: str) -> tuple[list[float], list[float]]:
    """The times from `start` on, and the column's values then."""
    first = sum(time < start for time in result.history["time"])
    return result.history["time"][first:], result.history[column][first:]


def steady_cylinder(name: str, case: str, drag_percent: float, pressure_percent: float) -> Check:
    def evaluate(results: list[Result]) -> Findings:
        summary = results[0].summary
        drag = summary["bodies"]["cylinder"]["coefficients"][0]
        difference = summary["probes"]["front"]["pressure"] - summary["probes"]["back"]["pressure"]
        return Findings(
            [
                near("drag coefficient", drag, schaefer_turek(name, "cd"), drag_percent),
                near("pressure difference", difference, schaefer_turek(name, "dp"), pressure_percent),
            ]
        )

    return Check(f"Cylinder, Schäfer-Turek {name}", [Run(case, case)], evaluate)


def shedding_cylinder() -> Check:
    def evaluate(results: list[Result]) -> Findings:
        (result,) = results
        times, drag = since(result, result.summary["average_from"], "cylinder.cx")
        _, lift = since(result, result.summary["average_from"], "cylinder.cy")
        strouhal = result.summary["bodies"]["cylinder"].get("strouhal", math.nan)
        peak_lift = schaefer_turek("2D-2", "cl_max")
        rows = [
            near("peak drag coefficient", max(drag), schaefer_turek("2D-2", "cd_max"), 2),
            near("peak lift coefficient", max(lift), peak_lift, 4),
            near("Strouhal number", strouhal, schaefer_turek("2D-2", "strouhal"), 1),
        ]
        curves = [
            Curve("lbm", times, lift),
            Curve("published peak", [times[0], times[-1]], [peak_lift] * 2, "reference"),
        ]
        return Findings(rows, [Panel("forces", "Cylinder, Re 100", "time", "lift coefficient", curves)])

    run = Run("cylinder_shedding", "cylinder_shedding", history=("time", "cylinder.cx", "cylinder.cy"))
    return Check("Cylinder, Schäfer-Turek 2D-2", [run], evaluate)


def sphere() -> Check:
    def evaluate(results: list[Result]) -> Findings:
        table = read_columns(REFERENCE / "sphere_drag.csv")
        published = table["cd_clift1978"][table["re"].index(100)]
        times, drag = since(results[0], 2, "sphere.cx")
        curves = [Curve("lbm", times, drag), Curve("Clift et al.", [times[0], times[-1]], [published] * 2, "reference")]
        panel = Panel("forces", "Sphere, Re 100", "time", "drag coefficient", curves)
        return Findings([near("drag coefficient", drag[-1], published, 5)], [panel])

    return Check("Sphere from a mesh, Re 100", [Run("sphere", "sphere", history=("time", "sphere.cx"))], evaluate)


def sphere_array() -> Check:
    def evaluate(results: list[Result]) -> Findings:
        radius = 0.25
        series = read_columns(REFERENCE / "sangani_series.csv")
        drag_ratio = sum(q * (2 * radius) ** s for s, q in zip(series["s"], series["q"], strict=True))
        published = 1 / (6 * math.pi * radius * drag_ratio)
        return Findings([near("permeability", results[0].summary["permeability"], published, 1)])

    return Check("Sphere array, Sangani & Acrivos", [Run("sphere_array", "sphere_array")], evaluate)


def wind_tunnel() -> Check:
    def evaluate(results: list[Result]) -> Findings:
        (result,) = results
        inflow = 10
        flow_through = result.summary["cells"][0] * result.summary["dx"] / inflow
        passes = result.summary["time"] / flow_through
        rows = [
            Row("flow-through times without diverging", f"{passes:.1f}", "at least 10", round(passes, 3) >= 10),
            # Potential flow past a sphere peaks at 1.5, so twice that would be noise.
            at_most("top speed over the inflow", max(result.history["max_speed"]) / inflow, 3),
        ]
        times, drag = since(result, flow_through, "ball.cx")
        curve = Curve("lbm", [time / flow_through for time in times], drag)
        return Findings(
            rows, [Panel("forces", "Wind tunnel, Re 100,000", "flow-through times", "drag coefficient", [curve])]
        )

    run = Run("wind_tunnel", "wind_tunnel", history=("time", "max_speed", "ball.cx"))
    return Check("Mesh in a wind tunnel, Re 100,000", [run], evaluate)
