"""From a dataset to the core's arguments, and from its result to labels and warnings."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.arrays import as_array
from similis.results.warnings import InputWarning, ScoreWarning, UndefinedWarning, warn
from similis.rsa._descriptors import constant_within, group_numbers, groups_of, sorted_groups
from similis.rsa._estimated import is_noted, precision_key
from similis.rsa.data._dataset import Dataset
from similis.rsa.rdm._combine import join
from similis.rsa.rdm._rdms import RDMs, check_alike


@dataclasses.dataclass
class Recipe:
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


class Estimation:
    """Of one dataset. `arguments` are those that the core takes after the measurements."""

    def __init__(self, dataset: Dataset, noise: Any, recipe: Recipe) -> None:
        self._dataset, self._noise, self._recipe = dataset, noise, recipe
        observations = dataset.obs_descriptors
        group = groups_of if recipe.unbalanced else sorted_groups
        self._conditions = conditions = (
            group(observations, recipe.descriptor) if recipe.descriptor else {}
        )
        folds = sorted_groups(observations, recipe.cv_descriptor) if recipe.cv_descriptor else {}
        design = _core.Design(
            group_numbers(conditions),
            group_numbers(folds),
            [*map(str, conditions)],
            [*map(str, folds)],
        )
        if isinstance(noise, str) and not noise:
            raise ValueError("noise must be a precision or the name of a method, but it is empty")
        self._precisions = _precisions(noise)
        named = noise if isinstance(noise, str) else ""
        settings = (self._precisions, named, recipe.prior, recipe.remove_mean, recipe.equal_weights)
        self.arguments = (recipe.method, design, settings, recipe.unbalanced)

    def warn_of_unused(self) -> None:
        """No error, since scripts pass the same arguments in a loop over methods."""
        recipe = self._recipe
        if self._precisions and recipe.method not in ("mahalanobis", "crossnobis"):
            warn(f"{recipe.method} ignores noise; mahalanobis and crossnobis use it", InputWarning)
        has_folds = recipe.unbalanced or recipe.method in ("crossnobis", "poisson_cv")
        if recipe.cv_descriptor and not has_folds:
            warn(
                f"{recipe.method} ignores cv_descriptor, so this RDM is not cross-validated; "
                "crossnobis and poisson_cv are",
                InputWarning,
            )

    def warn_of_own_noise(self) -> None:
        recipe, rows = self._recipe, self._dataset.measurements
        is_cross_validated = recipe.method == "crossnobis" or (
            recipe.method == "mahalanobis" and recipe.unbalanced and recipe.cv_descriptor
        )
        keys = (precision_key(p, rows, len(self._conditions)) for p in self._precisions)
        if is_cross_validated and any(map(is_noted, keys)):
            warn(
                "this precision was estimated from the very measurements that are cross-validated, "
                "which biases every distance upwards; pass noise='shrinkage_diag', or the name of "
                "another method, to estimate it without each test fold",
                ScoreWarning,
            )

    def warn_of_gaps(self, flat: list[int], missing: list[int]) -> None:
        labels = list(self._conditions)
        remedy = "; calc_rdm_unbalanced (--unbalanced) uses the channels that are there"
        for found, cause, end in (
            (flat, "a flat pattern has no correlation", ""),
            (missing, "the measurements hold NaN", remedy),
        ):
            if found:
                names = [f"condition {labels[k]!r}" if labels else f"row {k}" for k in found[:10]]
                listed = ", ".join(names) + f" and {len(found) - 10} more" * (len(found) > 10)
                warn(f"{cause}, so the pairs of {listed} are NaN{end}", UndefinedWarning)

    def descriptors(self, count: int) -> dict[str, Any]:
        """The three kinds of descriptor for this many RDMs."""
        by, patterns = self._recipe.descriptor, self._dataset.obs_descriptors
        if by:
            # The label of the conditions comes first, so that tables and joins prefer it.
            patterns = constant_within(patterns, self._conditions.values(), by)
            if by != "index":
                patterns.pop("index", None)
        settings = {"noise": self._noise, "cv_descriptor": self._recipe.cv_descriptor}
        return {
            "descriptors": {key: value for key, value in settings.items() if value is not None},
            "rdm_descriptors": {k: [v] * count for k, v in self._dataset.descriptors.items()},
            "pattern_descriptors": patterns,
        }


def _flattened(data: Any) -> Iterator[Any]:
    if isinstance(data, list | tuple):
        for part in data:
            yield from _flattened(part)
    else:
        yield data


def for_each_dataset(
    data: Any, noise: Any, by: str | None, estimate: Callable[[Any, Any], RDMs]
) -> RDMs:
    """Joins estimate(dataset, its noise) for a list, with the conditions matched by `by`."""
    if not isinstance(data, list | tuple):
        return estimate(data, noise)
    if not (datasets := list(_flattened(data))):
        raise ValueError("the list of datasets is empty")
    one_each = _is_list_of_arrays(noise) or (noise is not None and np.ndim(noise) >= 3)
    if one_each and len(noise) != len(datasets):
        raise ValueError(f"there are {len(datasets)} datasets, but {len(noise)} noise precisions")
    parts = [estimate(one, noise[k] if one_each else noise) for k, one in enumerate(datasets)]
    if by is None:
        for part in parts:
            check_alike(parts[0], part)
    return join(parts, by)
