import contextlib
import doctest
import os
import subprocess
import sys
import textwrap
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# PyTorch's idle threads would spin, and take the cores from the tests that run beside them.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")


on_posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, pipes or limits of POSIX")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc, or bytes as file names")

ANIMALS = np.array(["ant", "bee", "cat", "dog", "eel", "fox"])
SHUFFLE = [3, 0, 5, 1, 4, 2]
CKA = pytest.approx(0.581134, abs=1e-6)  # of the fixtures X and Y


def related_pair(n, p, q, seed=0):
    """Two inputs with offsets that share a signal of rank 3."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(n, 3))
    return [signal @ rng.normal(size=(3, k)) + rng.normal(size=(n, k)) + 1 for k in (p, q)]


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture
def X():
    return np.array([[1, 0], [2, 1], [0, 3], [4, 1], [3, 5], [6, 2]], dtype=float)


@pytest.fixture
def Y():
    return np.array([[2, 1], [1, 1], [0, 4], [5, 0], [2, 3], [4, 4]], dtype=float)


@pytest.fixture
def in_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@contextlib.contextmanager
def notes():
    """The texts of the `InputWarning`s that the block gives, once it has ended."""
    import similis

    said = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", similis.InputWarning)
        yield said
    said += [str(w.message) for w in caught if issubclass(w.category, similis.InputWarning)]


def departures(text, names):
    """Runs the `>>>` examples of a text on these names, and reports where they print otherwise."""
    test = doctest.DocTestParser().get_doctest(text, {}, "the example", None, 0)
    test.globs = names
    report = []
    doctest.DocTestRunner(False).run(test, out=report.append, clear_globs=False)
    return "".join(report)


@pytest.fixture
def register():
    """similis.register, for the length of one test."""
    import similis

    before = set(similis.match("*"))
    yield similis.register
    for id in set(similis.match("*")) - before:
        similis.unregister(id)


class Explosive:
    """Unpickling it would make a file."""

    def __reduce__(self):
        return Path("exploded").touch, ()


def plain_cka(X, Y):
    X, Y = X - X.mean(0), Y - Y.mean(0)
    return ((X.T @ Y) ** 2).sum() / (((X.T @ X) ** 2).sum() * ((Y.T @ Y) ** 2).sum()) ** 0.5


@pytest.fixture
def run_python(tmp_path):
    """Runs a script in a fresh interpreter, and returns what it printed."""

    def run(script, **environment):
        result = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(script)],
            env=os.environ | {"PYTHONPATH": str(Path(__file__).parent)} | environment,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


@pytest.fixture
def peak_growth(run_python):
    """An expression's value in a fresh interpreter, and by how many bytes it raised the peak."""
    if sys.platform != "linux":
        pytest.skip("reads the peak from /proc")

    def measure(setup, expression):
        script = """
            import pathlib, re, numpy as np, similis
            def peak():
                status = pathlib.Path("/proc/self/status").read_text()
                return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", status)[1])
        """
        parts = [script, setup, f"before = peak(); print({expression}, peak() - before)"]
        return map(float, run_python("\n".join(map(textwrap.dedent, parts))).split())

    return measure


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs the command line in an empty folder, and returns its status, output and errors."""
    import similis
    from similis.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["similis", *map(str, arguments)])
        notes_shown = warnings.catch_warnings(action="default", category=similis.InputWarning)
        with notes_shown, pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def real_data():
    folder = os.environ.get("SIMILIS_REAL_DATA")
    if not folder:
        pytest.skip("SIMILIS_REAL_DATA does not name the folder of the 92-image RDMs")
    return Path(folder)
