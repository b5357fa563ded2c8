"""Naming a black box, and holding one against a definition."""

import json

import numpy as np
import pytest
from scipy.spatial import procrustes
from scipy.spatial.distance import cdist

import similis
from conftest import plain_cka
from similis import conventions

pytestmark = pytest.mark.filterwarnings("ignore::similis.ScoreWarning")
CKA = similis.describe("cka").name


def opaque(name):
    return lambda X, Y: similis.compare(X, Y, name)


def test_every_name_of_the_catalog_is_found():
    """The recorded probes, which the search never sees, say whether another name is equivalent."""
    probes = conventions.recorded_pairs()[1].values()
    for name in sorted({record["name"] for record in conventions.records()} - {None}):
        found = similis.identify(opaque(name))[0].name
        if found != name:
            values = [[similis.compare(*pair, n) for pair in probes] for n in (name, found)]
            np.testing.assert_allclose(*values, rtol=1e-7, atol=1e-9, err_msg=f"{name} as {found}")


@pytest.mark.parametrize(
    "name",
    [
        "shape_metric-alpha=0.37-distance=angular",
        "gulp-lambda=0.03",
        "jaccard_similarity-topk=4",
        "cka-kernel=(rbf-sigma=370)-hsic=song-distance=angular",
        "pwcca-reverse",
        "procrustes-prep=zscore-distance=one_minus_score",
    ],
)
def test_the_search_goes_beyond_the_catalog(name):
    assert similis.identify(opaque(name))[0].name == similis.describe(name).name


def test_a_width_is_recovered_from_single_precision():
    def rbf_cka(X, Y):
        K, L = (
            np.exp(-cdist(Z, Z, "sqeuclidean").astype(np.float32) / np.float32(2 * 3.7**2))
            for Z in (X, Y)
        )
        K, L = (M - M.mean(0) - M.mean(1, keepdims=True) + M.mean() for M in (K, L))
        return (K * L).sum() / np.linalg.norm(K) / np.linalg.norm(L)

    assert similis.identify(rbf_cka)[0].name == "cka-kernel=(rbf-sigma=3.7)-hsic=gretton-score"


def test_transposed_inputs_failures_and_tuples():
    assert (
        similis.identify(lambda X, Y: plain_cka(X.T, Y.T))[0].name
        == similis.describe("cka-prep=transpose").name
    )
    found = similis.identify(procrustes)
    assert found[0].name == "procrustes-distance=one_minus_squared_score"
    assert all("same shape" in message for message in found.failures.values())
    assert len(found.failures) == 3


def test_a_function_that_wants_tensors():
    torch = pytest.importorskip("torch")
    best = similis.identify(lambda X, Y: plain_cka(torch.mm(X, torch.eye(X.shape[1])), Y))[0]
    assert (best.name, best.departures) == (CKA, [])
    assert 1e-9 < best.error < 1e-5
    assert "representation_similarity" in best.packages


def test_no_match_shows_the_nearest():
    found = similis.identify(lambda X, Y: plain_cka(X, Y) ** 1.01)
    assert found == []
    assert found.nearest[0].error < 0.01
    assert similis.identify(lambda X, Y: 1.0) == []
    assert "ZeroDivisionError" in str(similis.identify(lambda X, Y: 1 / 0))


def test_ctrl_c_is_no_failure():
    def interrupted(X, Y):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        similis.identify(interrupted)


def test_validate_says_where_a_function_departs():
    assert similis.validate(plain_cka, "cka")
    assert not similis.validate(plain_cka, "cka-hsic=song").ok
    assert not similis.validate(lambda X, Y: 1 / 0, "cka").ok
    regularised = similis.validate(opaque("cka-epsilon=1e-6"), "cka")
    assert not regularised
    assert all(departure.probe.startswith("small") for departure in regularised.departures)
    assert "departs on small entries" in repr(regularised)


def test_the_command(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import similis\ndef f(X, Y):\n    print('noise')\n    return similis.compare(X, Y)\n"
    )
    assert json.loads(cli("identify", "mine.py:f", "--json")[1])["matches"][0]["name"] == CKA
    assert cli("identify", "mine.py:f", "--expect", "cka")[0] == 0
    assert cli("identify", "mine.py:f", "--expect", "nbs")[0] == 1
    for address, cause in {
        "mine.py:g": "it has f",
        "mine.py": "FILE.py:FUNCTION",
        "no.py:f": "no.py",
        "nowhere:f": "No module",
    }.items():
        status, _, err = cli("identify", address)
        assert (status, cause in err) == (2, True)
