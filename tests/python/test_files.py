"""Reads what the program writes with plain h5py, and builds against its installation."""

import csv
import io
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import PROGRAM, ROOT


@pytest.mark.parametrize("storage", ["copy", "link"])
def test_a_dataset_stacks_the_members_after_its_folder_has_moved(millrace, storage):
    varied = ["--vary", "time.end=1,2", "--vary", "domain.x.cells=24,8", "--vary", "initial.velocity=[0, 0],[y, 0]"]
    millrace("sweep", "cavity.yaml", *varied, "--dataset", storage, settings=["output.fields.every=0.5"])
    folder = Path("out/cavity").rename("moved here")
    with h5py.File(folder / "dataset.h5") as stack:
        velocity = stack["fields/velocity"]
        assert velocity.is_virtual == (storage == "link") and velocity.shape == (4, 5, 24, 24, 3)
        assert list(stack["member"]) == [0, 1, 4, 5]
        assert list(stack["parameters/time.end"]) == [1, 1, 2, 2]
        assert list(stack["parameters/initial.velocity"].asstr()) == ["[0, 0]", "[y, 0]"] * 2
        np.testing.assert_array_equal(stack["time"][1:3], [[0, 0.5, 1, np.nan, np.nan], [0, 0.5, 1, 1.5, 2]])
        assert np.isnan(velocity[1, 3:]).all()
        with h5py.File(folder / "000005/fields/000003.h5") as frame:
            np.testing.assert_array_equal(velocity[3, 3], frame["fields/velocity"])
    with h5py.File(folder / "dataset_2.h5") as stack:
        assert stack["fields/pressure"].shape == (4, 5, 24, 8)
    with open(folder / "sweep.csv") as table:
        assert [row["initial.velocity"] for row in csv.DictReader(table)] == ["[0, 0]", "[y, 0]"] * 4


def test_the_difference_of_two_frames(millrace):
    for end in (1, 2):
        millrace("run", "cavity.yaml", "--output", end, settings=[f"time.end={end}"])
    millrace("compare", "1/final.h5", "2/final.h5", "--diff", "d.h5", code=1)
    a, b, difference = (h5py.File(name)["fields/velocity"][...] for name in ("1/final.h5", "2/final.h5", "d.h5"))
    np.testing.assert_array_equal(difference, a - b)
    assert "d.h5:/fields/velocity" in Path("d.xdmf").read_text()
    assert "being compared" in millrace("compare", "1/final.h5", "2/final.h5", "--diff", "2/final.h5", code=2).stderr


def test_vtk_frames_hold_the_same_values_and_resume(millrace):
    frames = "output.fields={every: 0.5, format: %s}"
    millrace("run", "cavity.yaml", "--output", "plain", settings=["time.end=2", frames % "hdf5"])
    for end in (1, 2):
        millrace("run", "cavity.yaml", settings=[f"time.end={end}", frames % "vtk"])
    assert Path("out/cavity/fields.pvd").read_text().count("<DataSet") == 5
    assert not Path("out/cavity/fields.xdmf").exists()
    millrace("compare", "out/cavity/fields/000004.vtr", "plain/fields/000004.h5", "--rtol", "0")
    millrace("run", "cavity.yaml", "--overwrite", settings=["time.end=0"])
    assert not [*Path("out").rglob("*.vtr"), *Path("out").rglob("*.pvd")]
    Path("cut.vtr").write_text("<VTKFile")
    assert "cut.vtr" in millrace("sample", "cut.vtr", "--line", "0,0", "1,1", code=2).stderr


def test_an_installation_works_after_it_has_moved(millrace):
    def run(*command):
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    run("cmake", "--install", PROGRAM.parent, "--prefix", Path("first").resolve())
    prefix = Path("first").rename("second place").resolve()
    case = run(prefix / "bin/millrace", "example", "cavity")
    assert str(prefix) in case and str(ROOT) not in case
    Path("case.yaml").write_text(case.replace("128", "24"))

    run("cmake", "-S", prefix / "share/millrace/examples/embed", "-B", "embed", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "embed")
    lines = run("embed/embed").splitlines()
    millrace("run", "case.yaml", settings=["time.end=5", "output.fields.every=1"])
    speed = np.linalg.norm(h5py.File("out/cavity/final.h5")["fields/velocity"], axis=-1).max()
    assert len(lines) == 5 and lines[-1].startswith("t = 5:")
    assert float(lines[-1].split()[-1]) == pytest.approx(speed, abs=1e-9)
    assert "absent.yaml" in subprocess.run(["embed/embed", "absent.yaml"], capture_output=True, text=True).stderr

    library = next(prefix.glob("lib*/**/libmillrace.so"))
    run(
        "c++",
        ROOT / "tests/python/steer.cpp",
        f"-I{prefix}/include",
        library,
        f"-Wl,-rpath,{library.parent}",
        "-osteer",
    )
    (forwards, before), (backwards, after) = np.loadtxt(io.StringIO(run("./steer")))
    assert (forwards, backwards) == (1, -1) and before > 0.2 and after < -0.2


def test_sample_derives_fields(millrace):
    millrace("run", "cavity.yaml", settings=["time.end=1"])
    text = millrace("sample", "out/cavity", "--line", "0.5,0", "0.5,1", "--fields", "speed,vorticity").stdout
    lid = list(csv.DictReader(io.StringIO(text)))[-1]
    assert float(lid["speed"]) == pytest.approx(1)
    assert float(lid["vorticity"]) < -10
