"""Partial and regression RSA, and `controls=` in every entry point."""

import itertools
import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata

import similis
from conftest import ANIMALS, SHUFFLE
from similis import rsa

DATA = Path(__file__).parents[1] / "data"
CASES = [case for case in json.loads((DATA / "newer_cases.json").read_bytes()) if case["controls"]]
PARTIAL = "partial_rsa-rdm=euclidean"
REGRESSION = "regression_rsa-rdm=euclidean-report="
RAMP = np.arange(6.0)


def confounded(n=14, seed=0):
    """X and Y have nothing in common but the first of two controls."""
    x, y, first, second = np.random.default_rng(seed).normal(size=(4, n, 3))
    return np.hstack([first, x / 2]), np.hstack([first, y / 2]), [first, second]


def residual(vector, others):
    design = np.column_stack([np.ones(len(vector)), *others])
    return vector - design @ np.linalg.lstsq(design, vector)[0]


def r2(data, models):
    return 1 - residual(data, models).var() / data.var()


def plain_partition(data, models):
    everyone = range(len(models))

    def added(some):
        return r2(data, models) - r2(data, [models[k] for k in everyone if k not in some])

    def subsets(members):
        sizes = range(1, len(members) + 1)
        return [s for size in sizes for s in itertools.combinations(members, size)]

    return {
        s: sum((-1) ** (len(s) - len(t)) * added(t) for t in subsets(s)) for s in subsets(everyone)
    }


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_values(case):
    with np.load(DATA / "newer_cases.npz") as arrays:
        X, Y, *controls = (arrays[key] for key in (case["X"], case["Y"], *case["controls"]))
    assert similis.describe(case["name"]).name == case["name"]
    found = similis.compare(X, Y, case["name"], controls=controls)
    assert found == pytest.approx(case["value"], abs=case["tolerance"])


@pytest.mark.parametrize(
    "control",
    [
        RAMP,
        [RAMP, 2 * RAMP, np.ones(6)],
        {"ramp": similis.Precomputed(pdist(RAMP[:, None]), "rdm")},
        rsa.rdm.RDMs(np.tile(pdist(RAMP[:, None]), (2, 1))),
    ],
    ids=["alone", "repeated and constant", "precomputed", "RDMs"],
)
def test_a_control_in_any_form(X, Y, control):
    found = similis.compare(X, Y, PARTIAL, controls=control)
    assert found == pytest.approx(0.270643, abs=1e-6)


def test_a_shared_part_can_be_negative(X, Y):
    found = similis.compare(X, Y, REGRESSION + "common", controls=[RAMP])
    assert found == pytest.approx(-0.031767, abs=1e-6)


def test_controls_are_matched_by_label_and_prepared_as_the_inputs_are(X, Y):
    frames = [pd.DataFrame(Z, ANIMALS) for Z in (X, Y, RAMP)]
    found = similis.compare(*frames[:2], PARTIAL, controls=[frames[2].iloc[SHUFFLE]])
    assert found == pytest.approx(0.270643, abs=1e-6)
    X, Y, (Z, _) = confounded()
    unit = [A / np.linalg.norm(A, axis=1, keepdims=True) for A in (X, Y, Z)]
    assert similis.compare(X, Y, PARTIAL + "-prep=unit_rows", controls=[Z]) == pytest.approx(
        similis.compare(*unit[:2], PARTIAL, controls=unit[2:])
    )


def test_details_have_the_whole_partition():
    X, Y, controls = confounded()
    found = similis.details(X, 7 * Y, REGRESSION + "r2", controls=controls)
    data, models = pdist(7 * Y), [pdist(Z) for Z in (X, *controls)]
    expected = plain_partition(data, models)
    sets = [tuple(np.flatnonzero(row)) for row in found.sets]
    assert dict(zip(sets, found.partition, strict=True)) == pytest.approx(expected)
    assert found.partition.sum() == pytest.approx(found.score)
    design = np.column_stack([*models, np.ones(len(data))])
    assert found.weights == pytest.approx(np.linalg.lstsq(design, data)[0][:3])


def test_a_kept_input_follows_its_controls():
    X, Y, controls = confounded()
    kept = similis.Representation(X)
    for some in (controls[:1], controls[1:], controls, controls[:1]):
        assert similis.compare(kept, Y, PARTIAL, controls=some) == similis.compare(
            X, Y, PARTIAL, controls=some
        )


def test_what_the_controls_explain_wholly_is_undefined(X, Y):
    with pytest.warns(similis.UndefinedWarning, match="input 'X': nothing is left"):
        assert np.isnan(similis.compare(X, Y, PARTIAL, controls=[3 * X]))
    with pytest.warns(similis.UndefinedWarning, match="input 'Y': nothing is left"):
        assert np.isnan(similis.compare(X, Y, PARTIAL, controls=[Y]))
    with pytest.warns(similis.UndefinedWarning, match="control 'ramp': row 0 is constant"):
        similis.compare(X * [1, 9], Y + np.array([0, 9]), "partial_rsa", controls={"ramp": RAMP})
    assert similis.compare(X, Y, REGRESSION + "unique", controls=[X]) == 0


def test_refusals_and_remarks(X, Y):
    for measure, controls, message in [
        ("rsa", [RAMP], "would ignore them; they are for partial_rsa and regression_rsa"),
        ("dsa", [RAMP], "would ignore them"),
        (PARTIAL, [RAMP[:5]], "control '0' has 5 and input 'X' has 6"),
        (PARTIAL, [RAMP * np.nan], "control '0' holds NaN"),
        (REGRESSION + "common", [RAMP] * 12, "at most 12 models"),
    ]:
        with pytest.raises(ValueError, match=message):
            similis.compare(X, Y, measure, controls=controls)
    with pytest.raises(ValueError, match="use an interval"):
        similis.permutation_test(X, Y, REGRESSION + "common", controls=[RAMP])
    with pytest.warns(similis.MisleadingScoreWarning, match="no controls are given"):
        plain = similis.compare(X, Y, PARTIAL)
    assert plain == pytest.approx(similis.compare(X, Y, "rsa-rdm=euclidean-compare=pearson"))
    with pytest.warns(similis.InputWarning, match="looks like an RDM"):
        similis.compare(X, Y, PARTIAL, controls=[squareform(pdist(RAMP[:, None]))])
    with pytest.warns(similis.TrivialScoreWarning, match="fit any RDM"):
        similis.compare(X[:3], Y[:3], REGRESSION + "r2", controls=[RAMP[:3]])


def test_the_null_shuffles_what_the_controls_leave():
    X, Y, controls = confounded(5)
    others = [pdist(Z) for Z in controls]
    d, e = (residual(pdist(Z), others) for Z in (X, Y))
    orders = map(list, itertools.permutations(range(5)))
    drawn = (squareform(squareform(e)[order][:, order]) for order in orders)
    expected = sorted(np.corrcoef(d, residual(draw, others))[0, 1] for draw in drawn)
    for name in (PARTIAL, PARTIAL + "-reverse"):
        sides = (Y, X) if "reverse" in name else (X, Y)
        test = similis.permutation_test(*sides, name, controls=controls)
        assert np.sort(test.null) == pytest.approx(expected)
    for report in ("beta", "weight"):
        other = similis.permutation_test(X, Y, REGRESSION + report, controls=controls)
        assert other.p_value == test.p_value


def test_a_confound_gives_no_more_false_positives_than_chance():
    def p_values(seed):
        X, Y, controls = confounded(seed=seed)
        squared = "rdm=squared_euclidean-compare=pearson"
        names = [f"rsa-{squared}", f"partial_rsa-{squared}", f"regression_rsa-{squared}-report=r2"]
        found = similis.pairwise([X], [Y], names, controls=controls, permutations=39, seed=seed)
        return found.p_values.ravel()

    plain, *controlled = (np.array([p_values(seed) for seed in range(200)]) <= 0.05).mean(axis=0)
    assert plain > 0.95
    assert all(0.01 <= share <= 0.1 for share in controlled), controlled


def test_an_interval_draws_the_same_rows_of_the_controls(register):
    X, Y, (Z, _) = confounded(30)
    register(
        "plain/partial", lambda A, B: similis.compare(A[:, 3:], B, PARTIAL, controls=[A[:, :3]])
    )
    found = similis.interval(X, Y, PARTIAL, controls=[Z], resamples=20)
    expected = similis.interval(np.hstack([Z, X]), Y, "plain/partial", resamples=20)
    assert found.standard_error == pytest.approx(expected.standard_error)


def test_a_grid_of_all_has_error_bars_for_the_controlled_measures():
    X, Y, controls = confounded()
    with warnings.catch_warnings(action="ignore", category=similis.ScoreWarning):
        grid = similis.pairwise([X], [Y], "all", controls=controls, resamples=5)
    alone = similis.interval(X, Y, "partial_rsa", controls=controls, resamples=5)
    assert grid.low[grid.measures.index(similis.describe("partial_rsa").name), 0, 0] == alone.low


def test_all_takes_them_only_with_controls():
    X, Y, controls = confounded()
    with_them, without = (
        set(similis.pairwise([X], [Y], "all", controls=some).measures) for some in (controls, None)
    )
    assert {similis.describe(name).needs for name in with_them - without} == {"controls"}
    few, many = (similis.plan([X], [Y], PARTIAL, controls=controls * k)[0] for k in (1, 5))
    assert many.bytes - few.bytes == 8 * 8 * len(pdist(X))


def test_a_checkpoint_knows_its_controls(tmp_path):
    X, Y, controls = confounded()
    layers = [X, Y, X + Y]
    expected = similis.pairwise(layers, None, PARTIAL, controls=controls).values
    for _ in range(2):
        found = similis.pairwise(layers, None, PARTIAL, controls=controls, checkpoint=tmp_path)
        np.testing.assert_allclose(found.values, expected)
    for others in (controls[::-1], None):
        with pytest.raises(ValueError, match="from other controls"):
            similis.pairwise(layers, None, PARTIAL, controls=others, checkpoint=tmp_path)


def test_command_line(cli, X, Y):
    for name, values in {"x": X, "y": Y, "z": RAMP[:, None]}.items():
        np.save(name, values)
    np.savetxt("rdm.csv", squareform(pdist(RAMP[:, None])), delimiter=",")
    for flags in (["--controls", "z.npy"], ["--control-rdms", "rdm.csv"]):
        status, out, _ = cli("compare", "x.npy", "y.npy", "-m", PARTIAL, *flags)
        assert (status, "0.2706" in out) == (0, True)
    status, _, errors = cli("compare", "x.npy", "y.npy", "--controls", "z.npy")
    assert (status, "would ignore them" in errors) == (2, True)


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_regressing_stacks_of_rdms(method):
    rng = np.random.default_rng(0)
    models, data = rng.random((3, 28)).round(1) * [[1], [1e80], [1e-80]], rng.random((2, 28))
    models[:, 5] = data[:, 5] = np.nan
    found = rsa.rdm.regress(rsa.rdm.RDMs(models), rsa.rdm.RDMs(data), method)
    parts = rsa.rdm.partition_variance(models, data, method)
    models, data = (np.delete(stack, 5, axis=1) for stack in (models, data))
    if method == "spearman":
        models, data = rankdata(models, axis=1), rankdata(data, axis=1)
    spreads = models.std(axis=1)
    models = list(models / spreads[:, None])
    for j, e in enumerate(data):
        assert found.r2[j] == pytest.approx(r2(e, models))
        expected = {tuple(map(str, s)): part for s, part in plain_partition(e, models).items()}
        assert {s: part[j] for s, part in parts.items()} == pytest.approx(expected)
        for k in range(3):
            others = models[:k] + models[k + 1 :]
            d = residual(models[k], others)
            assert found.weights[k, j] * spreads[k] == pytest.approx(d @ e / (d @ d))
            assert found.betas[k, j] == pytest.approx(d @ e / (d @ d) / e.std())
            assert found.partial[k, j] == pytest.approx(np.corrcoef(d, residual(e, others))[0, 1])
            assert found.semipartial[k, j] == pytest.approx(np.corrcoef(d, e)[0, 1])
            assert found.unique[k, j] == pytest.approx(expected[(str(k),)])


def test_models_that_repeat_share_all_they_explain():
    a, b, data = np.random.default_rng(0).random((3, 21))
    models = {"a": a, "twin": 2 * a, "b": b}
    with pytest.warns(similis.UndefinedWarning, match="models 'a', 'twin' are NaN"):
        found = rsa.rdm.regress(models, data)
    assert np.isnan(found.betas.ravel()).tolist() == [True, True, False]
    parts = rsa.rdm.partition_variance(models, data)
    assert parts["a", "twin"] == pytest.approx(r2(data, [a, b]) - r2(data, [b]))
    with pytest.warns(similis.UndefinedWarning, match="constant"):
        assert np.isnan(rsa.rdm.regress(models, np.ones(21)).r2).all()
