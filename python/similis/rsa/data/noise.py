"""The covariance of the noise between channels, and its inverse, the precision."""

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
from similis.rsa._docstrings import filling
from similis.rsa._estimated import note, precision_key
from similis.rsa.data._dataset import as_dataset

_noise_estimate = filling(
    {
        "residuals": """
residuals: Rows × channels, such as the residuals of a first-level model, or a list of such
    arrays. Each column's mean is removed first.""",
        "dataset": """
dataset: A `Dataset`, or a list of them. Conditions may have unequal numbers of rows.""",
        "obs_desc": """
obs_desc: The observation descriptor that names each row's condition.""",
        "dof": """
dof: The degrees of freedom. By default, the number of rows less the number of means that
    were removed from each channel. For a list of inputs, one for all or one for each.""",
        "method": """
method: "full" is the sample covariance, and "diag" keeps only its diagonal.
    "shrinkage_diag" blends the two (after Schäfer and Strimmer, 2005). "shrinkage_eye"
    blends the full one with a multiple of the identity (Ledoit and Wolf, 2004).""",
        "as_vector": """
as_vector: With "diag", return only the diagonal, so that no large matrix is formed.
    `calc_rdm` takes a precision in that form too.""",
        "outcome": """
Returns:
    An array of channels × channels, or its diagonal. A list of inputs gives a list of them.

Raises:
    ValueError: An argument is invalid, the data hold NaN, or there are no repeated rows to
        estimate from. A precision also needs a covariance that is not singular.""",
    }
)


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


@_noise_estimate
def cov_from_residuals(
    residuals: Any, dof: Any = None, method: str = "shrinkage_diag", *, as_vector: bool = False
) -> Any:
    r"""Estimate the covariance of the noise between channels, from a model's residuals.

    With :math:`E` the residuals and :math:`\nu` the degrees of freedom, the sample covariance is
    :math:`S = E^\top E / \nu`. With few rows for its channels it is unreliable, so the shrinkage
    methods move it towards a simpler target :math:`T`, by a weight that they find from the data:

    .. math:: (1 - \gamma) S + \gamma T, \qquad 0 \le \gamma \le 1

    Args:
        {residuals, dof, method, as_vector}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> residuals = [[1, 2], [-1, -2], [0, 0]]
        >>> rsa.data.cov_from_residuals(residuals, method="full").round(3).tolist()
        [[1.0, 2.0], [2.0, 4.0]]
    """
    return _estimate(residuals, None, dof, method, as_vector, invert=False)


@_noise_estimate
def prec_from_residuals(
    residuals: Any, dof: Any = None, method: str = "shrinkage_diag", *, as_vector: bool = False
) -> Any:
    """Estimate the noise precision, which is the inverse of `cov_from_residuals`.

    `calc_rdm` takes it as `noise`. It suits crossnobis if the residuals are independent of the
    patterns, as those of a first-level model are.

    Args:
        {residuals, dof, method, as_vector}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> residuals = [[1, 2], [-1, -2], [0, 0]]  # with variances of 1 and 4
        >>> rsa.data.prec_from_residuals(residuals, method="diag", as_vector=True).tolist()
        [1.0, 0.25]
    """
    return _estimate(residuals, None, dof, method, as_vector, invert=True)


@_noise_estimate
def cov_from_measurements(
    dataset: Any,
    obs_desc: str,
    dof: Any = None,
    method: str = "shrinkage_diag",
    *,
    as_vector: bool = False,
) -> Any:
    """Estimate the covariance of the noise between channels, from repeats of each condition.

    The residuals are each row less the mean of its condition, and `cov_from_residuals` gives the
    formula. `cov_from_unbalanced` is another name for this function.

    Args:
        {dataset, obs_desc, dof, method, as_vector}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> data = rsa.data.Dataset([[1], [3], [11], [13]], None, {"stimulus": list("aabb")})
        >>> rsa.data.cov_from_measurements(data, "stimulus").round(3).tolist()
        [[2.0]]
    """
    return _estimate(dataset, obs_desc, dof, method, as_vector, invert=False)


@_noise_estimate
def prec_from_measurements(
    dataset: Any,
    obs_desc: str,
    dof: Any = None,
    method: str = "shrinkage_diag",
    *,
    as_vector: bool = False,
) -> Any:
    """Estimate the noise precision, which is the inverse of `cov_from_measurements`.

    It suits the Mahalanobis distance. Do not use it for crossnobis of the same dataset: it has seen
    every fold, which biases all distances upwards. Give `calc_rdm` the name of the method as
    `noise` instead. `prec_from_unbalanced` is another name for this function.

    Args:
        {dataset, obs_desc, dof, method, as_vector}

    {outcome}

    Examples:
        >>> from similis import rsa
        >>> data = rsa.data.Dataset([[1], [3], [11], [13]], None, {"stimulus": list("aabb")})
        >>> precision = rsa.data.prec_from_measurements(data, "stimulus")
        >>> rsa.rdm.calc_rdm(data, "mahalanobis", "stimulus", precision).dissimilarities.round(3)
        array([[50.]])
    """
    return _estimate(dataset, obs_desc, dof, method, as_vector, invert=True)


def sigmak_from_measurements(
    dataset: Any, obs_descriptor: str, cv_descriptor: str, noise: Any = None
) -> NDArray[np.float64]:
    r"""Estimate `sigma_k`, the covariance of the noise between conditions.

    The whitened comparisons take it. It is the covariance of the conditions' patterns within one
    fold (Diedrichsen et al., 2016). Let :math:`e_{if}` be the pattern of condition :math:`i` in
    fold :math:`f`, less its mean over folds. If all :math:`F` folds have every condition, then with
    :math:`P` channels and the precision :math:`N`:

    .. math:: \Sigma_{ij} = \frac{1}{(F - 1) P} \sum_{f=1}^{F} e_{if}^\top N e_{jf}

    Args:
        dataset: A `Dataset`. A fold may lack some conditions.
        obs_descriptor: The observation descriptor that names each row's condition.
        cv_descriptor: The one that names each row's fold, such as its run.
        noise: The precision between channels that the RDM was estimated with, or its diagonal.

    Returns:
        Conditions × conditions, in the sorted order of `calc_rdm`. It is NaN for two conditions
        that share too few folds.

    Raises:
        ValueError: A descriptor does not exist, no condition is in two folds, the measurements hold
            NaN, or `noise` has the wrong size.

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
