"""Runs clang-tidy on each of the project's translation units in the given build folders, once."""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).parents[1]
GCC_ONLY = "-fno-tree-loop-distribute-patterns"


def commands(folders: list[str]) -> list[list[str]]:
    units: dict[str, list[str]] = {}
    for folder in folders:
        for entry in json.loads(Path(folder, "compile_commands.json").read_text()):
            flags = [word for word in shlex.split(entry["command"])[1:] if word != GCC_ONLY]
            output = flags[flags.index("-o") + 1]
            if "nanobind-static" not in output and "_deps" not in output:
                units.setdefault(output, [entry["file"], "--", *flags[: flags.index("-o")]])
    examples = ROOT.glob("examples/cpp/*.cpp")
    return [*units.values(), *([str(f), "--", "-std=c++20", f"-I{ROOT}/include"] for f in examples)]


def check(arguments: list[str]) -> bool:
    tidy = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", *arguments]
    result = subprocess.run(tidy, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


if __name__ == "__main__":
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(check, commands(sys.argv[1:])))
    print(f"clang-tidy: {sum(passed)} of {len(passed)} translation units are clean")
    sys.exit(not all(passed))
