#!/usr/bin/env python3
"""Times JAX-CFD and Millrace one after the other on the periodic and Kolmogorov rows of `millrace bench`.

JAX-CFD runs the same scheme (central fluxes, Wray's three stages, a fast pressure solve) as one jitted scan, with a
fixed dt and no history. It and JAX are yours to install: see docs/performance.md.
"""

import argparse
import json
import math
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

VISCOSITY = 1 / 1600
COURANT = 0.5
FORCED_SPEED = 10  # the force over the drag, which bounds the flow


def time_jax_cfd(shape: list[int], precision: str, is_forced: bool) -> float:
    """Microseconds a step: the median of five calls, after one that compiles."""
    import jax
    import jax.numpy as jnp
    from jax_cfd import base as cfd

    jax.config.update("jax_enable_x64", precision == "double")
    grid = cfd.grids.Grid(tuple(shape), domain=((0, 2 * math.pi),) * len(shape))
    periodic = cfd.boundaries.periodic_boundary_conditions(grid.ndim)

    def vortex(axis: int) -> Any:
        x, y, *z = grid.mesh(grid.cell_faces[axis])
        values = [jnp.sin(x) * jnp.cos(y), -jnp.cos(x) * jnp.sin(y), 0 * x][axis] * (jnp.cos(z[0]) if z else 1)
        return cfd.grids.GridVariable(cfd.grids.GridArray(values, grid.cell_faces[axis], grid), periodic)

    def wray(equation: Any, dt: float) -> Any:
        tableau = cfd.time_stepping.ButcherTableau(a=[[8 / 15], [1 / 4, 5 / 12]], b=[1 / 4, 0, 3 / 4])
        return cfd.time_stepping.navier_stokes_rk(tableau, equation, dt)

    forcing = None
    if is_forced:
        forcing = cfd.forcings.simple_turbulence_forcing(
            grid, constant_magnitude=1, constant_wavenumber=4, linear_coefficient=-0.1, forcing_type="kolmogorov"
        )
    step = cfd.equations.semi_implicit_navier_stokes(
        density=1,
        viscosity=VISCOSITY,
        dt=min(
            COURANT * grid.step[0] / (FORCED_SPEED if is_forced else 1), grid.step[0] ** 2 / (4 * grid.ndim * VISCOSITY)
        ),
        grid=grid,
        convect=cfd.advection.convect_linear,
        forcing=forcing,
        time_stepper=wray,
    )
    steps = max(10, min(1000, 10**9 // 4 // math.prod(shape)))
    advance: Callable[[Any], Any] = jax.jit(cfd.funcutils.repeated(step, steps))
    velocity = tuple(vortex(axis) for axis in range(grid.ndim))

    seconds = []
    for _ in range(6):
        start = time.perf_counter()
        result = jax.block_until_ready(advance(velocity))
        seconds.append(time.perf_counter() - start)
    values = result[0].data
    if values.dtype.itemsize != (8 if precision == "double" else 4) or not jnp.isfinite(values).all():
        raise SystemExit(f"JAX-CFD gave no valid {precision}-precision result on {shape}")
    return 1e6 * statistics.median(seconds[1:]) / steps


def time_millrace(program: Path, only: str) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch) / "bench.json"
        command = [str(program), "bench", "--one-launch", "--only", only, "--json", str(report)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        rows: list[dict[str, Any]] = json.loads(report.read_text())["rows"]
    return [row for row in rows if row["name"].startswith(("periodic", "kolmogorov"))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millrace", type=Path, default=Path(__file__).resolve().parent.parent / "build" / "millrace")
    parser.add_argument("--only", default="periodic,kolmogorov", help="rows, as for `millrace bench --only`")
    arguments = parser.parse_args()

    rows = time_millrace(arguments.millrace, arguments.only)
    print(f"{'case':<28} {'JAX-CFD us':>11} {'Millrace us':>12} {'ratio':>6}")
    for row in rows:
        theirs = time_jax_cfd(row["grid"], row["precision"], row["name"].startswith("kolmogorov"))
        ours = row["us_per_step"]
        print(f"{row['name']:<28} {theirs:11.1f} {ours:12.1f} {theirs / ours:6.2f}", flush=True)


if __name__ == "__main__":
    main()
