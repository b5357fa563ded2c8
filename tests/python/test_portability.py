"""What differs on macOS and Windows: spawned workers, mapped files, drives and consoles."""

import fnmatch
import gc
import json
import multiprocessing
import ntpath
import os
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import similis
from conftest import CKA, related_pair
from similis import rsa
from similis.io.files import cut_key, write_bytes
from test_formats import WRITERS

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.usefixtures("in_empty_folder")


def test_only_the_platform_file_includes_headers_of_a_system():
    system = re.compile(r"#include <(?!similis/|nanobind/|immintrin|arm_neon)\S+\.h>")
    sources = (p for top in ("src", "include", "bindings") for p in (ROOT / top).rglob("*pp"))
    assert [p.name for p in sources if system.search(p.read_text("utf-8"))] == ["platform.cpp"]


@pytest.mark.parametrize("pattern", ["*/cka*", "measure/[a-m]*/?ka-*[!e]", "*=[0-9].[0-9]*", "*"])
def test_ids_are_matched_as_a_shell_would(pattern):
    expected = [id for id in similis.match("*") if fnmatch.fnmatchcase(id, pattern)]
    assert similis.match(pattern) == expected != []


def test_a_spawned_worker_takes_and_returns_our_objects(X, Y):
    np.savez("a.npz", x=X)
    rdms = rsa.rdm.RDMs(np.random.default_rng(0).random((1, 10)))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(similis.compare, similis.Representation(X), Y).result() == CKA
        scores = pool.submit(similis.pairwise, similis.load("a.npz"), [Y]).result()
        assert (scores.rows, scores.values.item()) == (["x"], CKA)
        measure = similis.make("measure/netrep/procrustes-distance=angular")
        assert pool.submit(measure, X, Y).result() == measure(X, Y)
        assert pool.submit(rsa.rdm.compare, rdms, rdms).result() == pytest.approx(1)
        with pytest.raises(ValueError, match="pairs rows"):
            pool.submit(similis.compare, X, Y[:5]).result()


@pytest.mark.parametrize("name", WRITERS)
def test_no_file_stays_open_or_mapped_after_a_call(name, X, Y, tmp_path):
    """Windows could neither replace nor delete it."""
    WRITERS[name](name, X)
    layers = similis.load(name)
    gc.disable()  # a cycle would hold it until some later time
    try:
        kept = [similis.pairwise(layers, [Y]), similis.permutation_test(layers, Y, permutations=3)]
        with pytest.raises(ValueError, match="rows"):
            similis.pairwise(layers, [Y[:5]])
        del layers
        Path(name).rename("moved")
        if sys.platform == "linux":
            held = [link.resolve() for link in Path("/proc/self/fd").iterdir()]
            assert tmp_path.name not in f"{held} {Path('/proc/self/maps').read_text()}"
    finally:
        gc.enable()
    assert kept[0].values.item() == CKA


def test_a_file_that_cannot_be_replaced_is_kept_and_the_cause_named(monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    Path("s.csv").write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(PermissionError, match=r"open in another program.*s\.csv"):
        write_bytes("s.csv", b"new")
    assert [path.read_bytes() for path in Path().iterdir()] == [b"old"]


def test_the_colon_of_a_drive_starts_no_key(monkeypatch, X):
    np.savez("C", x=X)
    Path("C.npz").rename("C")
    monkeypatch.setattr(os.path, "splitdrive", ntpath.splitdrive)
    assert cut_key(r"C:\runs\a.npz:conv") == (r"C:\runs\a.npz", "conv")
    assert cut_key(r"C:\runs\a.npz")[0] == ""
    with pytest.raises(FileNotFoundError):
        similis.load(r"C:\no\such.npz")


def test_absolute_paths_take_keys_and_globs(cli, tmp_path, X, Y):
    (tmp_path / "run/late").mkdir(parents=True)
    (tmp_path / "run/early").mkdir()
    np.savez("a.npz", x=X, other=Y)
    for folder in ("early", "late"):
        np.save(f"run/{folder}/y.npy", Y)
    _, out, _ = cli("compare", f"{tmp_path / 'a.npz'}:x", tmp_path / "run/*/y.npy", "--json")
    assert json.loads(out)["columns"] == ["early/y", "late/y"]
    assert json.loads(out)["values"] == [[[CKA, CKA]]]
    assert list(similis.load(tmp_path / "a.np?")) == ["a/x", "a/other"]


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_console_that_is_not_utf_8(encoding):
    np.savez("a.npz", **dict(zip(["層", "é"], related_pair(20, 3, 3), strict=True)))
    script = """if True:
        import contextlib, sys
        from similis.cli import main
        for line in ["--help", "rdm --help", "list", "explain cka", "compare a.npz --out s.csv",
                     "compare a.npz --json"]:
            sys.argv = ["similis", *line.split()]
            try:
                main()
            except SystemExit as stop:
                assert not stop.code, line
    """
    printed = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONIOENCODING": encoding}
    ).decode(encoding)
    assert json.loads(printed[printed.rindex("\n{") :])["rows"] == ["層", "é"]
    assert list(similis.Scores.load("s.csv").rows) == ["層", "é"]
