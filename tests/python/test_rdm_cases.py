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


RUNNERS = {"compare": run_compare, "calc": run_calc, "prec": run_noise}
CASES = json.loads((DATA / "rdm_cases.json").read_text())


def assert_close(got, expected, tolerance):
    expected = np.array(expected, dtype=float)
    assert got == pytest.approx(expected, rel=tolerance, abs=tolerance, nan_ok=True)


@pytest.mark.parametrize(
    "case", [c for c in CASES if c["call"].split("_")[0] in RUNNERS], ids=lambda case: case["id"]
)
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
