"""`measures="all"`, awkward inputs under it, and maps."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import similis
from conftest import related_pair

pytestmark = pytest.mark.filterwarnings("ignore::similis.ScoreWarning")
OF_TWO_MATRICES = [family.name for family in similis.families() if not family.needs]


def test_all_is_one_measure_of_each_family_and_sharing_changes_none():
    X, Y = related_pair(60, 9, 9)
    scores = similis.pairwise([X, Y], measures="all")
    assert [similis.describe(m).family for m in scores.measures] == OF_TWO_MATRICES
    alone = [similis.compare(X, Y, name) for name in scores.measures]
    np.testing.assert_allclose(scores.values[:, 0, 1], alone, rtol=1e-9)
    with pytest.raises(ValueError, match="one is needed here"):
        similis.compare(X, Y, "all")


@pytest.mark.parametrize("shape", [(60, 9), (30, 200), (300, 40)], ids=str)
@pytest.mark.parametrize("kind", ["plain", "rank 2", "dead", "duplicated rows", "rescaled"])
def test_an_input_against_its_copy_is_as_close_as_can_be(shape, kind):
    X = related_pair(*shape, 1)[0]
    X = {
        "plain": X,
        "rank 2": X[:, :2] @ X[:2],
        "dead": X * (np.arange(shape[1]) % 3 > 0),
        "duplicated rows": X[np.arange(shape[0]) // 2],
        "rescaled": X * np.logspace(-6, 6, shape[1]),
    }[kind]
    scores = similis.pairwise([X], [X.copy(), X[::-1] * 2], "all")
    assert np.isfinite(scores.values[:, 0, 0]).all()
    for name in scores.measures:
        if similis.describe(name).direction == "lower":
            same, other = scores[name][0]
            best = 2 / len(X) if name.startswith("information_imbalance") else 0
            assert same - best <= 1e-7 * max(1, other), name


def test_a_map_recovers_a_flat_arrangement(tmp_path):
    X, A, B = np.random.default_rng(0).normal(size=(3, 20, 1))
    layers = {f"${k}": 30 * X + np.cos(k) * A + k * B for k in range(6)}
    scores = similis.pairwise(
        layers, measures=["cka", "bures_distance", "procrustes-distance=angular"]
    )
    found = scores.map()
    assert (found.measure, found.labels) == ("procrustes-distance=euclidean", list(layers))
    np.testing.assert_allclose(pdist(found.points), scores["bures_distance"][np.triu_indices(6, 1)])
    line = scores.map("procrustes-distance=angular", dimensions=1)
    wanted = scores[line.measure][np.triu_indices(6, 1)]
    assert line.stress == pytest.approx(
        np.linalg.norm(pdist(line.points) - wanted) / np.linalg.norm(wanted)
    )
    found.plot(tmp_path / "map.png")
    assert (tmp_path / "map.png").stat().st_size > 5000


def test_a_map_says_what_it_needs(X, Y):
    with pytest.raises(ValueError, match="is a similarity"):
        similis.pairwise([X, Y]).map()
    with pytest.raises(ValueError, match="one set against itself"):
        similis.pairwise([X, Y], [Y, X], "gulp").map()
    with pytest.raises(ValueError, match="some are undefined: input '1'"):
        similis.pairwise([X, 0 * X], measures="gulp").map()


def test_command_line(cli, tmp_path):
    X, Y = related_pair(48, 6, 4)
    np.savez("layers.npz", x=X, y=Y)
    status, out, _ = cli("compare", "layers.npz", "-m", "all", "--map", "map.svg")
    assert (status, out.count("is closer")) == (0, len(OF_TWO_MATRICES))
    assert (tmp_path / "map.svg").exists()
    runs = np.arange(48) % 6
    (tmp_path / "runs.csv").write_text("run\r\n\r\n" + "".join(f"r{run}\r\n" for run in runs))
    status, out, _ = cli("compare", "layers.npz", "-m", "ridge", "--groups", "runs.csv")
    assert f"{similis.compare(X, Y, 'ridge', groups=runs):.4f}" in out
    status, _, errors = cli("compare", "layers.npz", "--map", "map.png")
    assert (status, "needs a distance" in errors) == (2, True)
