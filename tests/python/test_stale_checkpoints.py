"""A checkpoint never returns what other code computed."""

import json
import os
import subprocess
import sys
import warnings

import numpy as np
import pytest

import similis

ID = "mine/score"
LAYERS = list(np.random.default_rng(0).normal(size=(2, 40, 3)))

# Each gives another number once VALUE changes.
SOURCES = {
    "body": "f = lambda X, Y: VALUE",
    "default": "def f(X, Y, k=VALUE): return k",
    "keyword": "def f(X, Y, *, k=VALUE): return k",
    "closure": "f = (lambda k: lambda X, Y: k[0])([VALUE])",
    "global array": "import numpy as np\nk = np.full(5000, VALUE)\nf = lambda X, Y: k[2500]",
    "helper": "g = lambda: VALUE\nf = lambda X, Y: [g() for _ in X][0]",
    "cached helper": "import functools\ng = functools.cache(lambda: VALUE)\nf = lambda X, Y: g()",
    "partial": "import functools\nf = functools.partial(lambda X, Y, k: k, k=VALUE)",
    "method": "class F:\n def __call__(self, X, Y): return VALUE\nf = F()",
    "attribute": "class F:\n def __call__(self, X, Y): return self.k\nf = F()\nf.k = VALUE",
    "step": "f = similis.wrap_measure(lambda X, Y: 1, None, [lambda s: s * VALUE])",
    "named step": "similis.register('postprocessing/mine', lambda s: s * VALUE)\n"
    "f = similis.wrap_measure(lambda X, Y: 1, None, ['mine'])",
}


@pytest.fixture(autouse=True)
def forget():
    yield
    for id in (ID, "postprocessing/mine"):
        similis.catalog.registry.unregister(id)


def run(source, value, folder):
    names = {"similis": similis, "__name__": "__main__"}
    exec(source.replace("VALUE", str(value)), names)
    similis.register(ID, names["f"])
    return similis.pairwise(LAYERS, measures=ID, checkpoint=folder).values


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_an_edited_function_is_computed_again(tmp_path, source):
    with warnings.catch_warnings(action="error"):
        assert (run(source, 2, tmp_path) == 2).all()
        assert (run("\n\n" + source, 2, tmp_path) == 2).all()
    with pytest.warns(UserWarning, match="computed again"):
        assert (run(source, 3, tmp_path) == 3).all()


def test_a_function_that_counts_its_calls_resumes(tmp_path):
    calls = []
    similis.register(ID, lambda X, Y: calls.append(1) or 0.5)
    for _ in range(2):
        similis.pairwise(LAYERS, measures=ID, checkpoint=tmp_path)
        assert len(calls) == 4


def test_another_process_resumes_until_an_imported_module_changes(tmp_path):
    script = """
import numpy as np, similis, helpers
def f(X, Y):
    print("called")
    return helpers.g() + np.sum(X) * ("a" in {"b", "c", "d"})
similis.register("mine/score", f)
print(similis.pairwise([np.eye(3)], measures="mine/score", checkpoint="c").values.item())
"""
    printed = []
    for seed, value in enumerate((2, 2, 3)):
        (tmp_path / "helpers.py").write_text(f"def g(): return {value}")
        command = [sys.executable, "-B", "-W", "ignore", "-c", script]
        environment = os.environ | {"PYTHONHASHSEED": str(seed)}
        printed.append(subprocess.check_output(command, cwd=tmp_path, env=environment).split())
    assert printed == [[b"called", b"2.0"], [b"2.0"], [b"called", b"3.0"]]


@pytest.mark.parametrize(
    ("measure", "version", "is_kept"),
    [("cka", "0.1.0", True), ("cka", "0.0.9", False), ("mutual_knn", "0.1.0", False)],
)
def test_blocks_of_format_1_are_kept_if_their_numbers_stand(tmp_path, measure, version, is_kept):
    right = similis.pairwise(LAYERS, measures=measure, checkpoint=tmp_path).values
    manifest = tmp_path / "checkpoint.json"
    manifest.write_text(
        json.dumps(json.loads(manifest.read_text()) | {"format": 1, "version": version})
    )
    for path in tmp_path.glob("block-*"):
        with np.load(path) as block:
            values, labels = block["values"], json.loads(block["text"].item())[:3]
        np.savez(path, values=values + 10, text=json.dumps([*labels, [], [], []]))
    with warnings.catch_warnings(record=True, action="always") as caught:
        found = similis.pairwise(LAYERS, measures=measure, checkpoint=tmp_path).values
    np.testing.assert_array_equal(found, right + 10 * is_kept)
    assert len(caught) == (not is_kept)
