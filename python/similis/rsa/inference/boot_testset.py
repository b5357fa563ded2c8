"""Fitting models to each draw of a bootstrap, and scoring them on what it left out."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.rsa.inference._docstrings import inference_doc
from similis.rsa.inference._evaluate import Extras, Scheme, call_core, with_fitters
from similis.rsa.rdm._rdms import as_rdms

__all__ = ["bootstrap_testset", "bootstrap_testset_pattern", "bootstrap_testset_rdm"]

Array = NDArray[Any]


def _left_out(
    models: Any, data: Any, method: str, fitter: Any, scheme: Scheme, extras: Extras
) -> tuple[Array, Array, Array]:
    fitted = with_fitters(models, fitter)
    table, _ = call_core(_core.evaluate_left_out, fitted, as_rdms(data), method, scheme, extras)
    return table[:, :-2], table[:, -2].astype(np.int64), table[:, -1].astype(np.int64)


@inference_doc
def bootstrap_testset(
    models: Any,
    data: Any,
    method: str = "cosine",
    fitter: Any = None,
    N: int = 1000,
    pattern_descriptor: str | None = None,
    rdm_descriptor: Any = None,
    **extras: Unpack[Extras],
) -> tuple[Array, Array, Array]:
    """Fit models on each bootstrap draw, and score them on what the draw left out.

    A draw with replacement misses about a third of the subjects and of the conditions. Those are
    its test set. This gives scores, but no tests.

    Args:
        {models, data, method, fitter, N, pattern_descriptor, rdm_descriptor, extras}

    Returns:
        The scores as draws × models, and for each draw how many subjects and how many conditions
        it left out. A score is NaN if that is no subject, or fewer than 3 conditions.

    Raises:
        {invalid, one_subject, whole_rdms}

    Examples:
        {weighted_study}
        >>> scores, subjects, conditions = rsa.inference.bootstrap_testset(model, data, N=30)
        >>> scores.shape, subjects.shape, conditions.shape
        ((30, 1), (30,), (30,))
    """
    scheme = Scheme(_core.Over.both, N, (rdm_descriptor, pattern_descriptor))
    return _left_out(models, data, method, fitter, scheme, extras)


@inference_doc
def bootstrap_testset_pattern(
    models: Any,
    data: Any,
    method: str = "cosine",
    fitter: Any = None,
    N: int = 1000,
    pattern_descriptor: str | None = None,
    **extras: Unpack[Extras],
) -> tuple[Array, Array]:
    """Fit models on each bootstrap draw of conditions, and score them on the other conditions.

    All subjects are used both to fit and to score.

    Args:
        {models, data, method, fitter, N, pattern_descriptor, extras}

    Returns:
        The scores as draws × models, and for each draw how many conditions it left out. A score is
        NaN if they are fewer than 3.

    Raises:
        {invalid, whole_rdms}

    Examples:
        {weighted_study}
        >>> scores, left_out = rsa.inference.bootstrap_testset_pattern(model, data, "corr", N=100)
        >>> scores.shape, round(left_out.mean())
        ((100, 1), 7)
    """
    scheme = Scheme(_core.Over.conditions, N, (None, pattern_descriptor))
    scores, _, conditions = _left_out(models, data, method, fitter, scheme, extras)
    return scores, conditions


@inference_doc
def bootstrap_testset_rdm(
    models: Any,
    data: Any,
    method: str = "cosine",
    fitter: Any = None,
    N: int = 1000,
    rdm_descriptor: Any = None,
    **extras: Unpack[Extras],
) -> tuple[Array, Array]:
    """Fit models on each bootstrap draw of subjects, and score them on the other subjects.

    All conditions are used both to fit and to score.

    Args:
        {models, data, method, fitter, N, rdm_descriptor, extras}

    Returns:
        The scores as draws × models, and for each draw how many subjects it left out. A score is
        NaN if it left out none.

    Raises:
        {invalid, one_subject}

    Examples:
        {weighted_study}
        >>> scores, left_out = rsa.inference.bootstrap_testset_rdm(model, data, "corr", N=100)
        >>> scores.shape, round(left_out.mean())
        ((100, 1), 3)
    """
    scheme = Scheme(_core.Over.subjects, N, (rdm_descriptor, None))
    return _left_out(models, data, method, fitter, scheme, extras)[:2]
