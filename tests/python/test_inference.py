"""Permutation tests and intervals of any measure."""

import itertools
import json
import math

import numpy as np
import pytest

import similis
from conftest import plain_cka, related_pair

pytestmark = pytest.mark.filterwarnings("ignore::similis.ScoreWarning")
EXAMPLES = [name for f in similis.families() if not f.needs for name in f.examples]


def orders_of(register, rows, **settings):
    """The permutations that a seed gives, as a registered function sees them."""
    seen = []
    register("spy/order", lambda X, Y: seen.append(Y[:, 0].astype(int)) or 0.0)
    similis.permutation_test(np.zeros(rows), np.arange(rows), "spy/order", **settings)
    return seen[1:]


@pytest.mark.parametrize(
    ("kind", "tolerance"), [("float64", 1e-8), ("float32", 1e-5), ("counts", 1e-8)]
)
def test_cached_reductions_give_what_recomputing_does(register, kind, tolerance):
    X, Y = related_pair(37, 16, 16)
    X, Y = (Z.round().clip(0) if kind == "counts" else Z.astype(kind) for Z in (X, Y))
    orders = orders_of(register, 37, permutations=3, seed=5)
    for name in EXAMPLES:
        if not similis._core.why_untestable(name) and (kind != "counts" or "rsa" not in name):
            null = similis.permutation_test(X, Y, name, permutations=3, seed=5).null
            expected = [similis.compare(X, Y[order], name) for order in orders]
            assert null == pytest.approx(expected, tolerance, tolerance, nan_ok=True), name


@pytest.mark.parametrize("kind", ["kernel", "rdm"])
def test_a_precomputed_matrix_is_shuffled_along_both_axes(kind):
    X, Y = related_pair(20, 4, 4)
    K = Y @ Y.T
    given = similis.Precomputed(
        K if kind == "kernel" else np.diag(K) + np.diag(K)[:, None] - 2 * K, kind
    )
    for name in (
        "cka-hsic=song",
        "cka-hsic=song-batch=10",
        "rsa-rdm=euclidean",
        "mutual_knn-topk=3-neighbors=euclidean",
    ):
        ours, expected = (
            similis.permutation_test(X, Z, name, permutations=9).null for Z in (given, Y)
        )
        np.testing.assert_allclose(ours, expected, atol=1e-12)
        assert similis.interval(X, given, name).low == pytest.approx(
            similis.interval(X, Y, name).low
        )


def test_a_grid_against_plain_loops(register):
    rows, columns = (
        [related_pair(35, 25, 3, seed)[0] for seed in seeds]
        for seeds in ([0, 1, 2, 3, 4], [0, 5, 6])
    )
    orders = orders_of(register, 35, permutations=39, seed=1)
    names = ["cka", "cka-reverse-distance=angular", "imd"]
    scores = similis.pairwise(rows, columns, names, permutations=39, seed=1)
    null = np.array([[[plain_cka(X, Y[order]) for Y in columns] for X in rows] for order in orders])
    for k in (0, 1):
        np.testing.assert_allclose(scores.p_values[k], (1 + (null >= scores["cka"]).sum(0)) / 40)
        beaten = null.max((1, 2), keepdims=True) >= scores["cka"]
        np.testing.assert_allclose(scores.corrected_p_values[k], (1 + beaten.sum(0)) / 40)
    assert np.isnan(scores.p_values[2]).all()
    assert any("means nothing" in remark.reason for remark in scores.cautions)


def test_the_definitions_are_those_of_calibrated_similarity(register):
    reference = pytest.importorskip("calibrated_similarity")
    import torch

    for X, Y in (related_pair(30, 8, 6), np.random.default_rng(0).normal(size=(2, 30, 5))):
        orders = iter(orders_of(register, 30, permutations=99))
        found = reference.calibrate(
            torch.tensor(X),
            torch.tensor(Y),
            plain_cka,
            K=99,
            alpha=0.1,
            perm_fn=lambda *_, orders=orders: next(orders),
        )
        test = similis.permutation_test(X, Y, permutations=99, alpha=0.1)
        assert (test.calibrated, test.p_value, test.threshold) == pytest.approx(
            list(map(float, found)), abs=1e-6
        )


def test_a_distance_tests_the_lower_tail():
    X, Y = related_pair(30, 5, 5)
    test = similis.permutation_test(X, Y, "procrustes-distance=angular", permutations=99)
    assert test.p_value == 0.01
    assert test.threshold == np.sort(test.null)[4]
    assert test.calibrated == pytest.approx(1 - test.score / test.threshold)


def test_few_permutations_are_enumerated(X, Y):
    test = similis.permutation_test(X[:5], Y[:5], permutations=10_000)
    null = [plain_cka(X[:5], Y[list(order)]) for order in itertools.permutations(range(5))]
    assert test.exact
    np.testing.assert_allclose(np.sort(test.null), np.sort(null))
    assert test.p_value == np.mean(np.array(null) >= test.score - 1e-12)


def test_rows_stay_within_their_groups_and_all_orders_are_as_likely(register):
    groups = np.array(list("abaabb"))
    orders = orders_of(register, 6, groups=groups)
    assert len({tuple(order) for order in orders}) == len(orders) == 36
    assert all((groups[order] == groups).all() for order in orders)
    places = np.array(orders_of(register, 8, permutations=4000))
    np.testing.assert_allclose([np.bincount(column) for column in places.T], 500, atol=80)


@pytest.mark.parametrize("name", ["imd", "magnitude_difference", "procrustes-prep=transpose"])
def test_a_measure_that_ignores_the_pairing_says_so(X, Y, name):
    with pytest.raises(ValueError, match="means nothing"):
        similis.permutation_test(X, Y, name)


@pytest.mark.parametrize("name", ["cka", "mutual_knn", "svcca"])
def test_the_threads_change_nothing(name):
    X, Y = related_pair(210, 60, 50)
    tests = [similis.permutation_test(X, Y, name, permutations=20, threads=t).null for t in (1, 3)]
    np.testing.assert_allclose(*tests, rtol=1e-12)
    ends = [similis.interval(X, Y, name, resamples=10, threads=t).low for t in (1, 3)]
    assert ends[0] == pytest.approx(ends[1], 1e-12)
    assert not np.allclose(
        similis.permutation_test(X, Y, name, permutations=20, seed=1).null, tests[0]
    )


def test_an_interval_of_a_mean_is_the_textbook_one(register):
    register("mine/mean", lambda X, Y: X.mean())
    values = np.random.default_rng(0).normal(size=100)
    found = similis.interval(values, values, "mine/mean", resamples=4000)
    assert found.standard_error == pytest.approx(values.std(ddof=1) / 10, rel=0.04)
    assert (found.high - found.score) / found.standard_error == pytest.approx(1.984217)
    repeated = values.repeat(3)
    by_group = similis.interval(
        repeated, repeated, "mine/mean", resamples=4000, groups=np.arange(300) // 3
    )
    assert by_group.standard_error == pytest.approx(found.standard_error)


def test_a_difference_is_paired():
    X, Y = related_pair(80, 6, 6)
    worse = X + 0.5 * np.random.default_rng(1).normal(size=X.shape)
    difference = similis.interval(X, Y, versus=worse)
    assert difference.score == pytest.approx(plain_cka(X, Y) - plain_cka(worse, Y))
    assert difference.standard_error < similis.interval(X, Y).standard_error / 2


def test_bad_requests(X, Y):
    for call, settings, cause in [
        (similis.permutation_test, {"permutations": 0}, "at least 1"),
        (similis.permutation_test, {"permutations": 10**12}, "from 1 to"),
        (similis.permutation_test, {"alpha": 5}, "between 0 and 1"),
        (similis.permutation_test, {"seed": -1}, "seed"),
        (similis.interval, {"level": 95}, "between 0 and 1"),
        (similis.interval, {"groups": [0, 0, 0, 1, 1, 1]}, "at least 5 groups"),
        (similis.interval, {"versus": X[:5]}, "same samples"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call(X, Y, **settings)
    assert math.isnan(similis.permutation_test(X * 0, Y).p_value)


def test_p_values_are_printed_drawn_and_saved(cli, tmp_path):
    X, Y = related_pair(30, 5, 5)
    np.savez("a.npz", related=X, dead=X * 0)
    np.savez("b.npz", Y=Y, reversed=Y[::-1])
    arguments = ["compare", "a.npz", "b.npz", "--permutations", 99]
    assert "0.0100" in cli(*arguments, "--out", "s.csv", "--plot", "s.png")[1]
    printed = json.loads(cli(*arguments, "--json", "--out", "s.json")[1])
    for name in ("s.csv", "s.json"):
        scores = similis.Scores.load(tmp_path / name)
        assert scores.permutations == 99
        assert scores.significant().tolist() == [[[True, False], [False, False]]]
        np.testing.assert_array_equal(scores.p_values, np.array(printed["p_values"], float))
