"""Bodies from arrays and pictures, as NumPy and Pillow save them."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

SOLID = np.zeros((8, 10), bool)
SOLID[1:3, 4:9] = True
BOUNDS = "[0.4, 0.9] x [0.1, 0.3]"


def check(millrace, name, code=0):
    return millrace(
        "check", "cavity.yaml", settings=[f"bodies.a={{type: voxels, file: {name}, spacing: 0.1}}"], code=code
    )


def bounds(millrace, name):
    return re.search("bounds +(.*)", check(millrace, Path(name).resolve()).stdout)[1]


@pytest.mark.parametrize("kind", ["?", "u1", ">i2", "<i8", "<f2", ">f4", "<f8"])
@pytest.mark.parametrize("order", "CF")
def test_arrays_of_any_type_and_order(millrace, kind, order):
    np.save("a.npy", np.array(np.where(SOLID, 1, -0.0), dtype=kind, order=order))
    assert bounds(millrace, "a.npy") == BOUNDS


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "I;16"])
def test_pictures_stand_upright(millrace, mode):
    rows = SOLID[::-1]
    labels = Image.fromarray(rows.astype(np.uint16 if mode == "I;16" else np.uint8))
    (Image.fromarray(rows) if mode == "1" else labels.convert(mode)).save("a.png")
    assert bounds(millrace, "a.png") == BOUNDS


def test_what_is_no_image_is_refused(millrace):
    np.save("text.npy", np.array([["a"]]))
    np.save("line.npy", np.ones(4))
    np.save("empty.npy", np.zeros((2, 2)))
    Image.fromarray(SOLID).save("cut.png")
    Path("cut.png").write_bytes(Path("cut.png").read_bytes()[:50])
    for name, cause in {
        "text.npy": "type",
        "line.npy": "axes",
        "empty.npy": "all its values",
        "cut.png": "damaged",
    }.items():
        assert cause in check(millrace, Path(name).resolve(), code=2).stderr
