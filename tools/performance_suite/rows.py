"""What is measured, and the targets. GPU targets are for an H100."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from . import figures
from .bench import CORES, Bench
from .flows import Flow, box, cavity, duct, mesh, random_flow, scan, still, tunnel, vortices


@dataclass(frozen=True)
class Row:
    name: str
    label: str
    measure: Callable[[Bench], figures.Figure]
    unit: str
    targets: tuple[float, ...] = ()  # the floor, then the goal if there is one
    at_most: bool = False

    def targets_met(self, value: float) -> int:
        return sum(value <= target if self.at_most else value >= target for target in self.targets)


def cube(side: int) -> tuple[int, int, int]:
    return (side, side, side)


BOX = Flow(box, cube(256))
CAVITY = Flow(cavity, cube(256))
CAVITY_512 = Flow(cavity, cube(512))
CPU_BOX = BOX.set(compute__device="cpu")
USUAL_MLUPS = 45_000


def speed(name: str, label: str, flow: Flow, *targets: float, expected: float | None = None) -> Row:
    measure = partial(figures.speed, flow=flow, expected=expected or targets[-1])
    return Row(name, label, measure, "MLUPS", targets)


def ratio(name: str, label: str, flow: Flow, other: Flow, *targets: float, expected: float = USUAL_MLUPS) -> Row:
    return Row(name, label, partial(figures.ratio, flow=flow, other=other, expected=expected), "×", targets)


def gpu_rows() -> Iterator[Row]:
    yield speed("box-256", "Box 256³", BOX, 40_000, 53_000)
    yield speed("cavity-256", "Cavity 256³", CAVITY, 35_300, 45_000)
    yield speed("cavity-512", "Cavity 512³", CAVITY_512, 35_300, 45_000)
    yield speed("cavity-250", "Cavity 250³", Flow(cavity, cube(250)), 30_000, 40_000)
    yield speed("box-odd", "Box 301×173×419", Flow(box, (301, 173, 419)), 30_000, 40_000)
    yield speed("cavity-128", "Cavity 128³", Flow(cavity, cube(128)), 33_000, 40_000)
    yield speed("cavity-64", "Cavity 64³, Re 100", Flow(cavity, cube(64), 100), 23_000, 35_000)
    yield speed("box-fp16", "Box 256³, FP16 storage", BOX.set(compute__precision="fp16"), 54_000, 65_000)
    yield speed("box-fp64", "Box 256³, FP64", BOX.set(compute__precision="fp64"), 16_000, 20_000)
    d3q27 = BOX.set(numerics__lattice="D3Q27")
    yield speed("box-d3q27", "Box 256³, D3Q27", d3q27, 26_000, 32_000)
    yield speed("box-trt", "Box 256³, TRT", BOX.set(numerics__collision="trt"), 39_000, 50_000)
    les = BOX.set(numerics__collision="regularized", numerics__smagorinsky=0.1)
    yield speed("box-les", "Box 256³, regularized with Smagorinsky", les, 36_000, 45_000)
    cumulant = d3q27.set(numerics__collision="cumulant")
    yield speed("box-cumulant", "Box 256³, D3Q27 cumulant", cumulant, 15_000, 24_000, expected=28_000)
    sphere = Flow(tunnel, (512, 256, 256), 800).set(numerics__collision="trt")
    yield speed("sphere", "Sphere in a tunnel 512×256×256, TRT, forces", sphere, 30_000, 38_000)
    for side, *targets in (8192, 180e3, 240e3), (1024, 85e3, 150e3), (256, 30e3, 60e3), (128, 10e3, 20e3):
        yield speed(f"cavity2d-{side}", f"D2Q9 cavity {side}²", Flow(cavity, (side, side)), *targets)


def single_step_rows() -> Iterator[Row]:
    soa = BOX.set(compute__fused_steps=1)
    aos = soa.set(compute__layout="aos")
    yield speed("single-soa", "Box 256³, SoA", soa, 17_800, expected=19_500)
    yield speed("single-aos", "Box 256³, AoS", aos, expected=5_000)
    yield ratio("single-ratio", "SoA against AoS", soa, aos, 2, expected=19_500)


def cpu_rows(prefix: str, threads: int, *targets: float) -> Iterator[Row]:
    for name, label, flow in ("3d", "Box 256³", BOX), ("2d", "D2Q9 box 4096²", Flow(box, (4096, 4096), 4000)):
        for precision in "fp32", "fp64":
            measure = partial(figures.against_lbmpy, flow=flow, precision=precision, threads=threads, in_cache=False)
            yield Row(f"{prefix}-{name}-{precision}", f"{label}, {precision.upper()}", measure, "×", targets)


def cache_rows(prefix: str, threads: int) -> Iterator[Row]:
    for name, label, cells in ("2d", "D2Q9 box 128²", (128, 128)), ("3d", "Box 32³", cube(32)):
        flow = Flow(box, cells, 1.5 * cells[0])  # tau 0.6, which holds for millions of steps
        measure = partial(figures.against_lbmpy, flow=flow, precision="fp32", threads=threads, in_cache=True)
        yield Row(f"{prefix}-{name}", label, measure, "×", (1, 2))


def cpu_default_rows() -> Iterator[Row]:
    single = CPU_BOX.set(compute__fused_steps=1)
    yield ratio("cpu-fusing", "Box 256³, against one step per pass", CPU_BOX, single, 1.4, expected=30_000)
    overrides = ["--set", "compute.device=cpu", "--set", "compute.threads=2"]
    converge = partial(figures.example, name="cavity.yaml", overrides=overrides)
    yield Row("cpu-example", "`cases/cavity.yaml` in all, on two cores", converge, "s", (20,), True)


def waiting_rows() -> Iterator[Row]:
    for name, cache, limit in ("cold", "empty", 6), ("warm", "full", 1.5):
        start = partial(figures.start, flow=CAVITY, cold=name == "cold")
        yield Row(f"start-{name}", f"Cavity 256³ to its first step, kernel cache {cache}", start, "s", (limit,), True)
    converge = partial(figures.example, name="cavity.yaml", overrides=[])
    yield Row("example", "`cases/cavity.yaml` in all", converge, "s", (5,), True)
    cost = partial(figures.cost, expected=USUAL_MLUPS)
    monitoring = partial(cost, flow=CAVITY, without=CAVITY.set(output__every="1000000 steps"))
    yield Row("monitoring", "Default monitoring, against a check every 2,400 steps", monitoring, "%", (3,), True)
    frames = partial(figures.frame_cost, flow=CAVITY, every=2000)
    yield Row("frames", "A 256³ frame every 2,000 steps", frames, "%", (10,), True)
    means = partial(cost, flow=CAVITY.set(output__average_from="0 steps"), without=CAVITY)
    yield Row("means", "Time means", means, "%", (15,), True)
    sample, empty = (Flow(build, cube(384), 200).set(numerics__collision="trt") for build in (scan, duct))
    yield ratio("scan", "Speed in a 384³ scan that is 80% solid, against the empty duct", sample, empty, 1)


def growth_rows() -> Iterator[Row]:
    bare = Flow(still, cube(192))
    for name, label, flow, writes in (
        ("bare", "A box at rest, no output", bare, False),
        ("initial", "Initial formulas in x, y and z", replace(bare, build=vortices), False),
        ("mesh", "Voxelising a mesh", replace(bare, build=mesh), False),
        ("frame", "A frame", bare.set(output__fields__what="[velocity, pressure]"), True),
        ("checkpoint", "A checkpoint", bare.set(run__checkpoint="1h"), True),
    ):
        yield Row(f"growth-{name}", label, partial(figures.growth, flow=flow, writes=writes), "×", (10,), True)


def random_rows(prefix: str, device: str | None) -> Iterator[Row]:
    for seed in range(1, 21):
        flow = random_flow(seed)
        features = [f"Smagorinsky {value}" if key.endswith("smagorinsky") else value for key, value in flow.settings]
        label = f"{flow.build.__name__.capitalize()} {'×'.join(map(str, flow.cells))}, {', '.join(features)}"
        yield Row(f"{prefix}-{seed}", label, partial(figures.fusing_gain, flow=flow, device=device), "×", (0.97,))


def memory_rows() -> Iterator[Row]:
    half = CAVITY_512.set(compute__precision="fp16")
    for name, usual, most, expected in ("FP32", CAVITY_512, 87, USUAL_MLUPS), ("FP16", half, 47, 60_000):
        lean = replace(usual, bytes_per_cell=most * 5 // 4)
        size = partial(figures.bytes_per_cell, flow=lean, expected=expected)
        label = f"Cavity 512³, {name}, short of memory"
        yield Row(f"lean-{name.lower()}-bytes", label, size, "bytes per cell", (most,), True)
        yield ratio(f"lean-{name.lower()}-speed", "Its speed against the usual", lean, usual, 0.85, expected=expected)
    largest = Flow(cavity, cube(960))
    yield speed("cavity-960", "Cavity 960³", largest, 30_000, expected=40_000)
    size = partial(figures.bytes_per_cell, flow=largest, expected=40_000)
    yield Row("cavity-960-bytes", "Its memory", size, "bytes per cell", (87,), True)
    start = partial(figures.first_of_timed_starts, flow=largest, expected=40_000)
    yield Row("cavity-960-start", "Its time to the first step", start, "s", (20,), True)


def rank_rows() -> Iterator[Row]:
    for side in 256, 512:
        whole = replace(CPU_BOX, cells=cube(side))
        split = replace(whole, ranks=4).set(compute__threads=max(1, CORES // 4))
        label = f"Box {side}³, four ranks against one, on the same cores"
        yield ratio(f"ranks-{side}", label, split, whole, 0.85, expected=30_000)
    yield Row("exchange", "Ghost planes sent by each of two ranks that share a GPU", figures.exchange_rate, "GB/s")


GROUPS = {
    "gpu": list(gpu_rows()),
    "single": list(single_step_rows()),
    "cpu-all": list(cpu_rows("cpu", CORES, 1.8, 3)),
    "cpu-two": list(cpu_rows("two", min(2, CORES), 1.3, 2)),
    "cpu-cache": list(cache_rows("cache", CORES)),
    "cpu-two-cache": list(cache_rows("two-cache", min(2, CORES))),
    "cpu-defaults": list(cpu_default_rows()),
    "waiting": list(waiting_rows()),
    "growth": list(growth_rows()),
    "random": list(random_rows("random", None)),
    "cpu-random": list(random_rows("cpu-random", "cpu")),
    "memory": list(memory_rows()),
    "ranks": list(rank_rows()),
}
