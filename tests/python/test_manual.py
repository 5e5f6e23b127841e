"""Runs the commands, cases and Python in the manual, a page at a time, in order. A page's Python is one script."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT, skip_if_not_built

# The first would run these tests again. ParaView itself is tested in tests/paraview.
STAND_INS = {
    "scripts/test.sh": f"test -x '{ROOT}/scripts/test.sh'",
    "scripts/run.sh": f"exec '{ROOT}/scripts/run.sh' \"$@\""
    if PROGRAM.parent == ROOT / "build"
    else 'millrace run "$@"',
    "build/paraview": 'test -f "$1"',
    "build/millrace": f"exec '{PROGRAM}' \"$@\"",
}


def run(command):
    result = subprocess.run(command, capture_output=True, text=True)
    skip_if_not_built(result.stderr)
    assert result.returncode == 0, f"{command[-1]}\n{result.stdout}{result.stderr}"


PAGES = ["README.md", *(f"docs/{name}.md" for name in ("tutorial", "how-to", "pictures", "sweeps", "python"))]


@pytest.mark.parametrize("page", PAGES)
def test_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path / 'build'}:{os.environ['PATH']}")
    Path("configs").symlink_to(ROOT / "configs")
    for name, command in STAND_INS.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(f"#!/bin/sh\n{command}\n")
        Path(name).chmod(0o755)

    blocks = re.findall(r"(?s)```(\w*)\n(.*?)```", (ROOT / page).read_text())
    assert blocks
    if script := "\n".join(text for language, text in blocks if language == "python"):
        blocks = [*(block for block in blocks if block[0] != "python"), ("python", script)]
    for language, text in blocks:
        if language == "yaml":
            name = re.match(r"# (\w+\.yaml)", text)
            Path(name[1] if name else "snippet.yaml").write_text(text)
            run([PROGRAM, "check", name[1] if name else "snippet.yaml"])
        elif language != "text":
            run([*{"sh": ["bash", "-euo", "pipefail"], "python": [sys.executable]}[language], "-c", text])


def test_the_readme_shows_the_case_that_it_runs():
    readme = (ROOT / "README.md").read_text()
    case = (ROOT / re.search(r"scripts/run.sh (\S+)", readme)[1]).read_text()
    assert re.search(r"(?s)```yaml\n(.*?)```", readme)[1] == case[case.index("parameters:") : case.index("checks:")]


def test_links_lead_somewhere_and_pictures_stay_small():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target, heading in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name}: {target}"
            if heading:
                titles = re.findall(r"(?m)^#+ (.*)", linked.read_text())
                assert heading in {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}, (
                    page.name
                )
    assert 0 < sum(picture.stat().st_size for picture in ROOT.glob("docs/pictures/*")) < 3e6


def test_each_shipped_case_has_checks_and_says_how_long_it_takes(millrace):
    names = [line.split()[0] for line in millrace("example").stdout.splitlines()]
    assert names == sorted(case.stem for case in ROOT.glob("configs/*.yaml"))
    for name in names:
        text = millrace("example", name).stdout
        assert "\nchecks:\n" in text
        assert re.search(r"Takes\s+[\d.]+\s+(s|min)", text)
    Path("elsewhere.yaml").write_text(millrace("example", "sphere").stdout)
    millrace("check", "elsewhere.yaml", settings=["parameters.N=8"])
    assert "did you mean 'cavity'" in millrace("example", "cavty", code=2).stderr
