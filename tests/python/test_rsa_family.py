"""`rsa-rdm=…-compare=…` in grids."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import oracle
import similis
from similis import rsa

METHODS = ["cosine", "pearson", "cosine_cov", "corr_cov", "bures", "bures_metric", "rho_a", "tau_c"]


def gaussian(X):
    squares = pdist(X, "sqeuclidean")
    return 1 - np.exp(-squares * len(X) ** 2 / (2 * squares.sum()))


RDMS = {
    "correlation": lambda X: pdist(X, "correlation"),
    "cosine": lambda X: pdist(X, "cosine"),
    "euclidean": pdist,
    "mahalanobis": lambda X: pdist(X, "sqeuclidean") / X.shape[1],
    "gaussian": gaussian,
    "(poisson-prior_lambda=30)": lambda X: pdist(
        (X + 3) / 1.1, lambda a, b: np.mean((a - b) * np.log(a / b))
    ),
}


@pytest.mark.parametrize("rdm", RDMS)
@pytest.mark.parametrize("shape", [(9, 300, 4), (200, 6, 11)])
@pytest.mark.parametrize("route", ["features", "tiles"])
def test_equals_comparing_the_rdms(rdm, shape, route):
    X, Y = oracle.related_pair(*shape)
    x, y = RDMS[rdm](X), RDMS[rdm](Y)
    expected = [rsa.rdm.compare(x, y, method).item() for method in METHODS] + [
        np.linalg.norm(x - y)
    ]
    names = [f"rsa-rdm={rdm}-compare={method}" for method in [*METHODS, "euclidean"]]
    for target in (Y, similis.Precomputed(rsa.rdm.RDMs(y), kind="rdm")):
        scores = similis.pairwise([X], [target], names, route=route)
        assert scores.values.ravel() == pytest.approx(expected, rel=1e-7, abs=1e-9)


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("rsa", "rsa-rdm=correlation-compare=rho_a"),
        ("rsa-compare=tau_b-rdm=gaussian", "rsa-rdm=squared_euclidean-compare=kendall"),
        ("rsa-compare=corr-rdm=mahalanobis", "rsa-rdm=squared_euclidean-compare=pearson"),
        ("rsa-rdm=(poisson-prior_weight=0.10)", "rsa-rdm=poisson-compare=rho_a"),
    ],
)
def test_spellings(typed, canonical):
    assert similis.describe(typed).name == canonical


def test_a_dash_in_a_method_shows_the_spelling():
    with pytest.raises(ValueError, match="write 'rsa-compare=rho_a'"):
        similis.describe("rsa-compare=rho-a")


@pytest.mark.parametrize("route", ["features", "tiles"])
@pytest.mark.parametrize(
    ("layer", "name", "reason"),
    [
        (np.eye(30, 3), "rsa-compare=pearson", "row 3 is constant"),
        (np.eye(30, 3), "rsa-rdm=cosine", "row 3 is zero"),
        (np.ones((30, 3)), "rsa-rdm=squared_euclidean-compare=cosine", "RDM is all zero"),
        (np.eye(30), "rsa-rdm=squared_euclidean-compare=pearson", "RDM is constant"),
        (np.eye(30), "rsa-rdm=euclidean-compare=kendall", "RDM is constant"),
        (-np.ones((30, 3)), "rsa-rdm=poisson", "rates must be positive"),
    ],
)
def test_undefined(layer, name, reason, route):
    other = np.abs(oracle.related_pair(30, 3, 1)[0])
    with pytest.warns(similis.UndefinedWarning, match=f"'Y': .*{reason}"):
        assert np.isnan(similis.compare(other, layer, name, route=route))


def test_rho_a_of_a_constant_rdm_is_zero():
    assert similis.compare(np.eye(6), np.tri(6), "rsa-rdm=euclidean") == 0


def test_many_rows_need_no_rdm():
    X, Y = oracle.related_pair(200_000, 8, 8)
    names = ["cka", "rsa-rdm=squared_euclidean-compare=cosine_cov", "rsa-compare=pearson"]
    cka, whitened, pearson = similis.pairwise([X], [Y], names, memory_limit="100MB").values.ravel()
    assert whitened == pytest.approx(cka, abs=1e-12)
    assert pearson == pytest.approx(
        similis.compare(X[:3000], Y[:3000], names[2], route="tiles"), abs=0.03
    )
    with pytest.raises(similis.MemoryLimitError, match="GB"):
        similis.compare(X, Y, "rsa", memory_limit="100MB")
