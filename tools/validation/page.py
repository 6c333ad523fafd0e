"""Writes the part of docs/validation.md below its marker, and the figures that it shows."""

import math
from pathlib import Path

from .findings import Findings, Panel, Row

MARKER = "<!-- tools/validate writes everything below this line. -->"
FIGURES = {
    "order": "Order of accuracy",
    "cavities": "Cavities",
    "forces": "Forces",
    "turbulence": "Transition to turbulence",
}
COLOURS = ["#0072b2", "#d55e00"]  # Okabe and Ito


def table(rows: list[Row]) -> str:
    lines = ["| Flow | Quantity | Measured | Required | Result | Device |", "|---|---|---|---|---|---|"]
    for i, row in enumerate(rows):
        flow = "" if i > 0 and rows[i - 1].check == row.check else row.check
        cells = [flow, row.quantity, row.measured, row.required, "pass" if row.passed else "**FAIL**", row.device]
        lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join(lines)


def draw(file: Path, panels: list[Panel]) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(3.8 * columns, 3 * rows), layout="constrained")
    for place, panel in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, place, title=panel.title, xlabel=panel.x_label, ylabel=panel.y_label)
        axes.set_prop_cycle(color=COLOURS)
        styles = {"line": "o-" if panel.logarithmic else "-", "reference": "k--", "points": "k."}
        for curve in panel.curves:
            axes.plot(curve.x, curve.y, styles[curve.style], label=curve.label, linewidth=1.2)
        if panel.logarithmic:
            cells, errors = panel.curves[0].x, panel.curves[0].y
            axes.loglog(cells, [errors[0] / 2 * (cells[0] / n) ** 2 for n in cells], "k--", label="second order")
            axes.set_xticks(cells, [f"{n:g}" for n in cells])
            axes.set_xticks([], minor=True)
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
    # With a fixed salt and no date, equal measurements give equal files.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "lbm"}):
        figure.savefig(file, metadata={"Date": None})


def write(docs: Path, findings: dict[str, Findings]) -> None:
    page = docs / "validation.md"
    parts = [page.read_text(encoding="utf-8").split(MARKER)[0] + MARKER]
    parts += ["## Results", table([row for found in findings.values() for row in found.rows])]
    for name, heading in FIGURES.items():
        if panels := [panel for found in findings.values() for panel in found.panels if panel.figure == name]:
            draw(docs / f"figures/validation-{name}.svg", panels)
            parts += [f"## {heading}", f"![{heading}](figures/validation-{name}.svg)"]
    page.write_text("\n\n".join(parts) + "\n", encoding="utf-8")
