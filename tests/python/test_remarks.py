"""Every result carries its remarks, which are stored and shown once for each cause."""

import dataclasses
import json
import pickle
import subprocess
import sys
import warnings

import numpy as np
import pytest

import similis
from conftest import on_linux
from similis.cli.results import tell_remarks
from similis.results.remarks import Remarks, summarise


def noise(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape)


def many_layers(count):
    return list(noise(count, 30, 12))


@pytest.fixture(scope="module")
def crowded():
    """More cautions than are ever listed, over more cells than are expanded at once."""
    layers = many_layers(270)
    layers[3][7] *= 100
    layers[5][:] = 0
    with pytest.warns(similis.UndefinedWarning, match="539 of 72900"):
        return layers, similis.pairwise(layers)


def test_many_remarks_behave_as_a_list(crowded):
    layers, scores = crowded
    remarks, listed = scores.cautions.copy(), list(scores.cautions)
    assert isinstance(remarks, Remarks)
    assert len(remarks) == len(listed) > 60_000
    places = [(int(remark.row), int(remark.column)) for remark in listed]
    assert places == sorted(places)
    for k in (0, 1, 59_000, 17, -1):
        assert remarks[k] == listed[k]
        _, row, column, reason = remarks[k]
        alone = similis.pairwise({row: layers[int(row)]}, {column: layers[int(column)]})
        assert reason in [remark.reason for remark in alone.cautions]
    with pytest.raises(IndexError):
        remarks[len(listed)]
    assert remarks[5:50:7] == listed[5:50:7]
    assert listed == remarks == pickle.loads(pickle.dumps(remarks))
    assert remarks != listed[:-1]
    assert scores.undefined + remarks == scores.undefined + listed
    assert remarks + scores.undefined == listed + scores.undefined
    own = similis.Remark("m", "a", "b", "mine")
    remarks.append(own)
    assert (remarks[-1], len(remarks)) == (own, len(listed) + 1)
    del remarks[0]
    assert remarks == [*listed[1:], own]


@pytest.mark.parametrize("way", ["small limit", "checkpoint", "s.json"])
def test_many_remarks_are_the_same_by_every_way(crowded, tmp_path, way):
    layers, scores = crowded
    with warnings.catch_warnings(action="ignore", category=similis.UndefinedWarning):
        if way == "small limit":
            other = similis.pairwise(layers, memory_limit="5MB")
        elif way == "checkpoint":
            similis.pairwise(layers, checkpoint=tmp_path)
            other = similis.pairwise(layers, checkpoint=tmp_path)
        else:
            scores.save(tmp_path / way)
            document = json.loads((tmp_path / way).read_bytes())
            assert (document["format"], len(document["cautions"]) < 2000) == (2, True)
            other = similis.Scores.load(tmp_path / way)
    np.testing.assert_allclose(other.values, scores.values, atol=1e-12)
    assert (other.undefined, other.cautions) == (scores.undefined, scores.cautions)


def test_blocks_of_an_asymmetric_measure_and_of_two_sets():
    a, b = many_layers(40), many_layers(45)
    for sides in ((a, None), (a, b), (a, a[::-1])):
        whole, cut = (
            similis.pairwise(*sides, ["cka", "pwcca-reverse"], memory_limit=limit)
            for limit in ("4GB", "3MB")
        )
        np.testing.assert_allclose(cut.values, whole.values, atol=1e-12)
        assert cut.cautions == whole.cautions


@on_linux
def test_a_grid_of_many_inputs_stays_within_the_limit(tmp_path):
    script = """
import resource, numpy as np, similis
layers = list(np.random.default_rng(0).normal(size=(800, 30, 8)))
similis.pairwise(layers[:2]).save("s.json")
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
scores = similis.pairwise(layers, memory_limit="40MB")
scores.save("s.json")
print(len(scores.cautions), len(repr(scores)))
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    cautions, characters, kilobytes = map(int, printed.split())
    assert (cautions > 300_000, characters < 500, kilobytes < 40_000) == (True, True, True)
    with pytest.raises(similis.MemoryLimitError):
        similis.pairwise(many_layers(800), memory_limit="4MB")


def test_one_summary_serves_terminal_report_and_repr(crowded, capsys):
    _, scores = crowded
    lines = summarise(scores.undefined) + summarise(scores.cautions)
    assert len(lines) == 3
    tell_remarks(scores.undefined, scores.cautions)
    told = capsys.readouterr().err
    assert all(line in told and line in repr(scores) for line in lines)
    assert all(line.split(": ")[-1] in scores._repr_html_() for line in lines)
    assert summarise(list(scores.cautions)) == summarise(scores.cautions)


def test_several_cautions_of_one_score_survive_a_table(tmp_path):
    X = noise(40, 300)
    X[:, 0] *= 20
    scores = similis.pairwise([X], [noise(40, 300, seed=1)])
    assert len(scores.cautions) == 2
    scores.save(tmp_path / "s.csv")
    assert similis.Scores.load(tmp_path / "s.csv").cautions == scores.cautions


def test_every_result_carries_the_caution():
    X, Y = noise(300, 900), noise(300, 100)
    results = [
        similis.permutation_test(X, Y, permutations=3),
        similis.interval(X, Y, resamples=3),
        similis.details(X, Y, "cka"),
        similis.Accumulator().update(X, Y).scores(),
    ]
    for result in results:
        (caution,) = pickle.loads(pickle.dumps(result)).cautions
        assert "hsic=song" in caution.reason
        assert caution.reason in repr(result)
    assert dataclasses.replace(results[1], cautions=[]) == results[1]
    summarised = similis.Accumulator().update(X[:, :190], Y)
    assert summarised.scores().cautions == similis.details(X[:, :190], Y, "cka").cautions != []


@pytest.mark.parametrize("measure", ["cka", "procrustes-distance=angular", "distance_correlation"])
def test_noise_does_not_win_unremarked(measure):
    ref = noise(150, 50)
    model = ref[:, :10] + noise(150, 10)
    found = similis.interval(noise(150, 2000), ref, measure, versus=model, resamples=10)
    assert any("shuffled" in remark.reason for remark in found.cautions)
    rival = ref[:, :10] + 3 * noise(150, 10, seed=1)
    fair = similis.interval(model, ref, measure, versus=rival, resamples=10)
    assert fair.low * fair.high > 0
    assert not any("shuffled" in remark.reason for remark in fair.cautions)


@pytest.mark.parametrize("score", [similis.compare, similis.make("cka")])
def test_a_bare_score_warns_once_for_each_cause(score):
    with warnings.catch_warnings(record=True, action="always") as caught:
        score(noise(200, 10), noise(200, 10, seed=1))
        assert not caught
        for width in (200, 300, 400):
            score(noise(20, width), noise(20, 500))
        score(noise(200, 10) * [100, *[1] * 9], noise(200, 10, seed=1))
    assert [w.category for w in caught] == [similis.MisleadingScoreWarning] * 2
    assert "hsic=song" in str(caught[0].message)
    assert "feature 0 " in str(caught[1].message)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("measure", ["cka", "cka-kernel=rbf", "cka-kernel=rbf-hsic=lange"])
def test_a_bare_score_warns_of_bias_and_not_of_a_true_likeness(measure):
    X = noise(30, 300)
    with warnings.catch_warnings(action="error"):
        assert similis.compare(X, X + noise(30, 300, seed=1) / 100, measure) > 0.99
    with pytest.warns(similis.MisleadingScoreWarning, match="hsic=song"):
        similis.compare(X, noise(30, 300, seed=1), measure)


def test_the_chance_level_in_a_warning_is_that_of_shuffled_rows():
    X, Y = noise(30, 20), noise(30, 60)
    chance = similis.permutation_test(X, Y, permutations=2000).null.mean()
    with pytest.warns(similis.MisleadingScoreWarning, match=f"shuffled rows give {chance:.2f} "):
        similis.compare(X, Y)


def dominated(X, measure):
    scores = similis.pairwise([X], [noise(len(X), 5, seed=9)], measure)
    return [remark.reason for remark in scores.cautions if "of the variance" in remark.reason]


@pytest.mark.parametrize("scale", [1e-150, 1, 1e150])
def test_the_rows_that_decide_are_named(scale):
    X = noise(320, 24) + 50
    X[::32, 3] += 300
    X *= scale
    for measure in ("cka", "cka-hsic=song", "procrustes", "rsa-rdm=euclidean-compare=cosine"):
        (reason,) = dominated(X, measure)
        assert "rows 0, 32, 64, 96, 128 and 5 more" in reason
    for measure in ("mutual_knn", "rsa-rdm=euclidean-compare=spearman", "cca", "cka-kernel=rbf"):
        assert not dominated(X, measure)
    assert not dominated(np.delete(X, np.s_[::32], axis=0), "cka")


def test_one_row_can_decide_a_kernel_with_little_of_the_variance():
    X = noise(1000, 100)
    X[500] *= 20
    assert "row 500 " in dominated(X, "cka")[0]
    assert not dominated(X, "procrustes")


@pytest.mark.parametrize(("step", "size"), [(7, 8), (100, 40), (5000, 300), (200_000, 2000)])
def test_rows_that_decide_are_found_among_very_many(step, size):
    X = noise(200_000, 8)
    assert not dominated(X, "cka")
    X[3::step] += size * np.sign(X[3::step])
    assert "(counted from 0) hold" in dominated(X, "cka")[0]


def test_the_features_that_decide_are_named():
    X = noise(200, 300)
    X[:, [7, 280]] *= 40
    for measure in ("cka", "procrustes", "mutual_knn", "rsa"):
        (reason,) = dominated(X, measure)
        assert "features 7, 280 " in reason
    assert not dominated(X, "cka-prep=zscore")
    assert not dominated(X[:, :20], "cca")


@pytest.mark.parametrize("shape", [(20, 3), (40, 20), (100, 500), (3000, 8), (500, 100)])
def test_ordinary_data_earn_no_such_caution(shape):
    for seed in range(10):
        Z = noise(*shape, seed=seed)
        spectrum = np.sqrt(np.geomspace(10, 0.1, shape[1]))
        for X in (Z, np.maximum(Z, 0), Z > 0.5, Z * spectrum, np.round(Z) + 100):
            assert not dominated(X, "cka")


@pytest.mark.parametrize("dimensions", [2, 6])
def test_a_large_map_is_as_good_as_plain_smacof(dimensions):
    from scipy.spatial.distance import pdist, squareform

    points = noise(340, dimensions)
    table, labels = squareform(pdist(points)), list(map(str, range(340)))
    found = similis.Scores(table[None], ["procrustes-distance=angular"], labels, labels).map()
    plain = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    plain = plain.U[:, :2] * plain.S[:2]
    for _ in range(150):
        pulls = table / (squareform(pdist(plain)) + np.eye(340))
        plain = (pulls.sum(axis=1)[:, None] * plain - pulls @ plain) / 340

    def stress(placed):
        return np.linalg.norm(pdist(placed) - pdist(points)) / np.linalg.norm(pdist(points))

    assert found.stress == pytest.approx(stress(found.points), abs=1e-12)
    assert found.stress <= 1.005 * stress(plain) + 1e-12


@pytest.mark.parametrize("measure", ["mutual_knn", "jaccard_similarity", "cknna"])
def test_ties_that_draw_both_inputs_to_the_first_rows_are_pointed_out(measure):
    rng = np.random.default_rng(0)
    sparse = (rng.random((2, 200, 30)) < 0.03) + np.eye(30)[0]
    repeated = rng.normal(size=(2, 100, 30)).repeat(2, axis=1)

    def cautions(X, Y):
        return [remark.reason for remark in similis.pairwise([X], [Y], measure).cautions]

    assert "many rows tie as neighbours" in cautions(*sparse)[0]
    assert cautions(*repeated) == cautions(sparse[0], repeated[0]) == []
