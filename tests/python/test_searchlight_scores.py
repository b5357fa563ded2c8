"""A neighbourhood's RDM is that of `calc_rdm`, and its regressions are those of least squares."""

import itertools

import numpy as np
import pytest
from scipy.spatial.distance import squareform
from scipy.stats import rankdata

import similis
from similis import rsa
from similis.rsa import searchlight

SIZES = [1, 2, 7, 8, 9, 25, 70]  # on both sides of a panel, and of the number of rows
WHERE = searchlight.Neighbourhoods([np.arange(size) * 3 % 71 for size in SIZES], 71)
NOISES = ["diag", "shrinkage_diag", "shrinkage_eye"]


def correlated(rows, seed=0):
    rng = np.random.default_rng(seed)
    shared = rng.normal(size=(rows, 3)) @ rng.normal(size=(3, 71))
    return (shared + rng.normal(size=(rows, 71))) * rng.uniform(0.1, 10, 71) + 100


def design(conditions, folds):
    """Shuffled, with three conditions twice in the first fold."""
    cells = [*itertools.product(range(conditions), range(folds)), (0, 0), (1, 0), (2, 0)]
    return np.random.default_rng(0).permutation(cells).T


def each_alone(data, events, folds, method, noise, where=WHERE):
    descriptors = {"events": events, "folds": folds}
    return [
        rsa.rdm.calc_rdm(
            rsa.data.Dataset(data[:, columns], obs_descriptors=descriptors),
            method,
            "events",
            noise(columns) if callable(noise) else noise,
            "folds",
        ).dissimilarities[0]
        for columns in where
    ]


@pytest.mark.parametrize("method", ["mahalanobis", "crossnobis"])
@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(("conditions", "dtype"), [(3, "f4"), (11, "f8")])
def test_noise_is_estimated_in_each_neighbourhood(method, noise, conditions, dtype):
    events, folds = design(conditions, 4)
    data = correlated(len(events)).astype(dtype)
    one, three = (
        searchlight.calc_rdms(
            data, WHERE, events, method=method, noise=noise, folds=folds, threads=threads
        ).dissimilarities
        for threads in (1, 3)
    )
    np.testing.assert_allclose(one, each_alone(data, events, folds, method, noise), atol=1e-10)
    np.testing.assert_array_equal(one, three)


@pytest.mark.parametrize("method", ["mahalanobis", "crossnobis"])
@pytest.mark.parametrize(("noise", "rows"), [*((n, 20) for n in NOISES), (None, 90), ("full", 200)])
def test_noise_comes_from_residuals(method, noise, rows):
    events, folds = design(5, 2)
    data, residuals = correlated(len(events)), correlated(rows, 1)
    found = searchlight.calc_rdms(
        data, WHERE, events, method=method, noise=noise, residuals=residuals, folds=folds
    )

    def precision(columns):
        return rsa.data.prec_from_residuals(residuals[:, columns], method=noise or "shrinkage_diag")

    expected = each_alone(data, events, folds, method, precision)
    np.testing.assert_allclose(found.dissimilarities, expected, rtol=1e-9, atol=1e-10)


@pytest.mark.parametrize("size", [205, 230])
def test_a_large_region_is_the_same(size):
    """Its noise takes several strips, of its channels or of its rows."""
    events = np.arange(210) % 5
    data = np.hstack([correlated(210, seed) for seed in range(4)])[:, :size]
    where = searchlight.regions(np.ones(size))
    found = searchlight.calc_rdms(data, where, events, method="mahalanobis").dissimilarities
    expected = each_alone(data, events, events, "mahalanobis", "shrinkage_diag", where)
    np.testing.assert_allclose(found, expected, rtol=1e-9)


@pytest.mark.parametrize("scale", [1e-90, 1e-13, 1e80])
def test_the_unit_of_the_data_does_not_matter(scale):
    events, folds = design(4, 4)
    settings = {"method": "crossnobis", "noise": "shrinkage_diag", "folds": folds}
    plain, scaled = (
        searchlight.calc_rdms(correlated(19) * c, WHERE, events, **settings) for c in (1, scale)
    )
    np.testing.assert_allclose(scaled.dissimilarities, plain.dissimilarities, atol=1e-10)


def test_mahalanobis_is_never_euclidean():
    events, folds = design(4, 3)
    data = correlated(len(events))
    expected = each_alone(data, events, folds, "mahalanobis", "shrinkage_diag")
    rdms = searchlight.get_searchlight_RDMs(data, SIZES, list(WHERE), events, "mahalanobis")
    np.testing.assert_allclose(rdms.dissimilarities, expected, atol=1e-10)
    with pytest.raises(ValueError, match="no condition is repeated; give residuals"):
        searchlight.calc_rdms(data, WHERE, range(len(data)), method="mahalanobis")


def test_crossnobis_says_that_it_has_no_noise_and_keeps_ties():
    events, folds = design(12, 3)
    data, settings = np.float64(correlated(39) > 100), {"method": "crossnobis", "folds": folds}
    with pytest.warns(similis.InputWarning, match="equally noisy"):
        found = searchlight.calc_rdms(data * 0.7, WHERE, events, **settings).dissimilarities
    expected = np.array(each_alone(data, events, folds, "crossnobis", None)).round(12)
    np.testing.assert_allclose(found, 0.49 * expected, atol=1e-11)
    np.testing.assert_array_equal(rankdata(found, axis=1), rankdata(expected, axis=1))


@pytest.mark.parametrize("fault", [np.nan, np.inf, "constant", "no noise"])
def test_a_channel_without_noise_costs_only_its_neighbourhoods(fault):
    events, folds = design(4, 4)
    data = correlated(len(events))
    data[:, 24] = {"constant": 0.1, "no noise": 0.1 * events}.get(fault, fault)
    with pytest.warns(similis.UndefinedWarning, match="3 of 7 centres"):
        found = searchlight.calc_rdms(
            data, WHERE, events, method="crossnobis", noise="shrinkage_diag", folds=folds
        )
    assert np.isnan(found.dissimilarities).all(axis=1).tolist() == [24 in c for c in WHERE]


RNG = np.random.default_rng(2)
DATA, MODELS = correlated(7), RNG.integers(0, 5, (3, 21)) + RNG.integers(0, 3, 21)
RDMS = searchlight.calc_rdms(DATA, WHERE, range(7), method="euclidean").dissimilarities


def scores(models, **settings):
    return searchlight.score(DATA, WHERE, range(7), models, method="euclidean", **settings)


def residual(y, rows):
    X = np.c_[np.ones(len(y)), np.transpose(rows).reshape(len(y), -1)]
    return y - X @ np.linalg.lstsq(X, y)[0]


def r2(y, rows):
    return 1 - residual(y, rows).var() / y.var()


def weight(x, y, z):
    return residual(x, z) @ y / (residual(x, z) @ residual(x, z))


DEFINITIONS = {
    "partial_rsa": lambda x, y, z: np.corrcoef(residual(x, z), residual(y, z))[0, 1],
    "partial_rsa-semipartial": lambda x, y, z: np.corrcoef(residual(x, z), y)[0, 1],
    "regression_rsa-report=weight": weight,
    "regression_rsa": lambda x, y, z: weight(x, y, z) * x.std() / y.std(),
    "regression_rsa-report=r2": lambda x, y, z: r2(y, [x, *z]),
    "regression_rsa-report=unique": lambda x, y, z: r2(y, [x, *z]) - r2(y, z),
}


@pytest.mark.parametrize("name", DEFINITIONS)
@pytest.mark.parametrize("kind", ["pearson", "spearman"])
def test_the_regression_families(name, kind):
    x, y = (rankdata(v, axis=1) if kind == "spearman" else v for v in (MODELS, RDMS))
    define, compare = DEFINITIONS[name], f"{name}-compare={kind}"
    expected = [[define(x[m], rdm, np.delete(x, m, 0)) for rdm in y] for m in range(3)]
    np.testing.assert_allclose(scores(MODELS, compare=compare), expected, rtol=1e-9, atol=1e-12)
    expected = [[define(x[m], rdm, x[2:]) for rdm in y] for m in range(2)]
    found = scores(MODELS[:2], compare=compare, controls=[squareform(MODELS[2])])
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12)


def test_controls_make_a_correlation_partial_and_are_matched_by_name():
    x, y = (rankdata(v[:, 1:], axis=1) for v in (MODELS, RDMS))
    gappy = np.c_[[np.nan] * 3, MODELS[:, 1:]]
    controls = rsa.rdm.RDMs(gappy[1:], pattern_descriptors={"name": list("abcdefg")})
    controls.reorder([3, 1, 0, 6, 2, 5, 4])
    found = searchlight.score(
        DATA,
        WHERE,
        list("abcdefg"),
        gappy[0],
        method="euclidean",
        compare="spearman",
        controls=controls,
    )
    expected = [DEFINITIONS["partial_rsa"](x[0], rdm, x[1:]) for rdm in y]
    np.testing.assert_allclose(found[0], expected, atol=1e-12)


def test_the_variance_is_partitioned():
    models = rsa.rdm.RDMs(MODELS, rdm_descriptors={"name": list("abc")})
    parts = searchlight.partition_variance(DATA, WHERE, range(7), models, method="euclidean")
    assert list(map("".join, parts)) == ["a", "b", "c", "ab", "ac", "bc", "abc"]
    for names in parts:
        explained = sum(part for sharing, part in parts.items() if set(sharing) & set(names))
        chosen = MODELS[["abc".index(name) for name in names]]
        np.testing.assert_allclose(explained, [r2(rdm, chosen) for rdm in RDMS], atol=1e-12)


def test_the_common_variance_is_the_last_part():
    parts = searchlight.partition_variance(DATA, WHERE, range(7), MODELS, method="euclidean")
    common = scores(MODELS[0], compare="regression_rsa-report=common", controls=MODELS[1:])
    np.testing.assert_allclose(common[0], parts["0", "1", "2"], atol=1e-12)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"controls": MODELS[0], "compare": "tau-a"}, "under corr or spearman, not under tau-a"),
        ({"controls": 2 * MODELS[1] + 1}, "nothing is left of model 1"),
        ({"controls": np.arange(10)}, "the events have 7 conditions, but .* has 5"),
        ({"compare": "partial_rsa-rdm=cosine"}, "leave 'rdm=cosine' out"),
        ({"controls": RNG.random((19, 21))}, "fit any RDM exactly"),
        ({"noise": "diag"}, "not for correlation"),
        ({"noise": np.eye(71), "method": "crossnobis"}, "noise must name a method"),
        ({"noise": False, "method": "mahalanobis"}, "mahalanobis is euclidean"),
        ({"residuals": DATA[:, :9], "method": "mahalanobis"}, "residuals must be observations"),
        ({"residuals": DATA, "method": "mahalanobis", "noise": "ful"}, "did you mean 'full'"),
    ],
)
def test_what_cannot_be_scored_is_refused(settings, cause):
    with pytest.raises(ValueError, match=cause):
        searchlight.score(DATA, WHERE, range(7), MODELS, **settings)
