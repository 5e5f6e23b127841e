"""What the build says on other people's machines, with scripts in place of NVIDIA's programs."""

import os
import subprocess

import pytest
from conftest import ROOT


@pytest.fixture
def machine(tmp_path):
    def run(command, **programs):
        for name, script in programs.items():
            path = tmp_path / name.replace("_", "-")
            path.write_text(f"#!/bin/sh\n{script}\n")
            path.chmod(0o755)
        environment = {key: value for key, value in os.environ.items() if key != "CUDAARCHS"}
        environment["PATH"] = f"{tmp_path}:{environment['PATH']}"
        return subprocess.run(["bash", "-c", command], cwd=ROOT, env=environment, capture_output=True, text=True)

    return run


ADVISE = "set -euo pipefail; source scripts/packages.sh; source scripts/cuda_advice.sh; advise_on_cuda"


@pytest.mark.parametrize("label", ["CUDA Version", "CUDA UMD Version"])
def test_an_old_toolkit_gets_a_command_that_is_not_run(machine, label):
    said = machine(
        ADVISE,
        nvidia_smi=f"echo '| Driver Version: 590.1  {label}: 13.1 |'",
        nvcc="echo 'Cuda compilation tools, release 11.8, V11.8.89'",
        apt_cache="echo '  Candidate: 13.1.0-1'",
        apt_get="echo ran",
    )
    assert said.returncode == 0
    assert "CUDA 11.8 is too old" in said.stdout and "sudo apt-get install cuda-toolkit-13-1" in said.stdout
    assert "ran" not in said.stdout + said.stderr


def test_an_old_driver_is_named_and_a_sound_machine_is_left_alone(machine):
    assert "only CUDA 12.2" in machine(ADVISE, nvidia_smi="echo 'CUDA Version: 12.2'", nvcc="exit 1").stdout
    assert machine(ADVISE, nvcc="echo 'release 12.10, V12.10.1'").stdout == ""


@pytest.mark.parametrize("card", ["6.1", "99.0"])
def test_a_card_that_the_toolkit_cannot_serve_gives_a_build_for_the_cpu(machine, tmp_path, card):
    configure = f"cmake -G Ninja -B {tmp_path}/build -DMILLRACE_VTK=OFF -DMILLRACE_MPI=OFF"
    automatic = machine(configure, nvidia_smi=f"echo {card}")
    assert automatic.returncode == 0 and "building for the CPU only, because" in automatic.stderr
    assert "MILLRACE_CUDA is ON, but" in machine(configure + " -DMILLRACE_CUDA=ON").stderr


def test_a_missing_library_gives_the_line_of_the_readme(machine, tmp_path):
    result = machine(f"cmake -G Ninja -B {tmp_path}/build -DMILLRACE_CUDA=OFF -DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON")
    line = (ROOT / "README.md").read_text().split("That needs `")[1].split("`")[0]
    assert result.returncode != 0 and "fmt was not found" in result.stderr and line in result.stderr
