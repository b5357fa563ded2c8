"""The reference cases of the RDM workflow, and the real 92-image data."""

import json
from pathlib import Path

import numpy as np
import pytest

from similis import rsa

pytestmark = pytest.mark.filterwarnings("ignore::similis.UndefinedWarning")

DATA = Path(__file__).parents[1] / "data"
ARRAYS = dict(np.load(DATA / "rdm_cases.npz"))


def dataset_of(arguments):
    labels = {key: arguments.pop(key) for key in ("conditions", "folds") if key in arguments}
    return rsa.data.Dataset(arguments.pop("measurements"), obs_descriptors=labels)


def run_compare(_, arguments):
    return {"value": rsa.rdm.compare(**arguments)}


def run_calc(call, arguments):
    dataset = dataset_of(arguments)
    descriptor, folds = (
        k if k in dataset.obs_descriptors else None for k in ("conditions", "folds")
    )
    rdms = getattr(rsa.rdm, call)(dataset, descriptor=descriptor, cv_descriptor=folds, **arguments)
    return {"value": rdms.dissimilarities[0], "labels": rdms.pattern_descriptors.get(descriptor)}


def run_noise(call, arguments):
    given = () if "residuals" in arguments else (dataset_of(arguments), "conditions")
    calls = {"value": call, "covariance": call.replace("prec", "cov")}
    return {key: getattr(rsa.data.noise, name)(*given, **arguments) for key, name in calls.items()}


def run_pool(_, arguments):
    return {"value": rsa.inference.pool_rdm(arguments.pop("data"), **arguments).dissimilarities[0]}


def run_ceiling(_, arguments):
    data = arguments.pop("data")
    rdms = rsa.rdm.RDMs(data, rdm_descriptors={"who": arguments.pop("groups", range(len(data)))})
    return {
        "value": np.array(rsa.inference.boot_noise_ceiling(rdms, rdm_descriptor="who", **arguments))
    }


def run_fixed(_, arguments):
    result = rsa.inference.eval_fixed(**arguments)
    found = {
        "evaluations": result.evaluations[0],
        "means": result.get_means(),
        "sem": result.get_sem(),
        "dof": result.dof,
        "noise_ceiling": result.noise_ceiling,
        "ci95": result.get_ci(0.95),
    }
    for prefix, kind in {"p": "t-test", "ranksum": "ranksum"}.items():
        found |= {
            f"{prefix}_{test}": p
            for test, p in zip(["pairwise", "zero", "noise"], result.test_all(kind), strict=True)
        }
    return found


def run_fit(call, arguments):
    model = rsa.model.ModelWeighted("weighted", arguments.pop("basis"))
    theta = getattr(rsa.model, call)(model, **arguments)
    table = rsa.rdm.compare(
        model.predict_rdm(theta), arguments["data"], arguments["method"], arguments.get("sigma_k")
    )
    return {"theta": theta, "score": table.mean()}


BOOTSTRAPS = {
    "subjects": rsa.inference.eval_bootstrap_rdm,
    "conditions": rsa.inference.eval_bootstrap_pattern,
    "both": rsa.inference.eval_bootstrap,
    "dual": rsa.inference.eval_dual_bootstrap,
}


def run_bootstrap(_, arguments):
    result = BOOTSTRAPS[arguments.pop("over")](**arguments)
    return {
        "sem": result.get_sem(),
        "sem_pairwise": result.diff_var**0.5,
        "dof": result.dof,
        "evaluations": result.evaluations,
        "noise_ceiling": result.noise_ceiling.T,
        "sem_to_lower": result.noise_ceil_var[:, 0] ** 0.5,
    }


def run_permutation(_, arguments):
    return dict(
        zip(["observed", "null", "p"], rsa.inference.permutation_test(**arguments), strict=False)
    )


def run_searchlight(_, arguments):
    data, mask, events, model = (arguments.pop(key) for key in ("data", "mask", "events", "model"))
    scores = rsa.searchlight.score(data, mask, events, model, **arguments)
    method, compare = arguments.pop("method"), arguments.pop("compare")
    centers, spheres = rsa.searchlight.get_volume_searchlight(mask, **arguments)
    rdms = rsa.searchlight.get_searchlight_RDMs(data, centers, spheres, events, method)
    np.testing.assert_allclose(
        rsa.searchlight.evaluate_models_searchlight(rdms, model, method=compare), scores, atol=1e-12
    )
    return {
        "centers": centers,
        "sizes": np.array([len(s) for s in spheres]),
        "rdms": rdms.dissimilarities,
        "scores": scores[0],
    }


RUNNERS = {
    "compare": run_compare,
    "calc": run_calc,
    "prec": run_noise,
    "pool": run_pool,
    "noise": run_ceiling,
    "eval": run_fixed,
    "fit": run_fit,
    "bootstrap": run_bootstrap,
    "permutation": run_permutation,
    "searchlight": run_searchlight,
}
CASES = json.loads((DATA / "rdm_cases.json").read_text())


def assert_close(got, expected, tolerance):
    expected = np.array(expected, dtype=float)
    assert got == pytest.approx(expected, rel=tolerance, abs=tolerance, nan_ok=True)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_reference_case(case):
    run = RUNNERS[case["call"].split("_")[0]]
    arguments = {key: ARRAYS[name] for key, name in case["arrays"].items()} | case["options"]
    if "error" in case:
        with pytest.raises(ValueError, match=r"\w"):
            run(case["call"], arguments)
        return
    got = run(case["call"], arguments)
    for key, expected in case["expected"].items():
        if key == "labels":
            assert list(got[key]) == expected
        else:
            assert_close(got[key], expected, case["tolerance"])


def test_the_92_images_from_the_command_line(real_data, cli):
    expected = json.loads((real_data / "expected.json").read_text())
    files = [real_data / "92_modelRDMs.mat", real_data / "92_brainRDMs.mat"]
    for method, reference in expected["compare"].items():
        result = json.loads(cli("rdm", "compare", *files, "-m", method, "--json")[1])
        assert (result["rows"], result["columns"]) == (expected["models"], expected["brains"])
        assert_close(
            np.array(result["values"][0], float), reference["value"], reference["tolerance"]
        )
    table = cli("rdm", "compare", *files, "-m", "rho-a")[1]
    assert all(name in table for name in expected["models"] + expected["brains"])


def test_ceilings_and_standard_errors_of_the_92_images(real_data):
    expected = json.loads((real_data / "expected.json").read_text())
    models, brains = (
        rsa.rdm.load_rdm(real_data / f"92_{kind}RDMs.mat") for kind in ("model", "brain")
    )
    brains.rdm_descriptors["person"] = [0, 1, 2, 3] * 2
    for key, by in {"noise_ceiling": "index", "noise_ceiling_by_subject": "person"}.items():
        for method, reference in expected[key].items():
            found = np.array(rsa.inference.boot_noise_ceiling(brains, method, by))
            assert_close(found, reference["value"], reference["tolerance"])
    for method in ("cosine", "rho-a"):
        for over, reference in expected["bootstrap"][method].items():
            result = BOOTSTRAPS[over](models, brains, method=method, N=500)
            assert result.dof == reference["dof"]
            np.testing.assert_allclose(
                result.get_sem(), reference["sem"], reference["relative_tolerance"]
            )


def as_json(value):
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list | np.ndarray):
        return [as_json(item) for item in value]
    return None if value != value else value


def test_files_that_rsatoolbox_saved(real_data):
    files = json.loads((real_data / "expected.json").read_text())["files"]
    for name in (
        "rdms_minimal.hdf5",
        "rdms_descriptors.hdf5",
        "rdms_crossnobis.hdf5",
        "dataset.hdf5",
    ):
        load = rsa.data.load_dataset if name == "dataset.hdf5" else rsa.rdm.load_rdm
        content = as_json(load(real_data / name).to_dict())
        assert {key: content[key] for key in files[name]} == files[name]


def test_bures_of_non_euclidean_judgements(real_data):
    judgements = rsa.rdm.load_rdm(real_data / "92_behavRDMs.mat")
    table = rsa.rdm.compare_bures_similarity(judgements, judgements)
    np.testing.assert_allclose(table, table.T, atol=1e-12)
    np.testing.assert_allclose(np.diag(table), np.ones(16), atol=1e-12)
