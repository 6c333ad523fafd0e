"""Writes tables between the markers of the pages, and draws the plot."""

# mypy: disable-error-code="import-not-found"
import re
from pathlib import Path

from . import scaling_model
from .results import Result, Results, quantity
from .rows import GROUPS, Row

WORST_SHOWN = 4


def standing(row: Row, value: float) -> str:
    words = ["missed", "floor met", "goal met"] if len(row.targets) == 2 else ["missed", "met"]
    return words[row.targets_met(value)] if row.targets else ""


def provenance(result: Result) -> str:
    runs = "one run" if result.repeats == 1 else f"the median of {result.repeats} runs"
    scaled = "" if result.scale == 1 else f"; **every side scaled by {result.scale:g}**"
    return f"{result.hardware}; lbm {result.version}; {runs} with `--seconds {result.seconds:g}`{scaled}"


def table(group: str, results: Results) -> list[str]:
    rows = [row for row in GROUPS[group] if row.name in results]
    if not rows:
        return []
    notes = [f"Measured on {text}." for text in dict.fromkeys(provenance(results[row.name]) for row in rows)]
    if "random" in group:
        notes.insert(0, f"The worst of {len(rows)} flows.")
        rows = sorted(rows, key=lambda row: results[row.name].value)[:WORST_SHOWN]
    elif missing := [f"`{row.name}`" for row in GROUPS[group] if row.name not in results]:
        notes.append(f"Not measured: {', '.join(missing)}.")
    lines = ["| Row | | Measured | Details | Target | |", "|---|---|--:|---|--:|---|"]
    for row in rows:
        result = results[row.name]
        targets = ("at most " if row.at_most else "") + " / ".join(f"{target:,g}" for target in row.targets)
        measured = quantity(result.value, row.unit)
        cells = [f"`{row.name}`", row.label, measured, result.detail, targets, standing(row, result.value)]
        lines.append(f"| {' | '.join(cells)} |")
    return [*lines, "", *notes]


def plot(results: Results, file: Path) -> list[str]:
    rows = [row for row in reversed(GROUPS["gpu"]) if row.name in results]
    if not rows:
        return []
    from matplotlib import pyplot  # here, since measuring needs only the standard library

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "lbm", "font.size": 9})
    figure, axes = pyplot.subplots(figsize=(8, 1.2 + 0.28 * len(rows)), layout="constrained")
    labels, speeds = [row.label for row in rows], [results[row.name].value for row in rows]
    axes.barh(labels, speeds, color="#7aa6d6", label="measured")
    for index, (name, marker) in enumerate([("floor", "|"), ("goal", "d")]):
        axes.plot([row.targets[index] for row in rows], labels, marker, color="#222", label=f"target: {name}")
    axes.secondary_yaxis("right").set_yticks(range(len(rows)), [f"{speed:,.0f}" for speed in speeds])
    axes.set(xlabel="Million cell updates per second", title=results[rows[0].name].hardware)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(y=0.02)
    axes.legend(frameon=False, loc="upper right")
    file.parent.mkdir(exist_ok=True)
    figure.savefig(file, metadata={"Date": None})
    return [f"![Measured speed and targets](figures/{file.name})"]


def render(results: Results, docs: Path) -> None:
    parts = {group: table(group, results) for group in GROUPS}
    parts |= {"plot": plot(results, docs / "figures/performance.svg"), "model": scaling_model.table(results)}

    def filled(match: re.Match[str]) -> str:
        return "\n".join([match[1], *(parts[match[2]] or ["Not measured."]), match[3]])

    for page in docs / "performance.md", docs / "scaling.md":
        between_markers = r"(<!-- tools/performance: (\S+) -->).*?(<!-- end -->)"
        page.write_text(re.sub(between_markers, filled, page.read_text(), flags=re.DOTALL))
