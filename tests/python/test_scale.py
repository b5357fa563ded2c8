"""The accumulator, plans, and checkpoints."""

import json
import pickle
import subprocess
import sys
import time

import h5py
import numpy as np
import pytest

import similis
from conftest import on_linux, related_pair

pytestmark = pytest.mark.filterwarnings("ignore::similis.ScoreWarning")
ACCUMULATED = [
    *(
        name
        for family in similis.families()
        for name in family.examples
        if similis._core.can_accumulate(name)
    ),
    *[
        "cka-hsic=song-distance=euclidean",
        "ridge-lambda=3-pearsonr-targets=median",
        "linear_regression-r2",
        "shape_metric-alpha=0.3-size=padded-distance=euclidean",
        "procrustes-widths=first",
    ],
]


def accumulate(X, Y, cuts, measures=ACCUMULATED):
    """Two accumulators take the batches in turn; one travels, and they merge."""
    pair = [similis.Accumulator(measures) for _ in range(2)]
    for k, (x, y) in enumerate(zip(np.split(X, cuts), np.split(Y, cuts), strict=True)):
        pair[k % 2].update(x, y)
    return pair[0].merge(pickle.loads(pickle.dumps(pair[1])))


@pytest.mark.parametrize(
    ("rows", "cuts"),
    [
        (3, [1]),
        (9, [4, 4]),
        (300, [150]),
        (3000, [1, 2, 700, 710, 2100]),
        (2000, range(7, 2000, 7)),
    ],
)
@pytest.mark.parametrize("widths", [(12, 7), (1, 1), (40, 280)])
def test_batches_give_the_whole_data_values(rows, cuts, widths):
    X, Y = related_pair(rows, *widths)
    X += np.linspace(0, 3, rows)[:, None]  # so that the batches have different means
    found = accumulate(X, Y, cuts)
    assert found.rows == rows
    np.testing.assert_allclose(
        found.scores().values, similis.pairwise([X], [Y], ACCUMULATED).values, 1e-8, 1e-9
    )


def test_a_large_offset_costs_no_digits():
    X, Y = (np.round(Z * 64) for Z in related_pair(2000, 6, 5))
    names = [name for name in ACCUMULATED if "translation" in similis.describe(name).invariances]
    np.testing.assert_allclose(
        accumulate(X + 2.0**33, Y - 2.0**30, [600, 1300], names).scores().values,
        similis.pairwise([X], [Y], names).values,
        1e-10,
    )


def test_cca_keeps_a_direction_that_a_covariance_would_lose():
    X, Y = related_pair(2000, 4, 5)
    mixed = np.c_[X[:, :3], X[:, 0] + 1e-9 * X[:, 3], X[:, 1] + X[:, 2], np.ones(2000)]
    assert accumulate(mixed, Y, [700], "cca").scores().values.item() == pytest.approx(
        similis.compare(X, Y, "cca"), 1e-6
    )


def test_what_an_accumulator_refuses(X, Y):
    accumulator = similis.Accumulator().update(X, Y)
    for call, cause in [
        (lambda: similis.Accumulator("cka-kernel=rbf"), "needs the rows themselves"),
        (lambda: similis.Accumulator("ridge"), "needs the rows themselves"),
        (lambda: similis.Accumulator().scores(), "no rows"),
        (lambda: accumulator.update(X, Y[:, :1]), "those before had 2 and 2"),
        (lambda: accumulator.update(X * np.nan, Y), "X of this batch holds NaN"),
        (lambda: accumulator.merge(similis.Accumulator("cca")), "different measures"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
    assert accumulator.scores().values.item() == pytest.approx(0.581134, abs=1e-6)
    dead = accumulate(
        np.ones((600, 2)), *related_pair(600, 2, 2)[:1], [300], ["cka", "cka-hsic=song", "cca"]
    ).scores()
    assert [remark.reason[:9] for remark in dead.undefined] == ["input 'X'"] * 3


def test_what_does_not_fit_is_streamed_or_refused_at_the_start(register):
    X, Y = related_pair(60_000, 12, 9)
    names = ["cca", "svcca-dim=4-prep=zscore", "linear_regression", "shape_metric-alpha=0.5"]
    assert all(
        "streamed" in plan.route for plan in similis.plan([X], [Y], names, memory_limit="3MB")
    )
    np.testing.assert_allclose(
        similis.pairwise([X], [Y], names, memory_limit="3MB").values,
        similis.pairwise([X], [Y], names).values,
        1e-10,
    )
    register("mine/first", lambda X, Y: pytest.fail("work began"))
    with pytest.raises(
        similis.MemoryLimitError,
        match=r"rho_a, by whole RDMs, needs at least 36 GB.*raise the limit",
    ):
        similis.pairwise([X], [Y], ["mine/first", "rsa"], memory_limit="1GB")


def test_a_dry_run_reads_no_array(cli):
    np.lib.format.open_memmap("big.npy", "w+", "f4", (10**6, 64))[0] = np.nan
    status, out, err = cli("compare", "big.npy", "-m", "cka", "-m", "rsa", "--dry-run", "--json")
    assert [plan["route"] for plan in json.loads(out)["plans"]] == [
        "products of columns",
        "whole RDMs",
    ]
    assert (status, "needs at least" in err) == (1, True)


@on_linux
def test_a_compressed_file_keeps_to_the_limit(tmp_path, run_python):
    X = np.random.default_rng(0).integers(0, 4, (400_000, 100)).astype("f4")
    with h5py.File(tmp_path / "big.h5", "w") as file:
        file.create_dataset("X", data=X, chunks=(4096, 50), compression="lzf")
    script = """
        import pathlib, re, similis
        def anonymous():
            status = pathlib.Path("/proc/self/status").read_text()
            return 1024 * int(re.search(r"RssAnon:\\s*(\\d+)", status)[1])
        file, seen = similis.load("big.h5"), []
        before = anonymous()
        similis.pairwise(file, None, ["cka", "procrustes"], memory_limit="50MB",
                         progress=lambda _: seen.append(anonymous()))
        print(max(seen) - before)
    """
    assert int(run_python(script)) < 50e6 < X.nbytes / 3


def some_layers(count, seed):
    layers = {f"l{k}": related_pair(30, 5, 5, seed + k)[0] for k in range(count)}
    return layers | {"dead": np.zeros((30, 2)), "wide": related_pair(30, 40, 1, seed)[0]}


@pytest.mark.parametrize("measures", [["cka", "cca"], ["pwcca", "procrustes-distance=angular"]])
@pytest.mark.parametrize("permutations", [0, 45])
@pytest.mark.parametrize("against_itself", [False, True])
def test_blocks_give_the_whole_grid(tmp_path, measures, permutations, against_itself):
    arguments = some_layers(7, 0), None if against_itself else some_layers(3, 9), measures
    whole = similis.pairwise(*arguments, permutations=permutations)
    for _ in ("computes", "loads"):
        blocked = similis.pairwise(*arguments, permutations=permutations, checkpoint=tmp_path / "c")
        for key, array in whole.arrays().items():
            np.testing.assert_allclose(blocked.arrays()[key], array, atol=1e-12)
        assert [r[:3] for r in blocked.undefined + blocked.cautions] == [
            r[:3] for r in whole.undefined + whole.cautions
        ]


def test_a_checkpoint_of_something_else_is_refused(tmp_path):
    layers = some_layers(2, 0)
    similis.pairwise(layers, checkpoint=tmp_path / "c")
    with pytest.raises(ValueError, match="from other measures"):
        similis.pairwise(layers, measures="cca", checkpoint=tmp_path / "c")
    layers["l1"][5, 2] += 1e-9
    with pytest.raises(ValueError, match="from other inputs"):
        similis.pairwise(layers, checkpoint=tmp_path / "c")
    with pytest.raises(ValueError, match="holds other files"):
        similis.pairwise(layers, checkpoint=tmp_path)


def test_a_run_that_is_killed_at_random_resumes_to_the_same_result(tmp_path):
    np.savez(tmp_path / "layers.npz", *(related_pair(400, 60, 1, k)[0] for k in range(24)))
    command = [
        sys.executable,
        "-m",
        "similis",
        "compare",
        "layers.npz",
        "-m",
        "pwcca",
        "--checkpoint",
    ]
    subprocess.run(
        [*command, "whole", "--out", "whole.csv"], cwd=tmp_path, check=True, capture_output=True
    )
    expected = (tmp_path / "whole.csv").read_bytes()
    finished = []
    rng = np.random.default_rng(0)
    for blocks, delay in zip(rng.integers(1, 6, 30), rng.uniform(0, 0.1, 30), strict=True):
        wanted = len(list(tmp_path.glob("killed/block*"))) + blocks
        with subprocess.Popen(
            [*command, "killed", "--out", "killed.csv"], cwd=tmp_path, stdout=subprocess.DEVNULL
        ) as process:
            while process.poll() is None and len(list(tmp_path.glob("killed/block*"))) < wanted:
                time.sleep(0.002)
            time.sleep(delay)
            process.kill()
        finished.append(process.returncode)
        if (tmp_path / "killed.csv").exists():
            break
    assert finished[0] < 0
    assert (tmp_path / "killed.csv").read_bytes() == expected


def test_a_plan_counts_the_inputs_of_a_square_grid_once():
    X, Y = np.zeros((2, 1000, 700))
    assert similis.plan([X])[0].route == "products of columns"
    assert similis.plan([X], [Y])[0].route == "tiles of the Gram matrices"
