"""Scores and variances in rsatoolbox's layout, as the core's tests take them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.rsa._descriptors import as_float64

Array = NDArray[np.float64]


def _mean_of_present(values: Array, kept: int) -> Array:
    """Over all but the first `kept` axes."""
    flat = np.ma.masked_invalid(values.reshape(*values.shape[:kept], -1))
    return np.asarray(flat.mean(axis=-1).filled(np.nan))


def score_table(
    evaluations: Any, ceilings: Any = (np.nan, np.nan), are_folds: bool = False
) -> Array:
    """A column for each model and ceiling. A row for each draw or, if there is one, each subject.

    Folds are not independent, so they are averaged into one row, which has no test.
    """
    scores, bounds = as_float64(evaluations, "evaluations"), as_float64(ceilings, "noise_ceiling")
    if scores.ndim < 2 or not scores.size:
        raise ValueError(f"evaluations must be draws × models × …, not of shape {scores.shape}")
    if not bounds.ndim or len(bounds) < 2:
        raise ValueError(f"noise_ceiling must hold a lower and an upper, not shape {bounds.shape}")
    is_averaged = len(scores) > 1 or are_folds
    rows = _mean_of_present(scores, 2) if is_averaged else scores.reshape(scores.shape[1], -1).T
    is_drawn = len(scores) > 1 and bounds.shape[1:2] == (len(scores),)
    columns = _mean_of_present(bounds[:2], 2 if is_drawn else 1).T
    return np.column_stack([rows, np.broadcast_to(columns, (len(rows), 2))])


def extract_variances(
    variance: Any, nc_included: bool = True, n_rdm: int | None = None, n_pattern: int | None = None
) -> tuple[Array, Array, Array]:
    """Turn the covariance of the models' scores into the variances that the t-tests need.

    Args:
        variance: The covariance over the draws of a bootstrap, or its diagonal. A dual
            bootstrap has three, over draws of both, of subjects and of conditions.
        nc_included: Whether its last two rows are those of the lower and the upper noise ceiling.
            Otherwise the ceilings count as constants.
        n_rdm, n_pattern: How many subjects and conditions were resampled. A bootstrap of few
            gives too small a variance, which is then corrected. None is no correction.

    Returns:
        The variance of each model, of each pair's difference, and of each model's differences
        from the two ceilings.

    Raises:
        ValueError: `variance` has none of those shapes.

    Examples:
        >>> from similis.rsa.util.inference_util import extract_variances
        >>> [part.tolist() for part in extract_variances([1, 2], nc_included=False)]
        [[1.0, 2.0], [3.0], [[1.0, 1.0], [2.0, 2.0]]]
    """
    given = np.atleast_1d(as_float64(variance, "variances"))
    models = given.shape[-1] - 2 * bool(nc_included)
    if given.ndim > 3 or models < 1:
        raise ValueError(f"variances of shape {given.shape} are no covariance of models")
    matrices = list(given) if given.ndim == 3 else [np.diag(given) if given.ndim == 1 else given]
    return _core.contrast_variances(matrices, models, int(n_rdm or 0), int(n_pattern or 0))


def tests_of(
    table: Array, are_draws: bool, variances: tuple[Any, Any, Any], dof: float
) -> _core.Evaluation:
    """`table` and `variances` are as the two functions above return them."""
    models, pairs, ceilings = (as_float64(part, "variances").flatten() for part in variances)
    return _core.test_scores(table, are_draws, models, pairs, ceilings, float(dof))
