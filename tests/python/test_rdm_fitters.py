"""Every fitter under every comparison, a user's own models and fitters, and model families."""

import numpy as np
import pytest
import rsatoolbox
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist

from similis import _core, rsa
from similis.rsa import inference, model
from similis.rsa.rdm import RDMs, compare

METHODS = [method.name for method in _core.comparison_methods()]
NAMES = list("abcdefghijkl")


def study(subjects=6, count=3):
    """A basis, and subjects whose points mix the first two of its geometries."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(count, 12, 4))
    signal = np.hstack([points[0], 0.7 * points[1]])
    data = [
        pdist(np.hstack([signal, 0.4 * rng.normal(size=(12, 12))]), "sqeuclidean")
        for _ in range(subjects)
    ]
    return np.array([pdist(own, "sqeuclidean") for own in points]), np.array(data)


def merits(predictions, data, method):
    sign = 1 if _core.describe_method(method).direction == "higher" else -1
    return sign * compare(predictions, data, method).mean(axis=1)


@pytest.mark.parametrize("method", METHODS)
def test_no_point_of_a_grid_beats_a_fit(method):
    basis, data = study(2, 2)
    shares = np.linspace(0, 1, 21)[:, None]
    mixtures = np.hstack([1 - shares, shares])
    slack = (
        2e-3 if method.startswith(("tau", "rho", "spearman")) else 1e-9
    )  # ranks have local optima
    mixed = model.ModelInterpolate("m", basis)
    theta = mixed.fit(data, method)
    assert theta.sum() == pytest.approx(1)
    assert (
        merits(mixed.predict(theta), data, method)
        >= merits(mixtures @ basis, data, method).max() - slack
    )
    weighted = model.ModelWeighted("w", basis)
    best = merits(
        np.vstack([scale * mixtures for scale in (1, 1.6, 2.2)]) @ basis, data, method
    ).max()
    for fitter in (model.fit_optimize, model.fit_optimize_positive, model.fit_regress):
        assert (
            merits(weighted.predict(fitter(weighted, data, method)), data, method) >= best - slack
        )


@pytest.mark.parametrize("method", ["cosine", "corr_cov", "spearman"])
def test_a_fit_is_at_least_as_good_as_rsatoolboxs(method):
    basis, data = study(2)
    np.random.seed(0)  # noqa: NPY002
    for name, kind in [("fit_interpolate", "ModelInterpolate"), ("fit_optimize", "ModelWeighted")]:
        ours, theirs = (
            getattr(library.model, name)(
                getattr(library.model, kind)("m", basis), library.rdm.RDMs(data), method
            )
            for library in (rsa, rsatoolbox)
        )
        assert merits(ours @ basis, data, method) >= merits(theirs @ basis, data, method) - 1e-9


@pytest.mark.parametrize("method", ["corr", "rho-a", "euclidean"])
def test_signs_ridges_and_dependent_bases(method):
    basis, _ = study()
    data = [5, -1, 1] @ basis
    weighted = model.ModelWeighted("w", basis)
    free = model.fit_optimize(weighted, data, method)
    assert_allclose(free / free[0], [1, -0.2, 0.2], atol=0.01)
    assert model.fit_optimize_positive(weighted, data, method).min() >= 0
    ridged = model.Fitter(model.fit_optimize, ridge_weight=1e4)(weighted, data, method)
    assert merits(ridged @ basis, data, method) < merits(free @ basis, data, method)
    twice = model.ModelWeighted("w", basis[[0, 1, 2, 0]])
    assert_allclose(
        merits(twice.predict(twice.fit(data, method)), data, method),
        merits(free @ basis, data, method),
        atol=1e-3,
    )


class Power(model.Model):
    """A model as rsatoolbox's users write one."""

    def __init__(self, entries):
        model.Model.__init__(self, "power")
        self.entries, self.n_param, self.default_fitter = entries, 1, model.fit_optimize

    def predict(self, theta=None):
        return self.entries ** (1 if theta is None else theta[0])


def test_a_model_of_ones_own_is_fitted_and_evaluated():
    entries = study()[0][0]
    data = RDMs(np.outer([1, 2, 3, 4], entries**0.4))
    assert_allclose(Power(entries).fit(data), [0.4], atol=1e-5)
    assert_allclose(
        model.fit_optimize_positive(Power(entries), data, "corr", [0, 1, 1, 4, 7]), [0.4], atol=1e-4
    )
    assert_allclose(inference.eval_crossval(Power(entries), data, n_cv=1).get_means(), [1])
    assert inference.eval_fixed(Power(entries), data).get_means() < 0.99


@pytest.mark.parametrize(
    "evaluate",
    [
        lambda *a, **k: (
            inference.eval_dual_bootstrap(*a, k_pattern=2, k_rdm=2, N=8, **k).evaluations
        ),
        lambda *a, **k: inference.eval_dual_bootstrap_random(*a, N=8, n_pattern=3, **k).evaluations,
        lambda *a, **k: inference.eval_crossval(*a, sigma_k=np.arange(1.0, 13), **k).evaluations,
        lambda *a, **k: inference.bootstrap_testset(*a, N=8, **k)[0],
        lambda m, d, c, **k: (
            inference.crossval(m, d, *inference.sets_k_fold(d, 2, 2, seed=0), c, **k).evaluations
        ),
    ],
)
@pytest.mark.parametrize("method", ["corr", "cosine_cov"])
def test_a_called_fitter_gives_what_the_core_does_in_any_order_of_conditions(evaluate, method):
    basis, data = (RDMs(own, pattern_descriptors={"name": NAMES}) for own in study())
    expected = evaluate(model.ModelWeighted("w", basis), data, method, fitter=model.fit_regress_nn)
    assert np.isfinite(expected).any()
    basis.reorder(np.random.default_rng(0).permutation(12))

    def own(fitted, training, **settings):
        return model.fit_regress_nn(fitted, training, **settings)

    for fitter in (own, model.fit_regress_nn):
        assert_allclose(
            evaluate(model.ModelWeighted("w", basis), data, method, fitter=fitter), expected
        )


def test_a_called_fitter_sees_only_its_training_data():
    basis, data = study()
    kinds = {"kind": np.arange(12) // 2}
    rdms, seen = RDMs(data, pattern_descriptors=kinds), []

    def spy(fitted, training, method, pattern_idx, pattern_descriptor):
        cut = rdms.subsample("index", training.rdm_descriptors["index"]).subsample_pattern(
            pattern_descriptor, pattern_idx
        )
        assert training == cut
        seen.append((training.n_rdm, len(pattern_idx), pattern_descriptor, method))
        return [1, 0, 0]

    weighted = model.ModelWeighted("w", RDMs(basis, pattern_descriptors=kinds))
    inference.eval_crossval(weighted, rdms, "corr", spy, 2, 3, 1, "kind")
    assert seen == [(4, 3, "kind", "corr")] * 6


def test_what_goes_wrong_in_a_fitter_reaches_the_caller():
    basis, data = study()
    weighted = model.ModelWeighted("w", basis)
    with pytest.raises(ZeroDivisionError):
        inference.bootstrap_crossval(weighted, data, fitter=lambda *_, **__: 1 / 0, N=5)
    with pytest.raises(ValueError, match="predicts NaN"):
        inference.bootstrap_crossval(weighted, data, fitter=lambda *_, **__: [np.nan] * 3, N=5)
    with pytest.raises(ValueError, match="the data have 11 conditions, but the model 'w' has 12"):
        inference.eval_crossval(weighted, data[:, :55], fitter=lambda *_, **__: [1, 1, 1])
    with pytest.raises(ValueError, match="no condition of 'w' has a value of pattern_idx"):
        weighted.fit(data, pattern_idx=[99])


def test_a_family_is_rsatoolboxs_with_conditions_matched_by_label():
    basis = study()[0]
    theirs = rsatoolbox.model.ModelFamily(
        [rsatoolbox.model.ModelFixed(n, b) for n, b in zip("xyz", basis, strict=True)]
    )
    parts = list(RDMs(basis, pattern_descriptors={"name": NAMES}))
    parts[1].reorder(range(11, -1, -1))
    ours = model.ModelFamily(map(model.ModelFixed, "xyz", parts))
    assert ours.family_list == theirs.family_list
    assert_allclose(ours.model_indices, theirs.model_indices)
    for a, b in zip(ours.get_all_family_members(), theirs.get_all_family_members(), strict=True):
        assert a.name == b.name
        assert_allclose(a.predict(), b.predict())
