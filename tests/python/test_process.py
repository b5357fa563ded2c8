"""Living in a user's process: forks, threads, PyTorch, Ctrl-C, progress and the memory limit."""

import importlib
import importlib.util
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import oracle
import similis
from conftest import on_linux, on_posix

NAMES = ["cka", "cka-kernel=rbf-hsic=song", "cka-prep=zscore"]


@on_linux  # the libraries of macOS do not survive a fork
def test_a_forked_worker(run_python):
    script = f"""
        import multiprocessing, oracle, similis
        X, Y = oracle.related_pair(1500, 40, 50)
        def work(name):
            return similis.compare(X, Y, name, threads=2)
        expected = [work(name) for name in {NAMES}]
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(work, {NAMES}) == expected)
    """
    assert run_python(script).strip() == "True"


def test_several_threads_share_a_representation():
    X, Y = oracle.related_pair(1100, 40, 50)
    expected = [similis.compare(X, Y, name) for name in NAMES]
    shared = similis.Representation(X)
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(6) as pool:
        before = threadpool_info()
        values = list(pool.map(lambda name: similis.compare(shared, Y, name), NAMES * 8))
        assert threadpool_info() == before
    assert values == expected * 8


@pytest.mark.skipif(importlib.util.find_spec("torch") is None, reason="PyTorch is not installed")
@pytest.mark.parametrize("imports", ["torch, similis", "similis, torch"])
def test_beside_pytorch(run_python, imports):
    script = f"""
        import {imports}
        torch.manual_seed(0)
        X = torch.randn(1200, 64, requires_grad=True)
        Y = (X @ torch.randn(64, 256)).relu()
        threads = torch.get_num_threads()
        for name in {NAMES}:
            for kind in (torch.float32, torch.bfloat16, torch.float16):
                x, y = X.to(kind), Y.to(kind).T.contiguous().T
                exact = similis.compare(*(z.detach().double().numpy() for z in (x, y)), name)
                print(abs(similis.compare(x, y, name) - exact))
            (Y @ Y.T).sum().backward(retain_graph=True)
        assert torch.get_num_threads() == threads
    """
    errors = np.array(run_python(script).split(), dtype=float)
    assert len(errors) == 9
    assert errors.max() < 1e-5


@pytest.mark.parametrize("name", ["cka-kernel=rbf", "distance_correlation", "sparse_hsic-topk=2"])
def test_ctrl_c_stops_a_call_that_would_take_hours(run_python, name):
    script = f"""
        import signal, threading, numpy as np, similis
        signal.signal(signal.SIGINT, signal.default_int_handler)
        X = np.random.default_rng(0).normal(size=(2_000_000, 4))
        threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
        try:
            similis.compare(X, X[::-1], "{name}")
        except KeyboardInterrupt:
            print(round(similis.compare(X[:3000], X[:3000].copy(), "cka-kernel=rbf"), 9))
    """
    assert run_python(script).strip() == "1.0"


def test_progress_rises_to_one_and_can_stop_the_call():
    X, Y = oracle.related_pair(9000, 16, 16)
    shares = []
    similis.compare(X, Y, "cka-kernel=(rbf-sigma=1)", progress=shares.append)
    assert shares == sorted(shares)
    assert shares[0] >= 0
    assert shares[-1] == 1
    with pytest.raises(ZeroDivisionError):
        similis.compare(X, Y, "cka-kernel=(rbf-sigma=1)", progress=lambda share: share / 0)


@pytest.mark.parametrize(
    ("shape", "dtype", "name"),
    [
        ((200_000, 64), "float64", "cka"),
        ((200, 1_000_000), "float32", "cka"),
        ((50_000, 128), "float32", "cka-kernel=(rbf-sigma=4)"),
    ],
)
def test_large_inputs_keep_to_the_memory_limit(peak_growth, shape, dtype, name):
    setup = f"""
        X, Y = np.random.default_rng(0).random((2, *{shape}), dtype="{dtype}")
        Y += X
    """
    value, growth = peak_growth(setup, f"similis.compare(X, Y, '{name}', memory_limit='300MB')")
    assert 0.45 < value < 1
    assert growth < 300e6


def test_a_plan_that_cannot_fit_is_refused_with_its_size():
    X = np.random.default_rng(0).normal(size=(200_000, 2))
    with pytest.raises(similis.MemoryLimitError, match=r"3\.2 GB.*limit is 300 MB; raise"):
        similis.compare(X, X, "sparse_hsic", memory_limit="300MB")
    with pytest.raises(MemoryError, match="GB"):
        similis.compare(X, X, route="samples", memory_limit="300MB")


def test_caches_are_dropped_to_make_room():
    layers = list(np.random.default_rng(0).normal(size=(8, 300, 4)))
    name = "sparse_hsic-topk=200"  # about 2 MB for each layer
    tight = similis.pairwise(layers, measures=name, memory_limit="6MB", threads=1)
    np.testing.assert_array_equal(tight.values, similis.pairwise(layers, measures=name).values)


def test_an_unknown_simd_level_is_refused(run_python):
    script = """
        import similis
        try:
            similis.compare([1, 2, 3], [1, 2, 4])
        except ValueError as error:
            print(error)
    """
    assert "SIMILIS_SIMD is 'mmx'" in run_python(script, SIMILIS_SIMD="mmx")


@pytest.mark.parametrize(
    ("statement", "unwanted"),
    [
        ("from similis import *", ("pandas", "matplotlib", "scipy", "rich", "typer")),
        ("import similis.cli", ("numpy",)),
    ],
)
def test_importing_loads_no_heavy_library(run_python, statement, unwanted):
    script = f"""
        import sys
        {statement}
        print([name for name in {unwanted} if name in sys.modules])
    """
    assert run_python(script).strip() == "[]"


@on_posix
def test_each_public_name_can_be_the_first_one_used(run_python):
    script = """
        import os, sys, numpy, similis
        for name in similis.__all__:
            if os.fork() == 0:
                getattr(similis, name)
                sys.exit()
            print(os.wait()[1], flush=True)
    """
    assert run_python(script).split() == ["0"] * len(similis.__all__)


def test_module_paths_of_the_release_still_import():
    from similis import _moved

    for old in _moved._MOVED:
        importlib.import_module(f"similis.{old}")
    assert importlib.import_module("similis.plot.heat_map").plot_scores.__name__ == "plot_scores"
