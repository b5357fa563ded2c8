"""A result without a gradient says so, if its input requires one."""

import warnings

import pytest

import similis
from conftest import related_pair
from similis import tensors
from tensor_cases import (
    leaves,
)

torch = pytest.importorskip("torch")


ENTRY_POINTS = {
    "compare": lambda x, y: similis.compare(x, y),
    "on a device": lambda x, y: similis.compare(x, y, device="cpu"),
    "pairwise": lambda x, y: similis.pairwise([x, y], [y, x]),
    "details": lambda x, y: similis.details(x, y, "cca"),
    "permutation_test": lambda x, y: similis.permutation_test(x, y, permutations=3),
    "Representation": lambda x, y: similis.Representation(x),
    "Precomputed": lambda x, y: similis.Precomputed(x @ x.T, "kernel"),
    "Accumulator": lambda x, y: similis.Accumulator(["cka"]).update(x, y),
    "rsa": lambda x, y: similis.rsa.data.Dataset(x),
    "rdms": lambda x, y: similis.rsa.rdm.compare(x.T[:1, :6], y.T[:1, :6]),
}


@pytest.mark.parametrize("call", ENTRY_POINTS.values(), ids=ENTRY_POINTS)
def test_a_dropped_gradient_is_warned_of_once(call):
    def said(x, y):
        with warnings.catch_warnings(record=True, action="always") as caught:
            call(x, y)
        return sum("similis.tensors" in str(warning.message) for warning in caught)

    x, y = leaves(*related_pair(20, 4, 3))
    assert said(x.detach(), y.detach()) == 0
    with torch.no_grad():
        assert said(x, y) == 0
    assert said(x, y) == 1


def test_a_score_without_gradient_says_so():
    with pytest.warns(similis.InputWarning, match="has no gradient"):
        assert not tensors.compare(*leaves(*related_pair(20, 4, 3)), "mutual_knn").requires_grad
