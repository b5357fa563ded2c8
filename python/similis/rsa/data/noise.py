"""The covariance of the noise between channels, and its inverse, the precision.

`method` is "full", "diag", "shrinkage_eye" or "shrinkage_diag". `dof`, the degrees of freedom,
defaults to the number of rows less the number of conditions. A list of inputs gives a list, with
one `dof` for all or one each. With `as_vector`, "diag" returns only the diagonal, which `calc_rdm`
takes as it is, so that no channels × channels matrix is formed.

For crossnobis, a precision must not come from the rows that it is tested on. Take it from
independent residuals, or give `calc_rdm` the name of the method as `noise`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.arrays import as_array
from similis.rsa._descriptors import (
    group_numbers,
    groups_of,
    is_collection,
    numbers_of,
    sorted_groups,
)
from similis.rsa._estimated import note, precision_key
from similis.rsa.data._dataset import as_dataset


def _estimate(
    data: Any, obs_desc: str | None, dof: Any, method: str, as_vector: bool, invert: bool
) -> Any:
    if as_vector and method != "diag":
        raise ValueError(f"as_vector goes with method='diag', not {method!r}")
    is_list = isinstance(data, list | tuple) and (
        obs_desc is not None or not data or np.ndim(data[0]) == 2
    )
    if is_list or getattr(data, "ndim", 2) == 3:
        dofs = list(dof) if is_collection(dof) else [dof] * len(data)
        if len(dofs) != len(data):
            raise ValueError(f"there are {len(data)} inputs, but {len(dofs)} values of dof")
        pairs = zip(data, dofs, strict=True)
        return [_estimate(one, obs_desc, own, method, as_vector, invert) for one, own in pairs]
    if obs_desc is None:
        values, conditions = as_array(data, "residuals"), []
        if values.ndim != 2:
            raise ValueError(f"residuals must be rows × channels, not of shape {values.shape}")
    else:
        dataset = as_dataset(data)
        values = dataset.measurements
        conditions = group_numbers(groups_of(dataset.obs_descriptors, obs_desc))
    result = _core.estimate_noise(
        values, method, conditions, None if dof is None else float(dof), invert
    )
    if invert and conditions:
        note(precision_key(result, values, max(conditions) + 1))
    if method != "diag":
        return result
    return result[0] if as_vector else np.diag(result[0])


def cov_from_residuals(
    residuals: Any, dof: Any = None, method: str = "shrinkage_diag", *, as_vector: bool = False
) -> Any:
    """The covariance of rows × channels of residuals, less their column means."""
    return _estimate(residuals, None, dof, method, as_vector, invert=False)


def prec_from_residuals(
    residuals: Any, dof: Any = None, method: str = "shrinkage_diag", *, as_vector: bool = False
) -> Any:
    """The inverse of `cov_from_residuals`. A singular covariance is a ValueError."""
    return _estimate(residuals, None, dof, method, as_vector, invert=True)


def cov_from_measurements(
    dataset: Any,
    obs_desc: str,
    dof: Any = None,
    method: str = "shrinkage_diag",
    *,
    as_vector: bool = False,
) -> Any:
    """The covariance of each row less the mean of its condition, balanced or not."""
    return _estimate(dataset, obs_desc, dof, method, as_vector, invert=False)


def prec_from_measurements(
    dataset: Any,
    obs_desc: str,
    dof: Any = None,
    method: str = "shrinkage_diag",
    *,
    as_vector: bool = False,
) -> Any:
    """The inverse of `cov_from_measurements`. A singular covariance is a ValueError."""
    return _estimate(dataset, obs_desc, dof, method, as_vector, invert=True)


def sigmak_from_measurements(
    dataset: Any, obs_descriptor: str, cv_descriptor: str, noise: Any = None
) -> NDArray[np.float64]:
    """The covariance of the noise between conditions, which the whitened comparisons take.

    It is that of the conditions' patterns within one fold (Diedrichsen et al., 2016).

    Args:
        dataset: A `Dataset`. A fold may lack some conditions.
        obs_descriptor, cv_descriptor: What names the conditions, and what names the folds.
        noise: The precision between channels that the RDM was estimated with, or its diagonal.

    Returns:
        `sigma_k`, in the sorted order of `calc_rdm`. It is NaN for two conditions that share too
        few folds.

    Raises:
        ValueError: No condition is in two folds, or the measurements hold NaN.

    Examples:
        >>> from similis.rsa.data import Dataset, sigmak_from_measurements
        >>> rows = {"stimulus": ["a", "b", "a", "b"], "run": [1, 1, 2, 2]}
        >>> data = Dataset([[0], [0], [2], [4]], obs_descriptors=rows)
        >>> sigmak_from_measurements(data, "stimulus", "run").tolist()
        [[2.0, 4.0], [4.0, 8.0]]
    """
    data = as_dataset(dataset)
    conditions = group_numbers(sorted_groups(data.obs_descriptors, obs_descriptor))
    design = _core.Design(conditions, numbers_of(data.obs_descriptors, cv_descriptor), [], [])
    precision = None if noise is None else np.atleast_2d(as_array(noise, "noise"))
    return _core.condition_covariance(data.measurements, design, precision)


cov_from_unbalanced = cov_from_measurements
prec_from_unbalanced = prec_from_measurements
