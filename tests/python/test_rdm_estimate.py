"""Estimating RDMs and noise."""

import itertools

import numpy as np
import pytest
import rsatoolbox
from scipy.spatial.distance import pdist

import similis
from similis import rsa
from similis.rsa.data import Dataset

# rsatoolbox fills its integer descriptors with NaN.
pytestmark = pytest.mark.filterwarnings("ignore:invalid value encountered in cast")


def experiment(library, seed, channels=9, **descriptors):
    rng = np.random.default_rng(seed)
    conditions, runs = np.divmod(rng.permutation(5 * 4), 4)
    counts = rng.poisson(rng.uniform(1, 9, size=(5, channels))[conditions]).astype(float)
    labels = {
        "cond": np.array(["c10", "c2", "b", "a", "Z"])[conditions],
        "run": runs,
        "odd": conditions % 2,
    }
    return library.data.Dataset(counts, descriptors, labels)


def random_precision(seed, channels=9):
    return np.cov(np.random.default_rng(seed).normal(size=(channels, 30)))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("function", ["calc_rdm", "calc_rdm_unbalanced"])
@pytest.mark.parametrize(
    "method", ["euclidean", "correlation", "mahalanobis", "crossnobis", "poisson"]
)
def test_against_rsatoolbox(function, method, seed):
    options = {"descriptor": "cond", "noise": random_precision(seed)}
    options["cv_descriptor"] = "run" if method == "crossnobis" else None
    dataset = experiment(rsatoolbox, seed, subject=7)
    ours, theirs = (
        getattr(lib.rdm, function)(dataset, method, **options) for lib in (rsa, rsatoolbox)
    )
    np.testing.assert_allclose(ours.dissimilarities, theirs.dissimilarities, atol=1e-10)
    for key in ("cond", "odd", "index"):
        assert list(ours.pattern_descriptors[key]) == list(theirs.pattern_descriptors[key])
    assert "run" not in ours.pattern_descriptors
    assert ours.rdm_descriptors["subject"] == [7]
    if function == "calc_rdm":
        assert ours.dissimilarity_measure == theirs.dissimilarity_measure


@pytest.mark.parametrize("method", ["full", "diag", "shrinkage_eye", "shrinkage_diag"])
def test_noise_against_rsatoolbox(method):
    rng = np.random.default_rng(0)
    residuals = [rng.normal(size=(rows, 12)) @ random_precision(1, 12) * 1e-3 for rows in (40, 25)]
    for function in ("cov_from_residuals", "prec_from_residuals"):
        ours, theirs = (
            getattr(lib.data, function)(residuals, method=method) for lib in (rsa, rsatoolbox)
        )
        np.testing.assert_allclose(ours, theirs, rtol=1e-8)


def similarity_by_definition(a, b, method, noise):
    both = ~np.isnan(a + b)
    a, b = a[both], b[both]
    if method == "correlation":
        return np.corrcoef(a, b)[0, 1] / 2
    if method == "poisson_cv":
        a, b = (a + 0.1) / 1.1, (b + 0.1) / 1.1
        return -(a - b) @ np.log(a / b) / (2 * len(a))
    return a @ noise[np.ix_(both, both)] @ b / len(a)


@pytest.mark.parametrize("method", ["correlation", "crossnobis", "poisson_cv"])
@pytest.mark.parametrize("weighting", ["number", "equal"])
def test_unbalanced_with_missing_values_against_its_definition(method, weighting):
    rng = np.random.default_rng(0)
    values = np.where(rng.random((30, 20)) < 0.2, np.nan, rng.gamma(2, size=(30, 20)))
    conditions, folds, noise = np.arange(30) % 4, rng.integers(0, 3, 30), random_precision(0, 20)
    sums = np.zeros((2, 4, 4))
    for a, b in itertools.product(range(30), repeat=2):
        weight = np.isfinite(values[a] + values[b]).sum() if weighting == "number" else 1
        term = similarity_by_definition(values[a], values[b], method, noise)
        sums[:, conditions[a], conditions[b]] += (
            np.array([term, 1]) * weight * (folds[a] != folds[b])
        )
    k = sums[0] / sums[1]
    dataset = Dataset(values, obs_descriptors={"c": conditions, "f": folds})
    rdms = rsa.rdm.calc_rdm_unbalanced(dataset, method, "c", noise, "f", weighting=weighting)
    np.testing.assert_allclose(
        rdms.get_matrices()[0], np.diag(k) + np.diag(k)[:, None] - 2 * k, atol=1e-12
    )


@pytest.mark.parametrize("method", ["euclidean", "mahalanobis", "crossnobis"])
def test_balanced_and_unbalanced_agree_over_several_strips(method):
    rng = np.random.default_rng(0)
    labels = {"c": np.arange(600) % 200, "f": np.arange(600) // 200}
    dataset, noise = (
        Dataset(rng.normal(size=(600, 300)), obs_descriptors=labels),
        np.cov(rng.normal(size=(300, 400))),
    )
    arguments = (dataset, method, "c", noise, "f" if method == "crossnobis" else None)
    expected = rsa.rdm.calc_rdm_unbalanced(*arguments).dissimilarities
    np.testing.assert_allclose(rsa.rdm.calc_rdm(*arguments).dissimilarities, expected, atol=1e-12)


@pytest.mark.parametrize("method", ["euclidean", "mahalanobis", "crossnobis"])
def test_offsets_and_small_integers_cost_nothing(method):
    dataset = experiment(rsa, 0)
    expected = rsa.rdm.calc_rdm(dataset, method, "cond", random_precision(0)).dissimilarities
    counts = dataset.measurements
    for dataset.measurements, factor in (
        (counts + 1e12, 1),
        ((counts * 1500).astype("int16"), 1500**2),
    ):
        rdms = rsa.rdm.calc_rdm(dataset, method, "cond", random_precision(0))
        np.testing.assert_allclose(rdms.dissimilarities / factor, expected, atol=1e-12)


def test_a_list_of_datasets_may_differ_in_their_conditions():
    first, second = experiment(rsa, 0, subject=1), experiment(rsa, 1, subject=2)
    partial = first.subset_obs("cond", ["b", "c2", "c10"])
    noise = [random_precision(0), random_precision(1)]
    rdms = rsa.rdm.calc_rdm([partial, second], "crossnobis", "cond", noise)
    assert list(rdms.pattern_descriptors["cond"]) == ["b", "c10", "c2", "Z", "a"]
    assert rdms.rdm_descriptors["subject"] == [1, 2]
    assert np.isnan(rdms.dissimilarities).sum(axis=1).tolist() == [7, 0]
    rdms.sort_by(cond="alpha")
    alone = rsa.rdm.calc_rdm_crossnobis(second, "cond", noise[1])
    np.testing.assert_array_equal(rdms[1].dissimilarities, alone.dissimilarities)
    shared = rsa.rdm.calc_rdm([first, second], "crossnobis", "cond", noise[1])
    np.testing.assert_array_equal(shared[1].dissimilarities, alone.dissimilarities)


def test_diagonal_precisions_for_each_fold():
    dataset = experiment(rsa, 0)
    diagonals = list(np.random.default_rng(0).uniform(1, 3, size=(4, 9)))
    ours = rsa.rdm.calc_rdm(dataset, "crossnobis", "cond", diagonals, "run")
    theirs = rsatoolbox.rdm.calc_rdm(
        experiment(rsatoolbox, 0), "crossnobis", "cond", [np.diag(d) for d in diagonals], "run"
    )
    np.testing.assert_allclose(ours.dissimilarities, theirs.dissimilarities, atol=1e-12)


def test_diagonal_noise_forms_no_square_matrix(peak_growth):
    setup = """
        from similis import rsa
        values = np.random.default_rng(0).normal(size=(40, 7000))
        data = rsa.data.Dataset(values, obs_descriptors={"c": np.arange(40) % 10})
    """
    noise = "rsa.data.prec_from_measurements(data, 'c', method='diag', as_vector=True)"
    conditions, growth = peak_growth(
        setup, f"rsa.rdm.calc_rdm(data, 'crossnobis', 'c', {noise}).n_cond"
    )
    assert conditions == 10
    assert growth < 40e6


def test_correlation_has_no_hidden_preprocessing_and_names_a_flat_row():
    patterns = [[0, 1, 5], [3, 2, 9], [7, 2, 1], [0, 0, 0]]
    for function in (rsa.rdm.calc_rdm, rsa.rdm.calc_rdm_unbalanced):
        with pytest.warns(similis.UndefinedWarning, match="row 3"):
            rdms = function(Dataset(patterns), "correlation")
        expected = [0.051579, 1.764265, np.nan, 1.520401, np.nan, np.nan]
        np.testing.assert_allclose(rdms.dissimilarities[0], expected, atol=1e-6)


def test_equal_rows_tie_exactly():
    values = np.random.default_rng(0).gamma(2, size=(250, 33))
    values[-1] = values[1]
    for method in ("euclidean", "correlation", "poisson"):
        matrix = rsa.rdm.calc_rdm(Dataset(values), method).get_matrices()[0]
        np.testing.assert_array_equal(matrix[-1], matrix[1])
    counts = values.round()
    exact = pdist(counts, "sqeuclidean") / 33
    np.testing.assert_array_equal(
        rsa.rdm.calc_rdm_euclidean(Dataset(counts)).dissimilarities[0], exact
    )


@pytest.mark.parametrize(
    ("change", "arguments", "cause"),
    [
        (None, ("euclid",), "euclidean"),
        (None, ("euclidean", "stimulus"), "the descriptors are 'cond'"),
        (None, ("crossnobis",), "descriptor"),
        (None, ("crossnobis", "cond", None, "odd"), "fold '0' lacks condition 'a'.*unbalanced"),
        (None, ("mahalanobis", "cond", np.eye(3)), "must be 9 × 9"),
        (None, ("crossnobis", "cond", [np.eye(9)] * 3, "run"), "each of the 4 folds"),
        (np.nan, ("mahalanobis", "cond", "diag"), "NaN at row 2, column 3"),
        (-5, ("poisson",), "rates must be positive"),
    ],
)
def test_invalid_input(change, arguments, cause):
    dataset = experiment(rsa, 0)
    if change is not None:
        dataset.measurements[2, 3] = change
    with pytest.raises(ValueError, match=cause):
        rsa.rdm.calc_rdm(dataset, *arguments)


def test_a_dead_channel_is_named():
    dataset = experiment(rsa, 0)
    dataset.measurements[:, 4] = 0.1
    with pytest.raises(ValueError, match="channel 4 never varies"):
        rsa.data.prec_from_measurements(dataset, "cond")
    assert np.isfinite(rsa.data.cov_from_measurements(dataset, "cond")).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "value", "user"),
    [("noise", np.ones(2), "mahalanobis"), ("cv_descriptor", "run", "crossnobis")],
)
def test_an_argument_that_the_method_ignores_is_named(name, value, user):
    rows = {"stimulus": [0, 1, 0, 1], "run": [0, 0, 1, 1]}
    values = np.arange(8.0).reshape(4, 2)
    movie = rsa.data.TemporalDataset(values[:, :, None], None, rows)
    for estimate, data in [
        (rsa.rdm.calc_rdm, Dataset(values, None, rows)),
        (rsa.rdm.calc_rdm_movie, movie),
    ]:
        estimate(data, user, "stimulus", **{name: value})
        with pytest.warns(similis.InputWarning, match=f"euclidean ignores {name}"):
            estimate(data, "euclidean", "stimulus", **{name: value})
    rsa.rdm.calc_rdm_unbalanced(Dataset(values, None, rows), "euclidean", "stimulus", None, "run")
