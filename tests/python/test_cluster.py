"""A real scheduler and two worker processes, on loopback."""

import json
import os

import dask.array
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

import similis
from conftest import plain_cka, related_pair
from similis import rsa

LAYERS = {f"l{k}": related_pair(120, 20, 1, k)[0] for k in range(9)}


@pytest.fixture(scope="module")
def client():
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**settings) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.mark.parametrize("permutations", [0, 45])
def test_a_grid_gives_the_local_result(client, permutations):
    arguments = LAYERS, None, ["cka", "svcca", "ridge-lambda=1-r2-cv=3folds"]
    settings = {"permutations": permutations, "seed": 3, "groups": np.arange(120) // 12}
    local, remote = (
        similis.pairwise(*arguments, **settings, client=c).arrays() for c in (None, client)
    )
    for key, array in local.items():
        np.testing.assert_allclose(remote[key], array, atol=1e-12)


def test_workers_open_files_and_get_registered_functions(client, cli, register):
    np.savez("layers.npz", **LAYERS)
    register("measure/mine/cka", lambda X, Y: similis.compare(X, Y) * (os.getpid() != here))
    here = os.getpid()
    name = "measure/mine/cka-distance=angular"
    status, out, _ = cli(
        "compare",
        "layers.npz:l[0-3]",
        "layers.npz:l[4-8]",
        "-m",
        name,
        "--json",
        "--scheduler",
        client.scheduler.address,
    )
    assert status == 0
    assert json.loads(out)["values"][0][1][0] == pytest.approx(
        np.arccos(plain_cka(LAYERS["l1"], LAYERS["l4"]))
    )


def test_permutations_and_searchlights_keep_their_seeded_results(client):
    X, Y = related_pair(50, 5, 5)
    np.testing.assert_array_equal(
        *(similis.permutation_test(X, Y, client=c).null for c in (None, client))
    )
    rng = np.random.default_rng(0)
    arguments = rng.normal(size=(5, 216)), np.ones((6, 6, 6)), range(5), rng.random((2, 10))
    np.testing.assert_array_equal(
        *(rsa.searchlight.score(*arguments, client=c) for c in (None, client))
    )


def test_dask_arrays_are_reduced_where_they_lie(client):
    X, Y = related_pair(5000, 8, 6)
    x, y = dask.array.from_array(X, (400, 3)), dask.array.from_array(Y, (1111, 6))
    names = ["cka-hsic=song", "cca"]
    np.testing.assert_allclose(
        similis.pairwise([x, y], [y], names, client=client).values,
        similis.pairwise([X, Y], [Y], names).values,
        atol=1e-12,
    )
    for name in ("procrustes", "mutual_knn"):
        assert similis.compare(x, y, name) == pytest.approx(similis.compare(X, Y, name))


def test_an_error_on_a_worker_reaches_the_caller(client):
    with pytest.raises(ValueError, match="holds NaN"):
        similis.pairwise(LAYERS | {"bad": np.full((120, 2), np.nan)}, client=client)


def test_a_worker_is_killed_midway(client):
    victims = list(client.run(os.getpid).values())[:1]

    def kill_one(done):
        if victims:
            psutil.Process(victims.pop()).kill()

    remote = similis.pairwise(LAYERS, None, "pls", client=client, progress=kill_one)
    assert not victims
    np.testing.assert_allclose(
        remote.values, similis.pairwise(LAYERS, None, "pls").values, atol=1e-12
    )
