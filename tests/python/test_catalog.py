"""Every id against what the real package returned, and similarity-repository's interface."""

import math
import pickle

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA

import similis
import similis as similarity
from conftest import plain_cka, related_pair
from similis import _core, conventions

pytestmark = pytest.mark.filterwarnings(
    "ignore::similis.ScoreWarning", "ignore::similis.CatalogWarning"
)
RECORDS = conventions.records()
PACKAGES = [package.name for package in _core.packages()]


@pytest.mark.parametrize("package", PACKAGES)
def test_ids_give_the_recorded_numbers(package):
    probes = conventions.recorded_pairs()[1]
    mine = [r for r in RECORDS if r["id"].split("/")[1] == package]
    assert mine
    for record in (r for r in mine if r["name"]):
        measure = similis.make(record["id"], **record["params"])
        assert measure.name == record["name"]
        for probe, expected in record["probes"].items():
            if isinstance(expected, str) or probe in record.get("differs", ()):
                continue
            allowed = record.get("absolute_tolerance") or record["tolerance"] * max(
                1, abs(expected)
            )
            assert abs(measure(*probes[probe]) - expected) <= allowed, (record["id"], probe)


def test_every_id_has_evidence_and_meaningless_ones_explain_themselves():
    listed = {e.id for e in _core.entries() if e.id.startswith("measure/")}
    assert listed == {record["id"] for record in RECORDS}
    meaningless = {record["id"] for record in RECORDS if not record["name"]}
    assert set(similis.all_measures()) == listed - meaningless
    for id in meaningless:
        with pytest.raises(ValueError, match=r"means nothing.*; use \S+") as error:
            similis.make(id)
        similis.describe(str(error.value).rsplit("use ", 1)[1].removesuffix("."))


def test_a_script_for_the_repository_runs(register):
    X, Y = related_pair(100, 30, 30)
    angle = similis.compare(X, Y, "procrustes-distance=angular")
    assert similarity.make("measure/netrep/procrustes-distance=angular")(X, Y) == angle
    assert all(math.isfinite(m(X, Y)) for m in similarity.make("measure/netrep/*").values())
    same = similarity.make("measure/*/procrustes-distance=angular")
    assert len(same) > 4
    assert [m(X, Y) for m in same.values()] == pytest.approx([angle] * len(same))
    similarity.register("my_repo/my_measure", plain_cka)
    assert similarity.make("my_repo/my_measure") is plain_cka
    assert similarity.all_papers()["paper/netrep"]["shortcite"] == "Williams et al., 2021"


def test_placeholders_are_filled_in_three_ways(X, Y):
    id = "measure/platonic/cka-kernel=(rbf-sigma={sigma})-hsic=gretton-score"
    values = [
        similis.make(id)(X, Y, sigma=2),
        pickle.loads(pickle.dumps(similis.make(id, sigma=2)))(X, Y),
        similis.make(id.format(sigma=2))(X, Y),
        similis.make("platonic/cka_rbf")(X, Y, sigma=2),
        math.cos(similis.make("repsim/AngularCKA.SqExp[2]")(X, Y)),
        similis.make(id.format(sigma=2).replace("platonic", "plat*")).popitem()[1](X, Y),
        similis.pairwise([X], [Y], id.format(sigma=2))[id.format(sigma=2)].item(),
    ]
    assert values == pytest.approx([0.849482] * len(values), abs=1e-6)
    assert similis.make(id)(X, Y) == pytest.approx(0.985885, abs=1e-6)
    with pytest.raises(ValueError, match="no parameter 'width'; it takes sigma"):
        similis.make(id)(X, Y, width=2)
    with pytest.raises(ValueError, match="no parameter 'sigma'"):
        similis.make(id.format(sigma=2))(X, Y, sigma=3)


@pytest.mark.parametrize(
    "id",
    ["measure/netrep/procrustes-distance=anglar", "measure/netrp/procrustes-distance=angular*"],
)
def test_an_unknown_id_suggests_near_ones(id):
    with pytest.raises(
        ValueError, match="nearest are 'measure/netrep/procrustes-distance=angular'"
    ):
        similis.make(id)


def test_a_surprising_id_warns_once(run_python):
    script = """
        import warnings, numpy as np, similis
        X, Y = np.random.default_rng(0).normal(size=(2, 30, 4))
        with warnings.catch_warnings(record=True, action="always") as found:
            for id in ["resi/SVCCA", "resi/SVCCA", "resi/CKA"]:
                similis.make(id)(X, Y)
            similis.make("netrep/LinearMetric_euclidean")(X, Y, alpha=1)
        print(*(w.message for w in found), sep="\\n")
    """
    (line,) = run_python(script).splitlines()
    assert "computes svcca-dim=1-score" in line


def test_building_blocks():
    X, Y = related_pair(20, 12, 11)
    H, off = np.eye(20) - 1 / 20, 1 - np.eye(20)
    D = squareform(pdist(X, "sqeuclidean"))
    K, L = X @ X.T, Y @ Y.T
    matrices = {
        "kernel/netrep/linear": K,
        "kernel/netrep/linear-centered-zero_diagonal": H @ K @ H * off,
        "kernel/netrep/linear-zero_diagonal-centered": H @ (K * off) @ H,
        "kernel/thingsvision/rbf-sigma=3-centered": H @ np.exp(-D / 18) @ H,
        "kernel/contrasim/rbf-threshold=2": np.exp(-D / (8 * np.median(D))),
        "rdm/netrep/euclidean_normalized": np.sqrt(D) / 12,
        "rdm/rsatoolbox/squared_mahalanobis": D,
        "rdm/thingsvision/correlation": squareform(pdist(X, "correlation")),
        "rdm/thingsvision/gaussian": 1 - np.exp(-D / D.mean()),
        "preprocessing/center_rows_columns": H @ (X - X.mean(1, keepdims=True)),
        "preprocessing/transpose": X.T,
    }
    for id, expected in matrices.items():
        np.testing.assert_allclose(similis.make(id)(X), expected, atol=1e-11, err_msg=id)
    for id, kept in {"pca-dim10": 10, "pca-var95": 0.95}.items():
        found = similis.make(f"preprocessing/{id}")(X)
        np.testing.assert_allclose(abs(found), abs(PCA(kept).fit_transform(X)), atol=1e-9)
    assert similis.make("hsic/platonic/gretton")(K, L) == pytest.approx(np.sum(H @ K @ H * L))
    assert similis.make("similarity/representation_similarity/centered-cosine")(
        K, L
    ) == pytest.approx(plain_cka(X, Y))
    bures = similis.make("similarity/rsatoolbox/zero_diagonal-bures")
    assert bures(D, squareform(pdist(Y, "sqeuclidean"))) == pytest.approx(
        similis.compare(X, Y, "nbs")
    )
    for pattern in ("kernel/*", "rdm/*"):
        assert {block(X).shape for block in similis.make(pattern).values()} == {(20, 20)}


def test_steps_wrap_a_function(register):
    X, Y = related_pair(20, 4, 3)
    law = {"id": "angular_to_euclidean_shape_metric", "inputs": ["X", "Y", "score"]}

    @register(
        "mine/distance",
        preprocessing=["center_columns", {"id": "zero_padding", "inputs": ["X", "Y"]}],
        postprocessing=["arccos", law, float],
        direction="lower",
    )
    def cosine(X, Y):
        return np.linalg.norm(X.T @ Y, "nuc") / np.linalg.norm(X) / np.linalg.norm(Y)

    assert cosine(X, X) == pytest.approx(1)
    expected = similis.compare(X, Y, "bures_distance")
    assert similis.make("mine/distance")(X, Y) == pytest.approx(expected)
    assert similis.compare(X, Y, "mine/distance") == pytest.approx(expected)
    assert similis.describe("mine/distance").direction == "lower"


def test_a_registered_function_joins_a_grid_and_its_file_opens_without_it(register, tmp_path):
    def spoiling(X, Y):
        score = math.nan if X.shape[1] == 1 else plain_cka(X, Y)
        X[:] = 0
        return score

    register("mine/cka", spoiling)
    layers = [*related_pair(30, 4, 5), np.arange(30.0)]
    scores = similis.pairwise(layers, measures=["mine/cka", "cka"], threads=2)
    np.testing.assert_allclose(scores["mine/cka"][:2], scores["cka"][:2])
    assert {remark.reason for remark in scores.undefined} == {"the function returned nan"}
    for suffix in ("csv", "json"):
        scores.save(tmp_path / f"scores.{suffix}")
    similis.unregister("mine/cka")
    for suffix in ("csv", "json"):
        loaded = similis.Scores.load(tmp_path / f"scores.{suffix}")
        np.testing.assert_array_equal(loaded["mine/cka"], scores.values[0])
        assert loaded.directions == scores.directions


def test_faults_of_a_registered_function_reach_the_caller(register, X, Y):
    register("mine/broken", lambda X, Y: 1 / 0)
    register("mine/vector", lambda X, Y: X[0])
    with pytest.raises(ZeroDivisionError):
        similis.compare(X, Y, "mine/broken")
    with pytest.raises(ValueError, match=r"one number, not a ndarray of shape \(2,\)"):
        similis.compare(X, Y, "mine/vector")
    with pytest.raises(ValueError, match="cannot be an id"):
        register("cka", plain_cka)


def test_explain_and_list_show_the_catalog(cli):
    _, out, _ = cli("explain", "measure/netrep/cka-kernel=linear-hsic=gretton-score")
    words = " ".join(out.split())
    assert "from cka-kernel=linear-hsic=gretton-distance=angular: solve arccos s for s" in words
    assert "Williams et al., 2021, https://github.com/ahwillia/netrep" in words
    assert "svcca-dim=1-score" in cli("list", "measure/resi/*")[1]
    assert "netrep" in similis.describe("nbs").packages


def test_a_lone_step_needs_no_list():
    X, Y = related_pair(20, 3, 5)
    squashed = similis.wrap_measure(plain_cka, np.tanh, np.sqrt)
    assert squashed(X, Y) == np.sqrt(plain_cka(np.tanh(X), np.tanh(Y)))
    padding = {"id": "zero_padding", "inputs": ["X", "Y"]}
    assert similis.wrap_measure(lambda X, Y: X.shape, padding)(X, Y) == (20, 5)


def test_slips_with_ids_and_steps_say_what_to_do(X, Y):
    with pytest.raises(ValueError, match="the id comes first"):
        similis.register(plain_cka)
    with pytest.raises(ValueError, match="write sigma into the name"):
        similis.make("cka-kernel=rbf", sigma=2)
    with pytest.raises(ValueError, match=r"among \['X', 'Y'\], but are \['score'\]"):
        similis.wrap_measure(plain_cka, {"id": "zero_padding", "inputs": ["score"]})(X, Y)
