"""Reads the pixels of the pictures."""

import base64
from pathlib import Path
from xml.etree import ElementTree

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


@pytest.mark.parametrize(
    ("mover", "colour"),
    [
        ("bodies.pin={type: sphere, center: [0.25, 0.3], radius: 0.15, motion: {translate: [t/2, 0]}}", GREY),
        ("particles.dust={points: [[0.25, 0.3]], response_time: 1e9, velocity: [0.5, 0], every: 0.5}", (255, 255, 255)),
    ],
)
def test_a_movie_follows_what_moves(millrace, mover, colour):
    settings = [
        "boundaries={x: wall, y: wall}",
        "scalars.c={diffusivity: 0}",
        "time={end: 1}",
        "output.fields.every=0.5",
    ]
    millrace("run", "cavity.yaml", settings=[*settings, mover])
    millrace("plot", "out/cavity", "--field", "c", "--movie", "films/a.gif", "--fps", 4)
    film = Image.open("films/a.gif")
    assert (film.n_frames, film.info["duration"]) == (3, 250)
    for number in range(3):
        film.seek(number)
        film.convert("RGB").save("still.png")
        area = plot_area(has_colour("still.png", GREY) | has_colour("still.png", PURPLE))
        found = has_colour("still.png", colour)[area]
        middle = np.median(np.nonzero(found), axis=1) / found.shape
        assert middle == pytest.approx([0.7, 0.25 + number / 4], abs=0.01)
    millrace("plot", "out/cavity", "--movie", "a.mp4", "--width", 401)
    assert b"ftyp" in Path("a.mp4").read_bytes()[:12]
    assert ".gif or .mp4" in millrace("plot", "out/cavity", "--movie", "a.avi", code=2).stderr
    assert "2D" in millrace("plot", "out/cavity", "--view", "3d", code=2).stderr


def test_a_view_in_3d_colours_a_body_by_its_pressure(millrace):
    """At rest under gravity, the pressure is high below. The isosurface is a level plane, above the body."""
    settings = [
        "domain.z={range: [0, 1], cells: 24}",
        "boundaries={x: wall, y: wall, z: wall}",
        "forcing.acceleration=[0, 0, -1]",
        "bodies.ball={type: sphere, center: [0.5, 0.5, 0.5], radius: 0.3}",
        "scalars.height={diffusivity: 0, initial: z}",
        "time={max_steps: 2}",
        "checks=null",
    ]
    millrace("run", "cavity.yaml", settings=settings)

    def look(*options):
        millrace("plot", "out/cavity", "--view", "3d", "--width", 400, "--output", "view.png", *options)
        pixels = np.asarray(Image.open("view.png").convert("RGB"), dtype=int)
        red, green, blue = np.moveaxis(pixels[:, : 3 * pixels.shape[1] // 4], 2, 0)
        return red - blue > 40, blue - red > 40, (green - red > 5) & (green - blue > 5)

    own = np.asarray(Image.open("out/cavity/final.png").convert("RGB"), dtype=int)
    body = np.ptp(own[:, : 3 * own.shape[1] // 4], axis=2) > 20
    assert 0.02 < body.mean() < 0.5  # a slice would fill the picture with colour

    high, low, plane = look("--camera=-90,0")
    assert np.nonzero(high)[0].min() > np.nonzero(low)[0].max()
    assert high.sum() == pytest.approx(low.sum(), rel=0.2)
    assert high.mean() > 0.1 > 0.01 > plane.mean()
    high, low, plane = look("--camera=-90,80", "--isosurface", "height=0.9")
    assert plane.mean() > 0.4
    assert not (high | low).any()


def test_an_exported_body_moves_with_the_frames(millrace):
    body = "bodies.pin={type: sphere, center: [0.25, 0.3], radius: 0.15, motion: {translate: [t/2, 0]}}"
    millrace("run", "cavity.yaml", settings=[body, "time={end: 1}", "output.fields.every=1"])
    millrace("export", "out/cavity")
    for number, middle in enumerate([0.25, 0.75]):
        points = ElementTree.parse(f"out/cavity/vtk/bodies/pin/{number:06}.vtp").find(".//Points/DataArray")
        x = np.frombuffer(base64.b64decode(points.text)[8:])[::3]
        assert [x.min(), x.max()] == pytest.approx([middle - 0.15, middle + 0.15], abs=0.002)
