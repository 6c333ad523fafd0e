"""The model of many GPUs that docs/scaling.md explains."""

import math

from .results import Results

CELL_BYTES = 19 * 4
NETWORK_GB_PER_S = 25  # assumed: 200 Gbit/s for each GPU
STAGING_GB_PER_S = 5  # assumed until the row "exchange" is measured
GRIDS = [(8, (512, 512, 4096)), (8, (1024, 1024, 1024)), (64, (512, 512, 32768)), (64, (2048, 2048, 2048))]


def table(results: Results) -> list[str]:
    if "cavity-512" not in results:
        return []
    one = results["cavity-512"]
    depth = one.fused_steps
    staging = results["exchange"].value if "exchange" in results else STAGING_GB_PER_S
    lines = [
        f"Inputs: {one.value:,.0f} MLUPS with K = {depth}, measured on the 512³ cavity ({one.hardware}); "
        f"{staging:.3g} GB/s from GPU to GPU through the host, {'measured' if 'exchange' in results else 'assumed'}; "
        f"{NETWORK_GB_PER_S} GB/s of network for each GPU, assumed.",
        "",
        "| GPUs | Cells | Sent per rank and pass | Compute | Exchange | Modelled MLUPS | Efficiency |",
        "|--:|---|--:|--:|--:|--:|--:|",
    ]
    for gpus, cells in GRIDS:
        plane_cells, planes = cells[0] * cells[1], cells[2] // gpus
        plane_seconds = depth * plane_cells / (one.value * 1e6)
        rim = depth - 1
        ends, interior = 2 * (depth + rim) * plane_seconds, (planes - 2 * depth + rim) * plane_seconds
        sent = 2 * depth * plane_cells * CELL_BYTES
        exchange = sent / 1e9 * (1 / staging + 1 / NETWORK_GB_PER_S)
        mlups = depth * math.prod(cells) / (ends + max(interior, exchange)) / 1e6
        lines.append(
            f"| {gpus} | {'×'.join(map(str, cells))} | {sent / 1e6:,.0f} MB | {(ends + interior) * 1e3:.1f} ms "
            f"| {exchange * 1e3:.1f} ms | {round(mlups, -3):,.0f} | {mlups / gpus / one.value:.0%} |"
        )
    return lines
