"""Each function measures one kind of figure."""

import math
import statistics
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from .bench import CORES, Bench, Run, RunError, median_mlups, steps_for
from .flows import ROOT, Flow, box, still

TENFOLD = 10 ** (1 / 3)


@dataclass(frozen=True)
class Figure:
    value: float
    detail: str
    run: Run  # tells the device and how the run was executed


def speed(bench: Bench, flow: Flow, expected: float) -> Figure:
    runs = bench.speed(flow, bench.expect(expected))
    speeds = [run.mlups for run in runs]
    spread = f"{min(speeds):,.0f} to {max(speeds):,.0f}, " if len(runs) > 1 else ""
    return Figure(median_mlups(runs), f"{spread}K = {runs[-1].summary['fused_steps']}", runs[-1])


def ratio_of(runs: list[Run], others: list[Run]) -> Figure:
    ours, theirs = median_mlups(runs), median_mlups(others)
    return Figure(ours / theirs, f"{ours:,.0f} against {theirs:,.0f} MLUPS", runs[-1])


def ratio(bench: Bench, flow: Flow, other: Flow, expected: float) -> Figure:
    """`expected` is the speed of the faster."""
    device = dict(flow.settings).get("compute.device")
    others = bench.speed(other, bench.expect(expected, device))
    return ratio_of(bench.speed(flow, bench.expect(expected, device)), others)


def cost(bench: Bench, flow: Flow, without: Flow, expected: float) -> Figure:
    figure = ratio(bench, flow, without, expected)
    return replace(figure, value=100 * (1 / figure.value - 1))


def against_lbmpy(bench: Bench, flow: Flow, precision: str, threads: int, in_cache: bool) -> Figure:
    program = f"{'D3Q19' if len(flow.cells) == 3 else 'D2Q9'}-{precision}-{flow.scaled(bench.scale)[0]}"
    # A small grid may be faster on fewer threads, and lbm chooses its own number.
    counts = {threads, math.ceil(threads / 2), math.ceil(threads / 4), 1} if in_cache else {threads}
    ours = flow.set(compute__device="cpu", compute__precision=precision)
    ours = ours.set(compute__threads=threads) if threads < CORES else ours
    peer: dict[int, list[float]] = {n: [] for n in counts}
    runs: list[Run] = []
    # In turns, so that a change in the host's load meets both.
    for _ in range(bench.repeats):
        for n, speeds in peer.items():
            speeds.append(bench.lbmpy_mlups(program, n, bench.seconds / len(counts)))
        runs.append(bench.long_run(ours, runs[-1].mlups if runs else 2 * peer[threads][-1]))
    theirs, their_threads = max((statistics.median(speeds), n) for n, speeds in peer.items())
    detail = f"{median_mlups(runs):,.0f} against {theirs:,.0f} MLUPS"
    detail += f" (lbmpy's best thread count: {their_threads})" if in_cache else ""
    return Figure(median_mlups(runs) / theirs, detail, runs[-1])


def bytes_per_cell(bench: Bench, flow: Flow, expected: float) -> Figure:
    run = bench.speed(flow, bench.expect(expected))[-1]
    return Figure(run.summary["bytes_per_cell"], "", run)


def first_of_timed_starts(bench: Bench, flow: Flow, expected: float) -> Figure:
    run = bench.speed(flow, bench.expect(expected))[0]
    return Figure(run.seconds_to_first_step, f"{run.seconds:.1f} s in all", run)


def start(bench: Bench, flow: Flow, cold: bool) -> Figure:
    if cold:
        runs = [bench.run(flow, 1, Path(tempfile.mkdtemp(dir=bench.folder))) for _ in range(bench.repeats)]
    else:
        runs = [bench.one_step(flow)]
    return Figure(statistics.median(run.seconds_to_first_step for run in runs), "", runs[-1])


def example(bench: Bench, name: str, overrides: list[str]) -> Figure:
    arguments = ["--case", str(ROOT / "cases" / name), *overrides]
    runs = [bench.command(arguments) for _ in range(bench.repeats)]
    detail = f"{runs[0].summary['steps']:,} steps; the first run took {runs[0].seconds:.1f} s"
    return Figure(statistics.median(run.seconds for run in runs), detail, runs[-1])


def frame_cost(bench: Bench, flow: Flow, every: int) -> Figure:
    """Three intervals between frames, against the same run with its last frame alone."""
    every = math.ceil(every * bench.scale)
    last_only = flow.set(output__fields__what="[velocity, pressure]")
    seconds = []
    for variant in (last_only, last_only.set(output__fields__every=f"{every} steps")):
        runs = [bench.run(variant, 3 * every) for _ in range(bench.repeats)]
        seconds.append(statistics.median(run.seconds - run.seconds_to_first_step for run in runs))
    return Figure(100 * (seconds[1] / seconds[0] - 1), f"{seconds[1]:.2f} against {seconds[0]:.2f} s", runs[-1])


def growth(bench: Bench, flow: Flow, writes: bool) -> Figure:
    """How much longer a command of one step takes with ten times the cells."""
    larger = replace(flow, cells=tuple(round(side * TENFOLD) for side in flow.cells))
    usual, large = bench.one_step(flow), bench.one_step(larger)
    detail = f"{usual.seconds:.2f} s, then {large.seconds:.2f} s"
    if writes:
        rate = large.bytes_written / (large.seconds - large.seconds_to_first_step)
        detail += f"; {rate / 1e9:.2f} GB/s, plain writes {bench.disk_bytes_per_second() / 1e9:.2f}"
    elif flow.build is not still:
        added = (bench.cell_count(larger) - bench.cell_count(flow)) / (large.seconds - usual.seconds)
        detail += f"; {added / 1e6:,.0f} million cells per added second"
    return Figure(large.seconds / usual.seconds, detail, large)


def fusing_gain(bench: Bench, flow: Flow, device: str | None) -> Figure:
    """Short runs of equal length, so that their checksums can be compared too."""
    flow = flow.set(compute__device=device or bench.device)
    cells = bench.cell_count(flow)
    single_step_mlups = min(15_000 if len(flow.cells) == 3 else 30_000, cells / 3)
    steps = steps_for(bench.seconds / 4, bench.expect(single_step_mlups, device), cells)
    pairs = [(bench.run(flow, steps), bench.run(flow.set(compute__fused_steps=1), steps)) for _ in range(bench.repeats)]
    if len({run.summary["checksum"] for pair in pairs for run in pair}) > 1:
        raise RunError("fused and single steps give different checksums")
    return ratio_of([pair[0] for pair in pairs], [pair[1] for pair in pairs])


def exchange_rate(bench: Bench) -> Figure:
    """GB/s that a rank sends, in slabs so thin that the exchange is nearly all of a pass."""
    flow = Flow(box, (512, 512, 16), ranks=2).set(compute__fused_steps=3)
    runs = bench.speed(flow, bench.expect(1000))
    planes_sent_per_step, cell_bytes = 2, 76
    rate = median_mlups(runs) * 1e6 / flow.scaled(bench.scale)[2] * planes_sent_per_step * cell_bytes
    return Figure(rate / 1e9, f"{median_mlups(runs):,.0f} MLUPS", runs[-1])
