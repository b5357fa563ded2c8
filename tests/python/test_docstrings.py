"""The examples in the docstrings."""

import doctest
import importlib
from pathlib import Path

import pytest

import similis

PACKAGE = Path(similis.__file__).parent
WITH_EXAMPLES = sorted(
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in PACKAGE.rglob("*.py")
    if ">>>" in path.read_text("utf-8")
)


@pytest.mark.usefixtures("in_empty_folder")
@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_examples(name):
    module = importlib.import_module(name)
    if name.startswith(("similis.models", "similis.tensors")):
        pytest.importorskip("torchvision")
    failed, attempted = doctest.testmod(module, verbose=False)
    assert (failed, attempted > 0) == (0, True)
