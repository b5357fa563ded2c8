"""Errors and remarks say their kind, so that no caller has to read their text."""

import pickle

import numpy as np
import pytest

import similis
from similis import _core, rsa

X = np.random.default_rng(0).normal(size=(12, 5))
Y = np.random.default_rng(1).normal(size=(12, 7))
GAPPED = np.where(np.eye(12, 5), np.nan, X)


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        (lambda: similis.compare(GAPPED, Y), "missing_values"),
        (lambda: similis.Accumulator("cka").update(GAPPED, Y), "missing_values"),
        (lambda: rsa.data.prec_from_residuals(GAPPED), "missing_values"),
        (lambda: similis.compare(X * np.inf, Y), "other"),
        (lambda: similis.compare(X.T, Y), "rows_transposed"),
        (lambda: similis.compare(X, Y.T), "columns_transposed"),
        (lambda: similis.compare(X.T, Y, "pwcca-reverse"), "rows_transposed"),
        (lambda: similis.compare(X, Y.T, "pwcca-reverse"), "columns_transposed"),
        (lambda: similis.compare(X, Y[:9]), "other"),
    ],
)
def test_an_error_has_its_kind_and_keeps_it_in_a_pickle(call, kind):
    with pytest.raises(_core.InputError) as caught:
        call()
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, ValueError)
    assert (copy.kind, str(copy)) == (_core.ErrorKind[kind], str(caught.value))


def test_python_can_give_an_error_a_kind():
    error = _core.InputError("a gap")
    error.kind = _core.ErrorKind.missing_values
    assert pickle.loads(pickle.dumps(error)).kind is _core.ErrorKind.missing_values
    assert _core.InputError("another").kind is _core.ErrorKind.other
