"""Runs clang-tidy on all C++ code, given the build folders of the library and of the extension."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1]
GCC_ONLY = "-fno-tree-loop-distribute-patterns"


def units(folder: str, within: str = "") -> Iterator[list[str]]:
    for entry in json.loads(Path(folder, "compile_commands.json").read_text()):
        flags = [word for word in shlex.split(entry["command"])[1:] if word != GCC_ONLY]
        output = flags[flags.index("-o") + 1]
        if output.startswith(within) and "nanobind-static" not in output and "_deps" not in output:
            yield [entry["file"], "--", *flags[: flags.index("-o")]]


def commands(library_build: str, python_build: str) -> list[list[str]]:
    examples = ROOT.glob("examples/cpp/*.cpp")
    return [
        *units(library_build),
        *units(python_build, within="bindings/"),
        *([str(file), "--", "-std=c++20", f"-I{ROOT}/include"] for file in examples),
    ]


def check(arguments: list[str]) -> bool:
    tidy = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", *arguments]
    result = subprocess.run(tidy, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(check, commands(*sys.argv[1:])))
    print(f"clang-tidy: {sum(passed)} of {len(passed)} translation units are clean")
    sys.exit(not all(passed))
