"""Reads the pixels of the pictures."""

from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT
from PIL import Image

PURPLE, YELLOW, BLUE, RED, GREY = (68, 1, 84), (253, 231, 37), (33, 102, 172), (178, 24, 43), (115, 115, 115)


def has_colour(path, colour):
    return np.abs(np.asarray(Image.open(path).convert("RGB"), dtype=int) - colour).max(axis=2) < 8


def plot_area(mask):
    """Without the colour bar, which stands apart on the right."""
    columns = np.flatnonzero(mask.sum(axis=0) > mask.shape[0] / 5)
    columns = columns[: np.argmax(np.diff(columns, append=10**6) > 10) + 1]
    rows = np.flatnonzero(mask[:, columns].mean(axis=1) > 0.2)
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


@pytest.mark.parametrize("form", ["hdf5", "vtk"])
def test_a_step_and_a_body_lie_where_they_are_on_a_stretched_grid(millrace, form):
    settings = [
        "domain.x={range: [0, 2], cells: 200, stretch: {tanh: 1.5, toward: min}}",
        "scalars.dye={diffusivity: 0, initial: x < 0.5}",
        "bodies.pin={type: sphere, center: [1.5, 0.7], radius: 0.2}",
        "time={end: 0}",
        f"output.fields.format={form}",
    ]
    millrace("run", "cavity.yaml", settings=settings)
    millrace("plot", next(Path("out/cavity/fields").iterdir()), "--field", "dye", "--output", "dye.png")
    dyed, body = has_colour("dye.png", YELLOW), has_colour("dye.png", GREY)
    area = plot_area(dyed | body | has_colour("dye.png", PURPLE))
    height, width = dyed[area].shape
    assert width / height == pytest.approx(2, rel=0.01)
    assert dyed[area].mean() == pytest.approx(0.25, abs=0.01)
    rows, columns = np.nonzero(body[area])
    assert [2 * columns.mean() / width, 1 - rows.mean() / height] == pytest.approx([1.5, 0.7], abs=0.005)
    assert 2 * body[area].mean() == pytest.approx(np.pi * 0.2**2, rel=0.03)
    assert has_colour("out/cavity/final.png", GREY).mean() > 0.02


def test_all_frames_share_one_diverging_scale(millrace):
    source = 'scalars.c={diffusivity: 0, source: "if(x < 0.5, -1, 1)"}'
    settings = [source, "boundaries={x: wall, y: wall}", "time={end: 2}", "output.fields.every=1"]
    millrace("run", "cavity.yaml", settings=settings)
    folder = Path(millrace("plot", "out/cavity", "--frames", "--field", "c").stdout.strip())
    pictures = sorted(folder.iterdir())
    assert [picture.name for picture in pictures] == ["000000.png", "000001.png", "000002.png"]
    assert len({Image.open(picture).size for picture in pictures}) == 1
    for colour in (BLUE, RED):
        assert [has_colour(picture, colour).mean() > 0.1 for picture in pictures] == [False, False, True]


def test_curves_points_and_other_formats(millrace):
    millrace("run", "cavity.yaml", settings=["time.end=5"])
    reference = ROOT / "configs" / "reference" / "botella_peyret_u.csv"
    millrace("plot", "out/cavity", "--line", "0.5,0", "0.5,1", "--field", "u", "--output", "line.png")
    millrace("plot", "out/cavity", "--reference", reference, "--output", "points.png")
    assert has_colour("line.png", (0, 115, 179)).sum() > 3000
    assert has_colour("points.png", (0, 0, 0)).sum() > has_colour("line.png", (0, 0, 0)).sum() + 2000
    millrace("plot", "out/cavity", "--history", "kinetic_energy,dissipation", "--output", "two.png")
    assert has_colour("two.png", (214, 94, 0)).sum() > 3000
    for name, start in (("a.pdf", b"%PDF"), ("a.svg", b"<?xml")):
        millrace("plot", "out/cavity", "--streamlines", "--output", name)
        assert Path(name).read_bytes().startswith(start)

    for options, message in [
        ("--field sped", "did you mean 'speed'"),
        ("--history energy", "kinetic_energy"),
        ("--history dt --from 9", "no finite value"),
        ("--slice z=0", "2D"),
        ("--range 1,0", "increase"),
        ("--window 2,3,0,1", "outside"),
        ("--output a.gif", ".png"),
        (f"--line 0,0 1,1 --reference {reference}", "not on the line"),
    ]:
        assert message in millrace("plot", "out/cavity", *options.split(), code=2).stderr


def test_a_blow_up_leaves_a_picture(millrace):
    millrace("run", "cavity.yaml", settings=["time.dt=1"], code=3)
    millrace("plot", "out/cavity")
    assert has_colour("out/cavity/diverged.png", PURPLE).any()
