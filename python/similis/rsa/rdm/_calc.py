"""Estimating RDMs from datasets."""

import dataclasses
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.arrays import as_array
from similis.results.warnings import ScoreWarning, UndefinedWarning, warn
from similis.rsa._descriptors import group_numbers, groups_of, same, sorted_groups, take
from similis.rsa._estimated import is_noted, precision_key
from similis.rsa.data._dataset import Dataset, as_dataset
from similis.rsa.rdm._combine import join
from similis.rsa.rdm._rdms import RDMs, check_alike
from similis.run.options import make_options


@dataclasses.dataclass
class _Recipe:
    method: str
    descriptor: str | None
    cv_descriptor: str | None
    prior: tuple[float, float]
    remove_mean: bool = False
    unbalanced: bool = False
    equal_weights: bool = False


def _precisions(noise: Any) -> list[NDArray[Any]]:
    """No precision, one, or one for each fold; a vector is a diagonal."""
    if noise is None or isinstance(noise, str):
        return []
    if isinstance(noise, Mapping):
        noise = [noise[fold] for fold in sorted(noise)]
    several = _is_list_of_arrays(noise) or np.ndim(noise) == 3
    matrices = [np.atleast_2d(as_array(n, "noise")) for n in (noise if several else [noise])]
    if any(matrix.ndim != 2 for matrix in matrices):
        raise ValueError("a noise precision must be channels × channels, or its diagonal")
    return matrices


def _is_list_of_arrays(noise: Any) -> bool:
    return isinstance(noise, list | tuple) and all(getattr(n, "ndim", 0) > 0 for n in noise)


def _warn_of_own_noise(dataset: Dataset, precisions: list[NDArray[Any]], conditions: int) -> None:
    if any(is_noted(precision_key(p, dataset.measurements, conditions)) for p in precisions):
        warn(
            "this precision was estimated from the very measurements that are cross-validated, "
            "which biases every distance upwards; pass noise='shrinkage_diag', or the name of "
            "another method, to estimate it without each test fold",
            ScoreWarning,
        )


def _estimate_one(dataset: Dataset, noise: Any, recipe: _Recipe) -> RDMs:
    observations = dataset.obs_descriptors
    group = groups_of if recipe.unbalanced else sorted_groups
    conditions = group(observations, recipe.descriptor) if recipe.descriptor else {}
    folds = sorted_groups(observations, recipe.cv_descriptor) if recipe.cv_descriptor else {}
    design = _core.Design(
        group_numbers(conditions), group_numbers(folds), [*map(str, conditions)], [*map(str, folds)]
    )
    if isinstance(noise, str) and not noise:
        raise ValueError("noise must be a precision or the name of a method, but it is empty")
    precisions = _precisions(noise)
    found = _core.estimate_rdm(
        dataset.measurements,
        recipe.method,
        design,
        precisions,
        noise if isinstance(noise, str) else "",
        recipe.prior,
        recipe.remove_mean,
        recipe.unbalanced,
        recipe.equal_weights,
        make_options(),
    )
    if recipe.method == "crossnobis" or (
        recipe.method == "mahalanobis" and recipe.unbalanced and folds
    ):
        _warn_of_own_noise(dataset, precisions, len(conditions))
    if flat := found.flat_conditions:
        labels = list(conditions)
        names = ", ".join(f"condition {labels[k]!r}" if labels else f"row {k}" for k in flat[:10])
        message = f"a flat pattern has no correlation, so the pairs of {names} are NaN"
        warnings.warn(message, UndefinedWarning, stacklevel=4)
    patterns = observations
    if conditions:
        constant = {
            key: values
            for key, values in observations.items()
            if key == recipe.descriptor
            or all(
                same(values[rows[0]], values[row])
                for rows in conditions.values()
                for row in rows[1:]
            )
        }
        # The label of the conditions comes first, so that tables and joins prefer it.
        ordered = {
            key: constant[key] for key in sorted(constant, key=lambda k: k != recipe.descriptor)
        }
        patterns = take(ordered, [rows[0] for rows in conditions.values()])
        if recipe.descriptor != "index":
            patterns.pop("index", None)
    settings = {"noise": noise, "cv_descriptor": recipe.cv_descriptor}
    whole = {key: value for key, value in settings.items() if value is not None}
    each = {key: [value] for key, value in dataset.descriptors.items()}
    return RDMs(found.entries, found.measure, whole, each, patterns)


def _estimate(data: Any, noise: Any, recipe: _Recipe) -> RDMs:
    if not isinstance(data, list | tuple):
        return _estimate_one(as_dataset(data), noise, recipe)
    if not data:
        raise ValueError("the list of datasets is empty")
    one_each = _is_list_of_arrays(noise) or (noise is not None and np.ndim(noise) >= 3)
    if one_each and len(noise) != len(data):
        raise ValueError(f"there are {len(data)} datasets, but {len(noise)} noise precisions")
    parts = [
        _estimate_one(as_dataset(d), noise[k] if one_each else noise, recipe)
        for k, d in enumerate(data)
    ]
    if recipe.descriptor is None:
        for part in parts:
            check_alike(parts[0], part)
    return join(parts, recipe.descriptor)


def calc_rdm(
    dataset: Any,
    method: str = "euclidean",
    descriptor: str | None = None,
    noise: Any = None,
    cv_descriptor: str | None = None,
    prior_lambda: float = 1.0,
    prior_weight: float = 0.1,
    remove_mean: bool = False,
) -> RDMs:
    """The RDM between the mean patterns of the conditions, which come out sorted by label.

    Args:
        dataset: A `Dataset`, or a list of them for one RDM each. A condition that one of them lacks
            is missing there.
        method: euclidean (squared, and per channel), correlation, mahalanobis, crossnobis, poisson
            or poisson_cv.
        descriptor: The observation descriptor that names the conditions. None: each row is one.
        noise: The noise precision, or its diagonal. A list has one for each fold of crossnobis, or
            for each dataset of a list. "diag", "shrinkage_diag", "shrinkage_eye" or "full"
            estimates it from each dataset; for crossnobis without the test fold, which needs 3
            folds, or repeats within each of 2.
        cv_descriptor: Names the folds. None: a condition's k-th row is in fold k.
        prior_lambda, prior_weight: The prior rate and its weight, for the Poisson methods.
        remove_mean: First subtract from each row its mean over channels.
    """
    recipe = _Recipe(
        method, descriptor, cv_descriptor, (prior_lambda, prior_weight), bool(remove_mean)
    )
    return _estimate(dataset, noise, recipe)


def calc_rdm_unbalanced(
    dataset: Any,
    method: str = "euclidean",
    descriptor: str | None = None,
    noise: Any = None,
    cv_descriptor: str | None = None,
    prior_lambda: float = 1.0,
    prior_weight: float = 0.1,
    weighting: str = "number",
) -> RDMs:
    """Like `calc_rdm`, but from pairs of single rows, so it allows empty cells and NaN.

    Conditions keep their order of first appearance. Pairs of rows in one fold are left out; without
    `cv_descriptor`, crossnobis and poisson_cv take each row as a fold. A pair is weighted by the
    "number" of channels that both rows have, or all are "equal".

    A `noise` that is the name of a method allows no NaN. It takes the folds and the formula of
    `calc_rdm`, over the folds that can test each pair.
    """
    if weighting not in ("number", "equal"):
        raise ValueError(f"weighting must be 'number' or 'equal', not {weighting!r}")
    recipe = _Recipe(
        method, descriptor, cv_descriptor, (prior_lambda, prior_weight), unbalanced=True
    )
    recipe.equal_weights = weighting == "equal"
    return _estimate(dataset, noise, recipe)


def calc_rdm_euclidean(
    dataset: Any, descriptor: str | None = None, remove_mean: bool = False
) -> RDMs:
    """`calc_rdm` with euclidean."""
    return calc_rdm(dataset, "euclidean", descriptor, remove_mean=remove_mean)


def calc_rdm_correlation(dataset: Any, descriptor: str | None = None) -> RDMs:
    """`calc_rdm` with correlation."""
    return calc_rdm(dataset, "correlation", descriptor)


def calc_rdm_mahalanobis(
    dataset: Any, descriptor: str | None = None, noise: Any = None, remove_mean: bool = False
) -> RDMs:
    """`calc_rdm` with mahalanobis."""
    return calc_rdm(dataset, "mahalanobis", descriptor, noise, remove_mean=remove_mean)


def calc_rdm_crossnobis(
    dataset: Any,
    descriptor: str,
    noise: Any = None,
    cv_descriptor: str | None = None,
    remove_mean: bool = False,
) -> RDMs:
    """`calc_rdm` with crossnobis."""
    return calc_rdm(
        dataset, "crossnobis", descriptor, noise, cv_descriptor, remove_mean=remove_mean
    )
