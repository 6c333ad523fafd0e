"""Builds lbmpy's fastest kernels into programs that need no Python, one per lattice, precision and size.

Needs g++ and `pip install lbmpy==1.4 pystencils==1.4`. The sizes are compiled in, which is faster than passing them.
"""

# mypy: disable-error-code="import-not-found, import-untyped"
import argparse
import subprocess
import tempfile
from pathlib import Path

import pystencils as ps
from lbmpy import LBMConfig, LBMOptimisation, LBStencil, Method, Stencil, create_lb_ast
from lbmpy.advanced_streaming import Timestep

LINE_BYTES = 64
GRIDS = ["D3Q19-fp32-256", "D3Q19-fp64-256", "D2Q9-fp32-4096", "D2Q9-fp64-4096", "D3Q19-fp32-32", "D2Q9-fp32-128"]
# lbmpy's own flags, but for the one that would hide a flow that is not finite.
COMPILER = ["g++", "-std=c++20", "-Ofast", "-fno-finite-math-only", "-fopenmp"]


def strides(stencil: LBStencil, size: int, value_bytes: int) -> tuple[int, ...]:
    """Values between neighbours along each axis, then between directions.

    Each is an odd number of cache lines, so that the streams of one cell fall into different cache sets.
    """
    line = LINE_BYTES // value_bytes
    result = [1]
    for _ in range(stencil.D):
        lines = -(-result[-1] * (size + 2) // line)
        result.append((lines | 1) * line)
    return tuple(result)


def kernel(stencil: LBStencil, field: ps.Field, timestep: Timestep, instruction_set: str) -> str:
    real = str(field.dtype.numpy_dtype)
    tree = create_lb_ast(
        lbm_config=LBMConfig(
            stencil=stencil,
            method=Method.SRT,
            compressible=True,
            zero_centered=True,
            streaming_pattern="aa",
            timestep=timestep,
        ),
        lbm_optimisation=LBMOptimisation(symbolic_field=field, cse_global=True),
        config=ps.CreateKernelConfig(
            function_name=timestep.name.lower(),
            data_type=real,
            default_number_float=real,
            cpu_openmp=True,
            cpu_vectorize_info={
                "instruction_set": instruction_set,
                "assume_aligned": True,
                "assume_inner_stride_one": True,
                "assume_sufficient_line_padding": True,
            },
        ),
    )
    return str(ps.get_code_str(tree))


def source(lattice: str, precision: str, size: int, instruction_set: str) -> str:
    stencil = LBStencil(Stencil[lattice])
    real, value_bytes = ("float", 4) if precision == "fp32" else ("double", 8)
    steps = strides(stencil, size, value_bytes)
    x_fastest = tuple(reversed(range(stencil.D)))
    shape = (size + 2,) * stencil.D + (stencil.Q,)
    field = ps.Field("f", ps.FieldType.GENERIC, f"float{8 * value_bytes}", x_fastest, shape, steps)
    directions = ", ".join("{" + ", ".join(map(str, direction)) + "}" for direction in stencil)
    return "\n".join(
        [
            f"using Real = {real};",
            f"constexpr int kAxes = {stencil.D}, kQ = {stencil.Q}, kSize = {size};",
            f"constexpr std::int64_t kStrides[] = {{{', '.join(map(str, steps))}}};",
            f"constexpr int kDirections[kQ][kAxes] = {{{directions}}};",
            *(kernel(stencil, field, timestep, instruction_set) for timestep in (Timestep.EVEN, Timestep.ODD)),
        ]
    )


def widest_instruction_set(march: str) -> str:
    macros = subprocess.check_output(["g++", f"-march={march}", "-dM", "-E", "-x", "c++", "/dev/null"], text=True)
    return "avx512" if "__AVX512F__" in macros else "avx" if "__AVX__" in macros else "sse"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the programs go")
    parser.add_argument("grids", nargs="*", default=GRIDS, metavar="LATTICE-PRECISION-SIZE")
    parser.add_argument("--march", default="native", help="the processor that will run them, as g++ names it")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    instruction_set = widest_instruction_set(arguments.march)
    driver = Path(__file__).with_name("lbmpy_driver.cpp.in").read_text()
    for grid in arguments.grids:
        lattice, precision, size = grid.split("-")
        with tempfile.NamedTemporaryFile("w", suffix=".cpp") as file:
            file.write(driver.replace("@KERNELS@", source(lattice, precision, int(size), instruction_set)))
            file.flush()
            program = arguments.folder / grid
            subprocess.run([*COMPILER, f"-march={arguments.march}", file.name, "-o", program], check=True)
        print(program, instruction_set)


if __name__ == "__main__":
    main()
