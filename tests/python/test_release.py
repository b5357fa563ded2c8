"""What release 0.1.0 stored and offered still works. tests/data/README.md describes its files."""

import json
import pickle
import runpy
import shutil
import typing
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer.main

import similis
from conftest import plain_cka
from similis import rsa

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests/data/release_0.1.0"

ATTRIBUTES = {
    "Scores": "values measures rows columns undefined cautions directions p_values "
    "corrected_p_values permutations",
    "RDMs": "dissimilarities dissimilarity_measure descriptors rdm_descriptors pattern_descriptors",
    "Dataset": "measurements descriptors obs_descriptors channel_descriptors",
    "PermutationTest": "measure score p_value calibrated threshold exact null",
    "Interval": "measure score low high level standard_error dropped",
    "Map": "measure labels points stress",
}


def recorded(name):
    return json.loads((DATA / name).read_bytes())


def unpickled(name):
    return pickle.loads((DATA / f"{name}.pickle").read_bytes())


def content(value):
    """All that a user can read from it, in the terms of JSON."""
    if names := ATTRIBUTES.get(type(value).__name__):
        return {name: content(getattr(value, name)) for name in names.split()}
    if isinstance(value, np.ndarray | np.generic):
        return content(value.tolist())
    if isinstance(value, dict):
        return {key: content(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [content(item) for item in value]
    return "NaN" if value != value else value


def assert_close(found, expected, tolerance=1e-9):
    np.testing.assert_allclose(found, np.array(expected, float), rtol=0, atol=tolerance)


@pytest.fixture(scope="module")
def expected():
    return recorded("expected.json")


@pytest.fixture(scope="module")
def arrays():
    with np.load(DATA / "inputs.npz") as file:
        return dict(file)


FILES = {
    "scores.csv": similis.Scores.load,
    "scores.tsv": similis.Scores.load,
    "scores.json": similis.Scores.load,
    "rdms.hdf5": rsa.rdm.load_rdm,
    "dataset.hdf5": rsa.data.load_dataset,
}


@pytest.mark.parametrize("name", FILES)
def test_a_saved_file_opens_whole(name, expected):
    assert content(FILES[name](DATA / name)) == expected[Path(name).stem]


PICKLES = {
    "scores": similis.Scores,
    "rdms": rsa.rdm.RDMs,
    "dataset": rsa.data.Dataset,
    "permutation_test": similis.PermutationTest,
    "interval": similis.Interval,
    "map": similis.Map,
}


@pytest.mark.parametrize("name", PICKLES)
def test_a_pickled_result_opens_whole(name, expected):
    found = unpickled(name)
    assert isinstance(found, PICKLES[name])
    assert content(found) == expected[name]


def test_pickled_objects_have_all_that_their_methods_need(tmp_path, expected):
    for name, file in [
        ("scores", "scores.csv"),
        ("rdms", "rdms.hdf5"),
        ("dataset", "dataset.hdf5"),
    ]:
        unpickled(name).save(tmp_path / file)
        assert content(FILES[file](tmp_path / file)) == expected[name]
    assert all(isinstance(remark, similis.Remark) for remark in unpickled("scores").cautions)
    assert_close(np.diag(rsa.rdm.compare(unpickled("rdms"), unpickled("rdms"))), [1, 1])
    assert rsa.rdm.calc_rdm(unpickled("dataset"), descriptor="stimulus").n_cond == 3


@pytest.mark.parametrize(
    ("name", "kind", "shape"),
    [
        ("representation", similis.Representation, (12, 3)),
        ("representation_bfloat16", similis.Representation, (12, 3)),
        ("precomputed_kernel", similis.Precomputed, (12, 12)),
        ("precomputed_rdm", similis.Precomputed, (12, 12)),
    ],
)
def test_a_pickled_input_scores_as_its_array_does(name, kind, shape, arrays):
    found = unpickled(name)
    assert (type(found), found.shape) == (kind, shape)
    score = similis.compare(found, arrays["b"], precision="float64")
    assert_close(score, plain_cka(arrays["a"], arrays["b"]))


@pytest.mark.parametrize(("name", "fed"), [("empty", 0), ("waiting", 6), ("half_fed", 1500)])
def test_a_pickled_accumulator_is_fed_on(name, fed, expected):
    X, Y = stream()
    accumulator = unpickled(f"accumulator_{name}")
    assert isinstance(accumulator, similis.Accumulator)
    assert (accumulator.rows, accumulator.measures) == (fed, expected["accumulator"]["measures"])
    scores = accumulator.update(X[fed:], Y[fed:]).scores()
    assert_close(scores.values, expected["accumulator"]["values"])


def stream():
    """More rows than an accumulator lets wait, and the same under every version of NumPy."""
    rows = np.arange(3000)[:, None]
    X = (rows * [7, 11, 13] % [17, 19, 23]).astype(float)
    return X, X[:, :2] + rows * [3, 5] % [29, 31]


def test_extracted_layers_keep_their_order_values_and_samples(expected):
    layers = similis.load(DATA / "layers.safetensors")
    assert [[name, content(np.asarray(rows))] for name, rows in layers.items()] == expected[
        "layers"
    ]
    for rows in layers.values():
        assert (rows.dtype, list(rows.samples)) == (np.float32, expected["samples"])
    name, rows = expected["layers"][0]
    backwards = pd.DataFrame(rows, index=expected["samples"])[::-1]
    with warnings.catch_warnings(action="ignore", category=similis.SkippedWarning):
        assert_close(similis.compare(layers[name], backwards), 1, 1e-5)


def checkpointed_calls(arrays):
    a, b, c = (arrays[name] for name in "abc")
    gappy = np.where(np.arange(12)[:, None] == 4, np.nan, a)
    tables = [DATA / "table.csv", DATA / "table_reordered.csv"]
    sides = {"a": a, "b": b}, {"c": c}
    return {
        "complete": (({"a": a, "flat": np.ones((12, 2))}, {"b": b}, ["cka", "procrustes"]), {}),
        "partial": (({"a": a, "b": b, "c": c},), {}),
        "permutations_complete": (sides, {"permutations": 40, "seed": 3}),
        "permutations_partial": (sides, {"permutations": 60, "groups": list("xyz" * 4)}),
        "tables": ([similis.load(path) for path in tables], {}),
        "frames": ([{"frame": pd.read_csv(path, index_col=0)} for path in tables], {}),
        "float32": (([a.astype(np.float32)], [b.astype(np.float32)]), {}),
        "three_axes": (({"a": a}, {"c": c.reshape(12, 2, 2)}), {}),
        "precomputed": (({"a": similis.Precomputed(a @ a.T, "kernel")}, {"b": b}), {}),
        "dropped": (({"a": gappy}, {"b": b}), {"drop_missing": "samples"}),
    }


@pytest.fixture(params=sorted(folder.name for folder in (DATA / "checkpoints").iterdir()))
def checkpoint(request, tmp_path, arrays, expected):
    """A copy of the folder, the call that resumes it, and what that gave when it ran through."""
    folder = shutil.copytree(DATA / "checkpoints" / request.param, tmp_path / "checkpoint")
    arguments, keywords = checkpointed_calls(arrays)[request.param]

    def resume():
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return similis.pairwise(*arguments, **keywords, checkpoint=folder)

    return folder, resume, expected["checkpoints"][request.param]


def test_a_checkpoint_resumes_to_the_scores_of_a_whole_run(checkpoint):
    _, resume, whole = checkpoint
    scores = resume()
    assert_close(scores.values, whole["values"])
    for name in ("measures", "rows", "columns", "undefined", "p_values", "corrected_p_values"):
        assert content(getattr(scores, name)) == whole[name]
    assert all(remark in content(scores.cautions) for remark in whole["cautions"])


def test_the_saved_blocks_of_a_checkpoint_are_not_computed_again(checkpoint):
    """Each block is altered in a way that shows in the result only if it is read."""
    folder, resume, whole = checkpoint
    values, p_values = np.array(whole["values"], float), np.array(whole["p_values"], float)
    blocks = list(folder.glob("block-*.npz"))
    assert blocks
    for path in blocks:
        with np.load(path) as file:
            block = dict(file)
        if whole["permutations"]:
            block["reached"] += 1
            p_values += 1 / (1 + whole["permutations"])
        else:
            block["values"] += 10
            row, column = map(int, path.stem.split("-")[1:3])
            is_mirrored = whole["rows"] == whole["columns"] and len(whole["rows"]) > 1
            for i, j in {(row, column), (column, row)} if is_mirrored else [(row, column)]:
                values[:, i, j] += 10
        np.savez(path, **block)
    scores = resume()
    assert_close(scores.values, values)
    if whole["permutations"]:
        assert_close(scores.p_values, p_values)


def test_the_command_resumes_its_checkpoint(cli, arrays):
    folder = shutil.copytree(DATA / "command_checkpoint", Path("blocks"))
    with np.load(folder / "block-0-0-0.npz") as file:
        block = dict(file)
    np.savez(folder / "block-0-0-0.npz", **block | {"values": block["values"] / 2})
    tables = DATA / "table.csv", DATA / "table_reordered.csv"
    status, _, errors = cli("compare", *tables, "--checkpoint", folder, "--out", "scores.json")
    assert status == 0, errors
    halved = plain_cka(arrays["a"], arrays["b"]) / 2
    assert_close(similis.Scores.load("scores.json").values, halved)


def test_every_name_and_id_means_what_it_did():
    lines = [line.split("\t") for line in (DATA / "names.tsv").read_text("utf-8").splitlines()]
    measures = {name: canonical for name, canonical in lines if canonical}
    assert {name: similis.describe(name).name for name in measures} == measures
    assert {name for name, _ in lines if "/" in name} <= set(similis.match("*"))


def commands():
    from similis.cli import app, rdm

    top, below = typer.main.get_command(app), typer.main.get_command(rdm.app)
    subcommands = {f"rdm {name}": command for name, command in below.commands.items()}
    return {"": top} | top.commands | subcommands


def choices(hint):
    if typing.get_origin(hint) is typing.Literal:
        return list(typing.get_args(hint))
    return [choice for part in typing.get_args(hint) for choice in choices(part)]


def parameters(command):
    """Flags under each of their spellings, and arguments under their places."""
    found, arguments = {}, 0
    hints = typing.get_type_hints(command.callback)
    for parameter in command.params:
        is_flag = parameter.param_type_name == "option"
        arguments += not is_flag
        traits = {
            "values": 0 if is_flag and parameter.is_flag else parameter.nargs,
            "repeats": parameter.multiple,
            "required": parameter.required,
            "default": json.loads(json.dumps(parameter.default, default=str)),
            "choices": choices(hints.get(parameter.name)),
        }
        names = parameter.opts + parameter.secondary_opts if is_flag else [f"argument {arguments}"]
        found |= dict.fromkeys(names, traits)
    return found


@pytest.mark.parametrize("name", recorded("commands.json"))
def test_a_command_takes_all_that_it_took(name):
    released = recorded("commands.json")[name]
    current = parameters(commands()[name])
    assert released.keys() <= current.keys()
    for flag, now in current.items():
        then = released.get(flag, now | {"required": False})
        assert now["required"] <= then["required"], flag
        assert now["repeats"] >= then["repeats"], flag
        assert now["values"] in (then["values"], -1), flag
        assert then["required"] or now["default"] == then["default"], flag
        assert not now["choices"] or set(then["choices"] or [None]) <= set(now["choices"]), flag


PACKAGE = {
    "__init__.py": "",
    "__init__.pyi": "from ._old import Table, score\n__all__ = ['Table', 'score']",
    "_core.pyi": "class Plan:\n @property\n def route(self) -> str: ...",
    "_old.py": """
import dataclasses
from package import _core
def score(x, y, measure="cka", *, threads=None) -> list[_core.Plan]: ...
class _Base:
    def save(self, path): ...
@dataclasses.dataclass
class Table(_Base):
    rows: int
    columns: int = 0
""",
}


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("_old", "_new", None),
        ("_Base", "_Parent", None),
        ("threads=None", "threads=None, seed=0", None),
        ("score", "rate", "package.score: was removed"),
        (", 'score'", "", "package.score: was removed"),
        ("def save", "def write", "package.Table.save: was removed"),
        (", *, threads=None", "", "package.score: threads: parameter was removed"),
        ('"cka"', '"cca"', "package.score: measure: parameter default was changed"),
        ("x, y", "y, x", "package.score: x: positional parameter was moved"),
        ("int = 0", "int", "package.Table.__init__: columns: parameter is now required"),
        ("def route", "def way", "package.score().route: was removed"),
    ],
)
def test_the_interface_check_tells_a_break_from_a_move(old, new, complaint, tmp_path):
    pytest.importorskip("griffe")
    tool = runpy.run_path(str(ROOT / "tools/check_interface.py"))
    packages = []
    for side, change in {"before": (old, old), "after": (old, new)}.items():
        folder = tmp_path / side / "package"
        folder.mkdir(parents=True)
        for name, text in PACKAGE.items():
            (folder / name.replace(*change)).write_text(text.replace(*change))
        packages.append(tool["load"](folder))
    found = list(tool["breaks"](*packages, "package"))
    assert complaint in found if complaint else not found
