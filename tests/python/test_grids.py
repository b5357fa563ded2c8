"""Error bars, tests of which model is closer, diverged layers, accumulated grids and zoos."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import similis
from similis import models

MEASURES = ["cka-hsic=song", "procrustes-distance=angular"]


@pytest.fixture
def layers():
    signal, *noise = np.random.default_rng(0).normal(size=(4, 40, 4))
    return {"target": signal} | {f"n{k}": signal + k * own for k, own in enumerate(noise, start=1)}


@pytest.mark.parametrize("groups", [None, np.arange(40) // 4])
@pytest.mark.parametrize("threads", [1, 2])
def test_each_error_bar_is_the_interval_of_its_pair(layers, groups, threads):
    how = {"resamples": 12, "level": 0.9, "seed": 3, "groups": groups}
    scores = similis.pairwise(layers, None, MEASURES, threads=threads, **how)
    for k, measure in enumerate(MEASURES):
        for i, j in [(0, 1), (3, 2)]:
            one = similis.interval(
                layers[scores.rows[i]], layers[scores.columns[j]], measure, **how
            )
            found = [array[k, i, j] for array in scores.arrays().values()]
            assert_allclose(found, [one.score, one.low, one.high, one.standard_error], atol=1e-12)
    assert_allclose(np.diagonal(scores.standard_errors, 0, 1, 2), 0, atol=1e-7)


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_error_bars_are_printed_saved_and_drawn(layers, cli, suffix):
    np.savez("a.npz", **layers)
    flags = f"--resamples 10 --level 0.8 --permutations 9 --out s.{suffix}"
    status, out, _ = cli("compare", "a.npz", *flags.split())
    expected = similis.pairwise(layers, resamples=10, level=0.8, permutations=9)
    assert status == 0
    assert f"{expected.low[0, 0, 1]:.4f} to {expected.high[0, 0, 1]:.4f}" in out
    saved = similis.Scores.load(f"s.{suffix}")
    assert (saved.resamples, saved.level, saved.permutations) == (10, 0.8, 9)
    assert_allclose(list(saved.arrays().values()), list(expected.arrays().values()), atol=1e-12)
    figure = saved.plot("p.svg")
    bars = figure.axes[1].containers[0].lines[2][0].get_segments()
    assert_allclose(np.array(bars)[:, :, 1].T, [saved.low[0, :, 0], saved.high[0, :, 0]], atol=1e-9)


@pytest.mark.parametrize(("measure", "sign"), list(zip(MEASURES, [1, -1], strict=True)))
def test_the_p_value_follows_the_measures_direction(layers, measure, sign):
    target, near, far, farthest = layers.values()
    found = similis.closer(near, far, target, measure, resamples=60)
    same = similis.interval(near, target, measure, versus=far, resamples=60)
    assert (found.score, found.low, found.p_value) == (same.score, same.low, same.p_value)
    assert found.p_value == pytest.approx(stats.t.sf(sign * found.score / found.standard_error, 39))
    assert found.p_value < 0.05
    reverse = similis.closer(far, near, target, measure, resamples=60)
    assert reverse.p_value == pytest.approx(1 - found.p_value)
    several = similis.closer([farthest, near], far, target, measure, resamples=60)
    assert (several.p_value, several.closest_a[0]) == (pytest.approx(2 * found.p_value), "1")
    assert similis.closer(near, [far, 3 * near], target, measure, resamples=60).p_value == 1


def test_equally_close_models_are_seldom_told_apart():
    data = np.random.default_rng(1).normal(size=(200, 3, 50, 3))
    p = [similis.closer(x + a, x + b, x, resamples=30).p_value for x, a, b in data]
    assert 0.01 <= np.mean(np.less(p, 0.05)) <= 0.09
    assert 0.4 <= np.median(p) <= 0.6


def test_closer_on_the_command_line(layers, cli):
    np.savez("a.npz", **layers)
    sources = "a.npz:n[12]", "a.npz:n3", "a.npz:target"
    expected = similis.closer(*map(similis.load, sources), resamples=20)
    found = json.loads(cli("closer", *sources, "--resamples", 20, "--json")[1])
    assert (found["p_value"], found["closest_a"][:2]) == (expected.p_value, ["n1", "target"])
    assert f"p = {expected.p_value:.3g}" in cli("closer", *sources, "--resamples", 20)[1]


@pytest.mark.parametrize("fault", [np.nan, np.inf])
def test_a_diverged_layer_spoils_only_its_own_cells(layers, fault, cli):
    how = {"permutations": 9, "resamples": 5}
    expected = similis.pairwise(
        {k: v for k, v in layers.items() if k != "n1"}, None, MEASURES, **how
    )
    layers["n1"][7, 2] = fault
    with pytest.warns(similis.UndefinedWarning, match=r"14 of 32 .* 'n1' has diverged"):
        scores = similis.pairwise(layers, None, MEASURES, diverged="nan", **how)
    for name, array in scores.arrays().items():
        assert_array_equal(np.delete(np.delete(array, 1, 1), 1, 2), expected.arrays()[name])
        assert np.isnan([array[:, 1], array[:, :, 1]]).all()
    np.savez("a.npz", **layers)
    assert cli("compare", "a.npz")[0] == 2
    status, out, _ = cli("compare", "a.npz", "a.npz:n1", "--diverged", "nan")
    assert (status, out.count("undefined")) == (0, 4)


def rows_of(layers, rows):
    return {name: values[rows] for name, values in layers.items()}


def test_an_accumulator_takes_dicts_of_layers(layers):
    first, second = similis.Accumulator(MEASURES), similis.Accumulator(MEASURES)
    first.update(rows_of(layers, slice(7)))
    second.update(dict(reversed(rows_of(layers, slice(7, 20)).items())))
    rest = rows_of(layers, slice(20, None))
    for refused in ({"n3": np.nan * rest["n3"]}, {"n3": rest["n3"][1:]}, {"n4": rest["n3"]}):
        with pytest.raises(ValueError, match=r"n[34]"):
            first.update(rest | refused)
    scores = pickle.loads(pickle.dumps(first.update(rest))).merge(second).scores()
    assert scores.rows == scores.columns == list(layers)
    assert_allclose(scores.values, similis.pairwise(layers, None, MEASURES).values, atol=1e-7)
    with pytest.raises(similis.MemoryLimitError, match="16 pairs"):
        similis.Accumulator(memory_limit="200kB").update(layers)


def test_an_accumulated_layer_may_diverge_midway(layers):
    target = layers.pop("target")
    expected = similis.pairwise(layers, target).values[0, :, 0]
    layers["n2"][25, 0] = np.inf
    accumulator = similis.Accumulator(diverged="nan")
    for rows in np.split(np.arange(40), 4):
        accumulator.update(rows_of(layers, rows), target[rows])
    with pytest.warns(similis.UndefinedWarning, match="'n2' has diverged"):
        assert_allclose(accumulator.scores().values[0, :, 0], expected * [1, np.nan, 1])


@pytest.fixture
def animals():
    x, y, z, noise = np.random.default_rng(0).normal(size=(4, 60, 4))
    return {
        "cat": {"early": x, "late": y},
        "<b>eel": {"only": z},
        "lynx": {"a": y + noise / 3, "b": x + noise / 2, "c": x + y},
    }


@pytest.mark.parametrize(("measure", "best"), list(zip(MEASURES, [np.max, np.min], strict=True)))
def test_a_zoo_matches_layers_and_groups_models(animals, measure, best):
    found = models.zoo(animals, MEASURES)
    grid = similis.pairwise(animals["cat"], animals["lynx"], measure).values[0]
    score = (best(grid, 0).mean() + best(grid, 1).mean()) / 2
    assert_allclose(found.scores[measure][[0, 2], [2, 0]], score)
    matches = [m for m in found.matches(measure) if (m.model, m.other) == ("cat", "lynx")]
    assert [(m.layer, m.closest) for m in matches] == [("early", "b"), ("late", "a")]
    distance = 1 - score if best is np.max else score
    assert_allclose(np.sort(found.linkage(measure)[0, :2]), [0, 2])
    assert found.linkage(measure)[0, 2] == pytest.approx(distance, abs=1e-6)
    points = found.map(measure).points
    assert np.linalg.norm(points[0] - points[2]) == pytest.approx(distance, abs=1e-3)


def test_a_zoo_of_a_folder_with_a_diverged_checkpoint(animals, cli):
    Path("steps").mkdir()
    animals["cat"]["late"] = animals["cat"]["late"] * np.nan
    for step, own in zip((10, 2, 1), animals.values(), strict=True):
        np.savez(f"steps/step{step}.npz", **{f"<b>{k}": v for k, v in own.items()})
    assert cli("zoo", "steps")[0] == 2
    status, out, err = cli(
        "zoo", "steps", "--diverged", "nan", "--report", "z.html", "--out", "z.csv"
    )
    assert (status, "undefined" in out, "'step10/<b>late' has diverged" in err) == (0, False, True)
    assert similis.Scores.load("z.csv").rows == ["step1", "step2", "step10"]
    page = Path("z.html").read_text(encoding="utf-8")
    assert "<td>&lt;b&gt;early (" in page
    assert "average linkage" in page.rpartition("<h2>")[2]
    assert "at least two" in cli("zoo", "steps/step1.npz")[2]


@pytest.mark.parametrize("permutations", [0, 3])
def test_error_bars_score_the_whole_grid_once(layers, register, permutations):
    sizes = []
    register("counting/rows", lambda X, Y: sizes.append(len(X)) or float(X[0, 0] * Y[0, 0]))
    how = {"resamples": 5, "permutations": permutations, "threads": 1}
    similis.pairwise([layers["n1"]], [layers["n2"]], "counting/rows", **how)
    assert sorted(sizes) == [32] * 5 + [40] * (1 + permutations)


def test_error_bars_are_the_same_with_a_checkpoint(layers, tmp_path):
    how = {"measures": MEASURES, "resamples": 5, "permutations": 9}
    plain = similis.pairwise(layers, **how)
    kept = similis.pairwise(layers, **how, checkpoint=tmp_path / "blocks")
    assert list((tmp_path / "blocks").glob("block-*"))
    assert_allclose(list(kept.arrays().values()), list(plain.arrays().values()), atol=1e-7)
    with pytest.raises(FileNotFoundError, match="there is no folder"):
        similis.pairwise(layers, checkpoint=tmp_path / "absent" / "blocks")


@pytest.mark.parametrize("measure", [["cka", "cca"], None])
@pytest.mark.parametrize("name", ["compare", "details", "interval", "permutation_test", "closer"])
def test_a_function_of_one_measure_says_so(layers, name, measure):
    inputs = [layers["n1"]] * (3 if name == "closer" else 2)
    with pytest.raises(ValueError, match=r"must be one name.*pairwise takes several"):
        getattr(similis, name)(*inputs, measure)


def test_slips_with_a_grid_get_advice(layers):
    for measures in ("cka", ["cka", "cca"]):
        with pytest.raises(ValueError, match="as measures="):
            similis.pairwise(layers, measures)
    with pytest.raises(TypeError, match=r"\.values is the whole array"):
        similis.pairwise(layers)[0]
    with pytest.raises(ValueError, match="cannot take 'all'"):
        similis.Accumulator("all")


def test_an_accumulator_notes_a_list_that_may_be_layers(layers):
    with pytest.warns(similis.InputWarning, match="one batch of 4 rows; give a dict"):
        assert similis.Accumulator().update(list(layers.values())).rows == 4


def test_pickled_labels_of_remarks_open_under_their_first_name():
    labels = pickle.loads(b"csimilis.results.remarks\nLabels\n((Vcka\nt(Va\nt(Vb\nttR.")
    assert (labels.measures, labels.rows, labels.columns) == (("cka",), ("a",), ("b",))
