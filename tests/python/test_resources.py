"""What a call takes from its surroundings: BLAS's threads, SLURM's grant, and late workers."""

import json
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_info, threadpool_limits

import similis
from conftest import on_linux, related_pair
from similis import _blas, rsa


def blas_threads():
    held = {library.filepath for library in _blas._libraries()}
    return {found["num_threads"] for found in threadpool_info() if found["filepath"] in held}


def test_blas_is_held_until_the_last_of_two_threads_is_done(register):
    X, Y = related_pair(400, 30, 30)
    similis.compare(X, Y, "cca")
    inside, seen = [threading.Event(), threading.Event()], []
    first_is_done = threading.Event()

    def overlap(k, x, y):
        inside[k].set()
        assert (first_is_done if k else inside[1]).wait(60)
        seen.append(blas_threads())
        return 0.0

    def call(k):
        assert k == 0 or inside[0].wait(60)
        similis.pairwise([X], [Y], ["cca", f"measure/mine/overlap{k}"], threads=1)
        first_is_done.set()

    for k in range(2):
        register(f"measure/mine/overlap{k}", lambda x, y, k=k: overlap(k, x, y))
    # The main thread is now the only one that threadpoolctl lets set OpenBLAS.
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(2) as pool:
        list(pool.map(call, range(2)))
        assert seen == [{1}, {1}]
        assert blas_threads() == {2}


def test_a_call_leaves_other_threads_free_to_limit_blas():
    def limited():
        with threadpool_limits(3, "blas"):
            return blas_threads()

    similis.compare(*related_pair(400, 30, 30), "cca")
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(limited).result() == {3}


@pytest.mark.parametrize("api", ["mkl", "openblas"])
def test_a_limit_for_each_thread_is_held_and_restored_in_each(run_python, api):
    script = f"""
        import ctypes, json, threading, types, numpy as np, similis
        from similis import _blas

        limits = dict()
        def swap(limit):
            own = limits.setdefault(threading.get_native_id(), [7])
            own.append(limit)
            return own[-2]
        def get():
            return limits.get(threading.get_native_id(), [7])[-1]
        number = ctypes.c_int
        symbols = types.SimpleNamespace(
            MKL_Set_Num_Threads_Local=ctypes.CFUNCTYPE(number, number)(swap),
            omp_set_num_threads=ctypes.CFUNCTYPE(number, number)(swap),
            omp_get_max_threads=ctypes.CFUNCTYPE(number)(get),
        )
        mock = types.SimpleNamespace(internal_api="{api}", threading_layer="openmp", dynlib=symbols)
        _blas._libraries = lambda: [mock]
        layers = list(np.random.default_rng(0).normal(size=(12, 300, 40)))
        for _ in range(50):
            if len(limits) < 2:
                similis.pairwise(layers, None, "cca", threads=2)
        print(json.dumps(list(limits.values())))
    """
    histories = json.loads(run_python(script, OPENBLAS_NUM_THREADS="1"))
    assert len(histories) == 2
    for history in histories:
        assert (set(history[::2]), set(history[1::2]), history[-1]) == ({7}, {1}, 7)


@on_linux
def test_slurms_grant_sets_the_defaults(run_python):
    script = """
        import os, numpy as np, similis
        X = np.random.default_rng(0).normal(size=(1000, 20))
        before = len(os.listdir("/proc/self/task"))
        similis.compare(X, X[::-1], "cka-kernel=rbf")
        print(len(os.listdir("/proc/self/task")) - before, similis._core.default_memory_limit())
    """
    slurm = {"SLURM_CPUS_PER_TASK": "1", "SLURM_MEM_PER_CPU": "800"}
    unset = {"OMP_NUM_THREADS": "", "SIMILIS_NUM_THREADS": ""}
    started, limit = map(int, run_python(script, **slurm, **unset).split())
    assert started == 0
    assert 200 * 2**20 < limit < 400 * 2**20


LAYERS = [related_pair(40, 4, 1, seed)[0] for seed in range(8)]
VOLUME = np.random.default_rng(0).normal(size=(5, 125)), np.ones((5, 5, 5)), range(5)
MODELS = np.random.default_rng(1).random((2, 10))
CALLS = {
    "grid": lambda client: similis.pairwise(LAYERS, client=client).values,
    "permutations": lambda client: similis.permutation_test(*LAYERS[:2], client=client).null,
    "searchlight": lambda client: rsa.searchlight.score(
        *VOLUME, MODELS, labels=False, client=client
    ),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_workers_that_come_late_are_awaited_and_all_used(call, monkeypatch):
    from similis.run import cluster

    said, workers, on_worker = threading.Event(), set(), cluster.on_worker

    def slow_while_alone(options):
        from distributed import get_worker

        workers.add(get_worker().name)
        time.sleep(0.2 * (len(workers) < 2))
        return on_worker(options)

    def start_workers():
        assert said.wait(60)
        local.scale(1)
        while not workers and said.is_set():
            time.sleep(0.01)
        local.scale(2)

    monkeypatch.setattr(cluster, "on_worker", slow_while_alone)
    settings = {
        "processes": False,
        "protocol": "tcp",
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with (
        LocalCluster(n_workers=0, threads_per_worker=1, **settings) as local,
        Client(local, set_as_default=False) as client,
        ThreadPoolExecutor(1) as pool,
        warnings.catch_warnings(action="always"),
    ):
        warnings.showwarning = lambda text, *_, **__: "no workers yet" in str(text) and said.set()
        starting = pool.submit(start_workers)
        try:
            remote = call(client)
        finally:
            said.clear()
        starting.result()
    assert len(workers) == 2
    np.testing.assert_allclose(remote, call(None), atol=1e-12)


def test_float64_keeps_its_digits_when_it_arrives_unaligned_or_swapped():
    X, Y = related_pair(50, 5, 5)
    unaligned = np.frombuffer(b".." + X.tobytes(), offset=2).reshape(X.shape)
    for arrived in (unaligned, X.astype(">f8")):
        assert similis.compare(arrived, Y) == similis.compare(X, Y)
