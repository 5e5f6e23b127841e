#!/usr/bin/env python3
"""Runs the shipped cases, and remakes the results in docs/validation.md with their pictures.

Usage: validate.py [MILLRACE]. It takes about five minutes on an H100, and the runs stay in out/validation.
"""

import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
MARK = "<!-- scripts/validate.py writes all that follows. -->\n"
CENTRELINE = "--reference configs/reference/botella_peyret_u.csv"
SHEDDING = "--field vorticity"


@dataclass
class Benchmark:
    case: str
    title: str
    reference: str
    curve: str
    picture: str
    variants: tuple[str, ...] = ()


BENCHMARKS = [
    Benchmark("cavity", "Lid-driven cavity, Re 1000", "Botella & Peyret (1998)", CENTRELINE, "--streamlines"),
    Benchmark(
        "cavity_256",
        "The same on 256² cells",
        "Botella & Peyret (1998)",
        CENTRELINE.replace("_u", "_v"),
        "--field pressure",
    ),
    Benchmark(
        "taylor_green",
        "Taylor-Green vortex, Re 1600",
        "the 1st High-Order CFD Workshop",
        "--history dissipation",
        "--field vorticity --slice z=0",
    ),
    Benchmark(
        "cylinder_steady",
        "Cylinder in a channel, Re 20",
        "Schäfer & Turek (1996), 2D-1; Nabh (1998)",
        "--history cylinder.cd --from 1",
        "--field pressure --streamlines --window 0,0.7,0,0.41",
    ),
    Benchmark(
        "cylinder_shedding",
        "Cylinder in a channel, Re 100",
        "Schäfer & Turek (1996), 2D-2; FeatFlow",
        "--history cylinder.cl",
        SHEDDING + " --window 0,1.1,0,0.41",
    ),
    Benchmark(
        "cylinder_3d",
        "Cylinder in a duct, Re 20",
        "Schäfer & Turek (1996), 3D-1Z; Braack & Richter (2006)",
        "--history cylinder.cd --from 1",
        "--streamlines --window 0.25,1,0,0.41",
    ),
    Benchmark(
        "cylinder_free",
        "Cylinder in the open, Re 100",
        "Park, Kwon & Choi (1998); Williamson (1989)",
        "--history cylinder.cd --from 1",
        SHEDDING + " --window=-2,8,-3,3",
    ),
    Benchmark(
        "sphere",
        "Sphere, Re 100",
        "Clift, Grace & Weber (1978)",
        "--history ball.cd --from 1",
        "--streamlines --window=-1.5,3.5,-1.5,1.5",
    ),
    Benchmark(
        "heated_cavity",
        "Heated cavity, Ra 1e5",
        "Hortmann, Perić & Scheuerer (1990)",
        "--history temperature.flux.x_min",
        "--field temperature --streamlines",
        ("parameters.Ra=1e4", "parameters.Ra=1e6"),
    ),
    Benchmark(
        "heated_cube",
        "Heated cube, Ra 1e5",
        "Tric, Labrosse & Betrouni (2000)",
        "--history temperature.flux.x_min",
        "--field temperature",
    ),
    Benchmark(
        "channel",
        "Turbulent channel, direct simulation",
        "Moser, Kim & Mansour (1999). `forcing.x` is the square of the friction velocity, so Re_τ errs half as much",
        "--history forcing.x --from 1",
        "--field u --slice y=-0.92",
    ),
    Benchmark(
        "channel_les",
        "Turbulent channel, large-eddy simulation",
        "the same",
        "--history forcing.x --from 1",
        "--field u",
    ),
]
EXAMPLES = ["aerofoil", "heated_cylinder", "kolmogorov", "pipe_bend", "rayleigh_benard", "room"]
HEADER = "| Case | Check | Value | Reference | Error | Verdict |\n|---|---|---|---|---|---|\n"


def verify(millrace: str, case: str, setting: str = "") -> str:
    """Returns rows of the table."""
    options = ["--set", setting] if setting else []
    command = [millrace, "verify", f"configs/{case}.yaml", "--output", f"out/validation/{case}{setting}", *options]
    result = subprocess.run([*command, "--overwrite", "--quiet"], cwd=ROOT, stdout=subprocess.PIPE, text=True)
    if result.returncode > 1:
        sys.exit(result.returncode)
    print(result.stdout, flush=True)
    rows = ""
    for line in result.stdout.splitlines()[1:-1]:
        verdict, _, value, reference, error, _, check = line.split(maxsplit=6)
        if " against " in check:
            check, error = f"{check.split()[0]} at the worst point", f"{float(error):.4f}"
        elif value != "-":
            error = f"{float(value) / float(reference) - 1:+.2%}"
        name = f"`{case}`" + (f", {setting.removeprefix('parameters.')}" if setting else "")
        rows += f"| {name} | {check} | {value} | {reference} | {error} | {verdict} |\n"
    return rows


def plot(millrace: str, case: str, options: str, name: str) -> str:
    """Returns its Markdown. A palette keeps the repository small."""
    path = ROOT / "docs" / "pictures" / f"{name}.png"
    command = [millrace, "plot", f"out/validation/{case}", "--width", "760", "--output", str(path)]
    subprocess.run([*command, *shlex.split(options)], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    Image.open(path).quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3).save(path, optimize=True)
    return f"![{name}](pictures/{path.name})"


def main(millrace: str) -> int:
    text = ""
    for entry in BENCHMARKS:
        rows = "".join(verify(millrace, entry.case, setting) for setting in ("", *entry.variants))
        curve = plot(millrace, entry.case, entry.curve, f"{entry.case}_curve")
        picture = plot(millrace, entry.case, entry.picture, entry.case)
        text += f"\n## {entry.title}\n\nReference: {entry.reference}.\n\n{HEADER}{rows}\n"
        text += f"| Against the reference | At the end |\n|---|---|\n| {curve} | {picture} |\n"
    text += "\n## Other examples\n\nThese are held to a balance, or to Millrace's own values. Each case says which.\n\n"
    text += HEADER + "".join(verify(millrace, case) for case in EXAMPLES)

    page = ROOT / "docs" / "validation.md"
    page.write_text(page.read_text().split(MARK)[0] + MARK + text)
    return 1 if "| FAIL |" in text else 0


if __name__ == "__main__":
    sys.exit(main(str(Path(sys.argv[1] if len(sys.argv) > 1 else ROOT / "build" / "millrace").resolve())))
