"""Figures of evaluations: what each mark claims must be what the tests say."""

import itertools
from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot
from scipy.stats import false_discovery_control

from similis import rsa
from similis.present.pair_marks import PAIR_STYLES, Outcomes, pack_rows
from similis.rsa import vis

CORRECT = {
    "none": lambda p: p,
    "fdr": false_discovery_control,
    "bonferroni": lambda p: len(p) * p,
}


def study(count=7):
    rng = np.random.default_rng(3)
    truth = rng.normal(size=66)
    shares = rng.permutation(np.linspace(-0.5, 2, count))
    rdms = 9 + np.outer(shares, truth) + rng.normal(size=(count, 66))
    models = [rsa.model.ModelFixed(f"m{k}", rdm) for k, rdm in enumerate(rdms)]
    return models, rsa.rdm.RDMs(12 + truth + 2 * rng.normal(size=(9, 66)))


@pytest.fixture(scope="module")
def result():
    return rsa.inference.eval_fixed(*study(), method="corr")


def drawn(ax, name):
    return [artist for artist in ax.get_children() if artist.get_gid() == name]


def order_of(ax):
    return np.array([int(label.get_text()[1:]) for label in ax.get_xticklabels()])


def legend_of(ax):
    return "\n".join(text.get_text() for text in ax.get_legend().get_texts())


@pytest.mark.parametrize("test_type", ["t-test", "ranksum"])
def test_marks_are_the_corrected_tests_on_the_right_side(result, test_type):
    pairwise, zero, noise = result.test_all(test_type)
    means, lower = result.get_means(), result.get_mean_ceiling()[0]
    pairs = list(itertools.combinations(range(7), 2))
    counts = []
    for name, correct in CORRECT.items():
        _, ax, above = vis.plot_model_comparison(
            result, True, None, 0.04, "nili", name, test_type=test_type, multiple_model_testing=name
        )
        order = order_of(ax)
        for mark, passes in {
            "above 0": (correct(zero) <= 0.04) & (means > 0),
            "short of the ceiling": (correct(noise) <= 0.04) & (means < lower),
        }.items():
            assert set(order[drawn(ax, mark)[0].get_xdata()]) == set(np.flatnonzero(passes))
        passes = correct(np.array([pairwise[pair] for pair in pairs])) <= 0.04
        lines = {tuple(sorted(order[line.get_xdata()])) for line in drawn(above, "pair")}
        assert lines == set(itertools.compress(pairs, passes))
        counts.append(len(lines))
    assert counts[0] >= counts[1] > counts[2]


def test_bars_points_and_colours_follow_the_models_when_sorted(result):
    colours = np.random.default_rng(0).random((7, 4))
    _, ax, _ = vis.plot_model_comparison(result, "Ascend", colours, error_bars="CI90")
    order = np.argsort(result.get_means())
    assert order_of(ax).tolist() == order.tolist()
    bars = ax.containers[0]
    np.testing.assert_allclose([bar.get_height() for bar in bars], result.get_means()[order])
    np.testing.assert_allclose([bar.get_facecolor() for bar in bars], colours[order])
    x, y = drawn(ax, "points")[0].get_data()
    np.testing.assert_array_equal(x.round(), np.repeat(range(7), 9))
    np.testing.assert_array_equal(y, result.evaluations[0, order].ravel())
    ends = np.array(drawn(ax, "error-bars")[0].get_segments())[..., 1]
    np.testing.assert_allclose(ends.T, np.array(result.get_ci(0.9))[:, order])


def claims_of(style, stroke, count):
    bars = sorted(stroke)
    if style == "golan":
        (best,) = (bar for bar in bars if stroke[bar] == "dot")
        return {(best, bar) for bar in bars if bar != best}
    if style == "arrows":
        a, b = bars
        left = range(a + 1) if stroke[a] == "left" else [a]
        return set(itertools.product(left, range(b, count) if stroke[b] == "right" else [b]))
    return set(itertools.combinations(bars, 2))


@pytest.mark.parametrize("style", PAIR_STYLES)
def test_each_style_says_all_that_is_so_and_nothing_else(style):
    rng = np.random.default_rng(0)
    for count, share in itertools.product([2, 3, 6, 11], [0, 0.3, 0.7, 0.9, 1]):
        differ = np.triu(rng.random((count, count)) < share, 1)
        alike = np.triu(~differ & (rng.random((count, count)) < 0.9), 1)
        merits = rng.random(count)
        beats = (differ | differ.T) & (merits[:, None] > merits)
        outcomes = Outcomes(differ | differ.T, alike | alike.T, beats)
        rows = pack_rows(PAIR_STYLES[style].strokes(outcomes))
        said = {c for row in rows for stroke in row for c in claims_of(style, stroke, count)}
        truth = {"golan": beats, "nili2": alike, "cliques": alike}.get(style, differ)
        assert said == set(map(tuple, np.argwhere(truth).tolist()))
        for a, b in (pair for row in rows for pair in itertools.combinations(row, 2)):
            assert max(a) < min(b) or max(b) < min(a)


def test_under_a_distance_the_best_is_lowest_and_zero_is_not_tested():
    result = rsa.inference.eval_fixed(*study(3), method="euclidean")
    ax = result.plot().axes[0]
    assert order_of(ax).tolist() == np.argsort(result.get_means()).tolist()
    assert not drawn(ax, "above 0")
    assert "no test: zero, ceiling" in legend_of(ax)


@pytest.mark.filterwarnings("ignore::similis.ScoreWarning")
def test_one_subject_gets_bars_and_a_legend_that_says_what_is_lacking():
    models, data = study(2)
    _, ax, _ = vis.plot_model_comparison(rsa.inference.eval_fixed(models, data[0]))
    assert "no test: zero, ceiling, pairs\nno error bars" in legend_of(ax)


def test_scores_from_elsewhere_may_have_any_method():
    scores = [[[0.1, 0.2, 0.3], [0.4, 0.5, 0.9]]]
    result = rsa.inference.Result(study(2)[0], scores, "mine", "crossvalidation", [0.7, 0.8])
    ax = vis.plot_model_comparison(result, sort=True, points=True).bars
    assert (order_of(ax).tolist(), ax.get_ylabel()) == ([1, 0], "mine (higher is closer)")
    assert "3 folds" in legend_of(ax)


def test_a_bootstraps_draws_are_not_called_subjects():
    result = rsa.inference.eval_bootstrap_rdm(*study(2), N=20)
    assert not drawn(vis.plot_model_comparison(result, test_type="bootstrap").bars, "points")
    ax = vis.plot_model_comparison(result, error_bars="dots").bars
    assert "20 draws" in legend_of(ax)
    assert not drawn(ax, "error-bars")


def test_it_stays_within_the_callers_panel_and_keeps_names_as_text(tmp_path):
    models, data = study(3)
    models[0].name = r"$\nosuch$"
    result = rsa.inference.eval_fixed(models, data)
    figure, (ax, other) = pyplot.subplots(1, 2)
    assert result.plot(tmp_path / "bars.svg", ax=ax, correction="fdr") is figure
    assert r">$\nosuch$</text>" in (tmp_path / "bars.svg").read_text(encoding="utf-8")
    figure.draw_without_rendering()
    assert ax.bbox.y1 < figure.axes[-1].bbox.y0
    assert figure.axes[-1].bbox.y1 == pytest.approx(other.bbox.y1)
    assert vis.plot_model_comparison(result, test_pair_comparisons=False).pairs is None


@pytest.mark.parametrize(
    "wrong",
    [
        {"sort": "up"},
        {"alpha": 5},
        {"error_bars": "ci0.95"},
        {"error_bars": "sd"},
        {"test_above_0": "stars"},
        {"multiple_pair_testing": "holm"},
        {"test_pair_comparisons": "stars"},
        {"test_type": "bootstrap"},
    ],
)
def test_bad_arguments_are_refused_before_a_figure_is_made(result, wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        vis.plot_model_comparison(result, **wrong)
    assert not pyplot.get_fignums()


def test_the_commands_correction(cli):
    models, data = study(3)
    np.save("models.npy", [model.predict_rdm().get_matrices()[0] for model in models])
    np.save("data.npy", data.get_matrices())
    command = ["rdm", "evaluate", "models.npy", "data.npy", "--correction", "fdr"]
    assert cli(*command, "--plot", "bars.svg")[0] == 0
    assert "FDR: zero, ceiling, pairs" in Path("bars.svg").read_text(encoding="utf-8")
    assert "--correction applies to the marks of --plot" in cli(*command)[2]


def test_family_graph_links_each_member_to_those_with_one_more(result):
    family, ax = rsa.model.ModelFamily(result.models[:3]), pyplot.gca()
    vis.show_family_graph(family, result, "binary", ax=ax, cmap="Blues")
    links, nodes = ax.collections
    names = {text.get_position(): text.get_text() for text in ax.texts}
    linked = {(names[tuple(a)], names[tuple(b)]) for a, b in links.get_segments()}
    assert len(linked) == 9
    assert {b for a, b in linked if a == "100"} == {"110", "101"}
    np.testing.assert_array_equal(nodes.get_array(), result.get_means())
    assert nodes.cmap.name == "Blues"
    with pytest.raises(ValueError, match="the results are of 'corr'"):
        vis.show_family_graph(family, result, method="cosine")
