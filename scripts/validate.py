#!/usr/bin/env python3
"""Runs the shipped cases, and remakes the results in docs/validation.md with their pictures.

It takes about six minutes on an H200, and the runs stay in out/validation.
"""

import argparse
import json
import re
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
# What each of the other shipped cases is held to. It is Millrace's own value unless it stands here.
HELD_TO = {
    "ahmed": "Ahmed, Ramm & Faltin (1984)",
    "buildings": "the wind that it is given",
    "channel_modelled": "Lee & Moser (2015)",
    "cylinder_jets": "FeatFlow",
    "grid_turbulence": "Comte-Bellot & Corrsin (1971)",
    "office": "a balance of heat",
    "pipe": "Colebrook's formula",
    "pipe_bend": "Poiseuille's flow",
    "room": "balances of heat and of age",
    "square_cylinder": "Trias et al. (2015)",
    "vibrating_cylinder": "Ahn & Kallinderis (2006)",
}
COLUMNS = ["Case", "Cells", "Time", "Check", "Value", "Reference", "Error", "Allowed", "Verdict"]
Table = list[list[str]]


def markdown(columns: list[str], rows: Table) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [columns, ["---"] * len(columns), *rows])


def verify(millrace: str, case: str, setting: str = "") -> Table:
    folder = ROOT / f"out/validation/{case}{setting}"
    options = ["--set", setting] if setting else []
    command = [millrace, "verify", f"configs/{case}.yaml", "--output", str(folder), *options]
    result = subprocess.run([*command, "--overwrite", "--quiet"], cwd=ROOT, stdout=subprocess.PIPE, text=True)
    if result.returncode > 1:
        sys.exit(result.returncode)
    summary = json.loads((folder / "summary.json").read_text())
    name = f"`{case}`" + (f", {setting.removeprefix('parameters.')}" if setting else "")
    run = [name, " × ".join(map(str, summary["grid"])), f"{summary['wall_seconds']:.1f} s"]
    rows = []
    for line in result.stdout.splitlines()[1:-1]:
        verdict, _, value, reference, error, allowed, check = line.split(maxsplit=6)
        if " against " in check:
            check = re.sub(r" against [^ ,]+", "", check) + " at the worst point"
        elif value != "-":
            error = f"{float(value) / float(reference) - 1:+.2%}"
            allowed = f"{100 * float(allowed) / abs(float(reference)):.2g}%"
        rows.append([*run, check, value, reference, error, allowed, verdict])
        run = [""] * len(run)
    print(markdown(COLUMNS, rows), flush=True)
    return rows


def plot(millrace: str, case: str, options: str, name: str) -> None:
    """A palette keeps the repository small."""
    path = ROOT / "docs" / "pictures" / f"{name}.png"
    command = [millrace, "plot", f"out/validation/{case}", "--width", "760", "--output", str(path)]
    subprocess.run([*command, *shlex.split(options)], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    Image.open(path).quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3).save(path, optimize=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("millrace", nargs="?", type=Path, default=ROOT / "build" / "millrace")
    parser.add_argument("--keep-pictures", action="store_true", help="remake only the tables")
    arguments = parser.parse_args()
    millrace = str(arguments.millrace.resolve())

    text = ""
    for entry in BENCHMARKS:
        rows = [row for setting in ("", *entry.variants) for row in verify(millrace, entry.case, setting)]
        pictures = {f"{entry.case}_curve": entry.curve, entry.case: entry.picture}
        for name, options in () if arguments.keep_pictures else pictures.items():
            plot(millrace, entry.case, options, name)
        text += f"\n## {entry.title}\n\nReference: {entry.reference}.\n\n{markdown(COLUMNS, rows)}\n"
        text += markdown(["Against the reference", "At the end"], [[f"![{n}](pictures/{n}.png)" for n in pictures]])

    others = sorted({file.stem for file in ROOT.glob("configs/*.yaml")} - {entry.case for entry in BENCHMARKS})
    rows = [[*row, HELD_TO.get(case, "Millrace's own")] for case in others for row in verify(millrace, case)]
    text += "\n## The other shipped cases\n\n"
    text += "A reference that is Millrace's own guards against change, not against error.\n\n"
    text += markdown([*COLUMNS, "The reference is"], rows)

    page = ROOT / "docs" / "validation.md"
    page.write_text(page.read_text().split(MARK)[0] + MARK + text)
    return 1 if "| FAIL |" in text else 0


if __name__ == "__main__":
    sys.exit(main())
