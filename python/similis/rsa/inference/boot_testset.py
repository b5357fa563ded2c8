"""Fitting models to each draw of a bootstrap, and scoring them on what it left out."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.rsa.inference._evaluate import Extras, Scheme, call_core, with_fitters
from similis.rsa.rdm._rdms import as_rdms

__all__ = ["bootstrap_testset", "bootstrap_testset_pattern", "bootstrap_testset_rdm"]

Array = NDArray[Any]


def _left_out(
    models: Any, data: Any, method: str, fitter: Any, scheme: Scheme, extras: Extras
) -> tuple[Array, Array, Array]:
    fitted = with_fitters(models, fitter)
    table = call_core(_core.evaluate_left_out, fitted, as_rdms(data), method, scheme, extras)
    return table[:, :-2], table[:, -2].astype(np.int64), table[:, -1].astype(np.int64)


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
    """Fit on a draw of subjects and conditions, and score on those that it lacks.

    Args:
        models, data, method, fitter, N, pattern_descriptor, rdm_descriptor, extras: As in
            `eval_dual_bootstrap`.

    Returns:
        The scores as draws × models, and for each draw how many subjects and how many conditions
        it left out. A score is NaN if that is no subject, or fewer than 3 conditions.

    Raises:
        ValueError: There is one subject, or the method cannot resample conditions.

    Examples:
        >>> import numpy as np
        >>> from similis.rsa.inference import bootstrap_testset
        >>> rdms = np.random.default_rng(0).random((8, 190))
        >>> [part.shape for part in bootstrap_testset(rdms[:2], rdms[2:], N=30)]
        [(30, 2), (30,), (30,)]
    """
    scheme = Scheme(_core.Over.both, N, (rdm_descriptor, pattern_descriptor))
    return _left_out(models, data, method, fitter, scheme, extras)


def bootstrap_testset_pattern(
    models: Any,
    data: Any,
    method: str = "cosine",
    fitter: Any = None,
    N: int = 1000,
    pattern_descriptor: str | None = None,
    **extras: Unpack[Extras],
) -> tuple[Array, Array]:
    """`bootstrap_testset` of the conditions only: the scores, and how many were left out.

    Examples:
        >>> from similis.rsa.inference import bootstrap_testset_pattern
        >>> bootstrap_testset_pattern(range(190), range(190), N=30)[0].shape
        (30, 1)
    """
    scheme = Scheme(_core.Over.conditions, N, (None, pattern_descriptor))
    scores, _, conditions = _left_out(models, data, method, fitter, scheme, extras)
    return scores, conditions


def bootstrap_testset_rdm(
    models: Any,
    data: Any,
    method: str = "cosine",
    fitter: Any = None,
    N: int = 1000,
    rdm_descriptor: Any = None,
    **extras: Unpack[Extras],
) -> tuple[Array, Array]:
    """`bootstrap_testset` of the subjects only: the scores, and how many were left out.

    Examples:
        >>> from similis.rsa.inference import bootstrap_testset_rdm
        >>> bootstrap_testset_rdm([1, 2, 3], [[1, 2, 4]] * 5, N=30)[0].shape
        (30, 1)
    """
    scheme = Scheme(_core.Over.subjects, N, (rdm_descriptor, None))
    return _left_out(models, data, method, fitter, scheme, extras)[:2]
