#!/usr/bin/env python3
"""Runs clang-tidy on every source of a build, reading those that nvcc compiles as CUDA.

Usage: tidy.py BUILD_FOLDER [PART_OF_A_PATH...]
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def clang_options(command: str, stubs: Path) -> list[str]:
    """Keeps the definitions and include folders of a GCC or nvcc command."""
    words = shlex.split(command.replace("-isystem=", "-isystem").replace("-isystem ", "-isystem"))
    options = ["-std=c++20", "-fopenmp", *(word for word in words if word.startswith(("-D", "-I", "-isystem")))]
    options.append(f"-isystem{stubs}")
    compiler = next((Path(word) for word in words if Path(word).name == "nvcc"), None)
    if compiler is None:
        return options
    toolkit = compiler.resolve().parent.parent
    cuda = ["-x", "cuda", "--cuda-host-only", "-nocudalib", "-Wno-unknown-cuda-version", f"--cuda-path={toolkit}"]
    return [*options, *cuda, f"-isystem{toolkit}/include/cccl"]


def tidy(files: list[str], options: tuple[str, ...], scratch: Path) -> bool:
    """Most of the time goes on library headers, so the files share one unit unless their private names clash."""
    with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=scratch) as unit:
        unit.write("".join(f'#include "{file}"  // NOLINT(bugprone-suspicious-include)\n' for file in files))
        unit.flush()
        checks = ["--checks=-bugprone-chained-comparison"] if "/tests/" in files[0] else []  # Catch2 expands to one
        command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT}/.clang-tidy", *checks, unit.name, "--", *options]
        result = subprocess.run(command, capture_output=True, text=True)
    if len(files) > 1 and "clang-diagnostic-error" in result.stdout:
        print(
            f"names clash, so {len(files)} files are split:",
            *(line for line in result.stdout.splitlines() if "clang-diagnostic-error" in line),
            sep="\n",
            flush=True,
        )
        half = len(files) // 2
        return tidy(files[:half], options, scratch) & tidy(files[half:], options, scratch)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def sources_in(file: str) -> list[str]:
    """A unity build compiles several through one."""
    return re.findall(r'#include "(.*)"', Path(file).read_text()) if "/Unity/" in file else [file]


def main() -> int:
    entries = json.loads((Path(sys.argv[1]) / "compile_commands.json").read_text())
    commands = {file: entry["command"] for entry in entries for file in sources_in(entry["file"])}
    for stand_in in ROOT.glob("[ps]*/**/no_*.cpp"):  # a build with all libraries leaves them out
        commands.setdefault(str(stand_in), f"-I{ROOT}")
    files = [file for file in commands if any(part in file for part in sys.argv[2:] or [""])]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        scratch = Path(folder)
        for header in ("texture_fetch_functions.h", "curand_mtgp32_kernel.h"):  # clang wants them; CUDA may lack them
            (scratch / header).touch()
        # Debian lets only one LLVM have its OpenMP installed, so clang reads GCC's header, less one attribute.
        omp = subprocess.check_output(["g++", "-print-file-name=include/omp.h"], text=True).strip()
        (scratch / "omp.h").write_text(f'#define __malloc__(...) __malloc__\n#include "{omp}"\n#undef __malloc__\n')
        groups: dict[tuple[str, bool], list[str]] = {}
        for file in files:
            part = Path(file).relative_to(ROOT).parts
            has_own_entry_point = (
                part[1] == "fuzz"
                or part[1:] == ("support", "main.cpp")
                or Path(file).name.startswith(("no_", "faulty_"))
            )
            groups.setdefault((file if has_own_entry_point else part[0], "nvcc" in commands[file]), []).append(file)

        def tidy_group(group: list[str]) -> bool:
            options = dict.fromkeys(option for file in group for option in clang_options(commands[file], scratch))
            return tidy(group, tuple(options), scratch)

        passed = all(list(pool.map(tidy_group, sorted(groups.values(), key=len, reverse=True))))
    print(f"clang-tidy: {len(files)} files, {'all' if passed else 'not all'} clean")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
