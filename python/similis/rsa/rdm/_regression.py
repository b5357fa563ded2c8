"""Regressing RDMs on several models at once, and partitioning their variance among those."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.results.phrases import quote_some
from similis.results.warnings import UndefinedWarning, warn
from similis.rsa.rdm._conditions import as_stack, in_order
from similis.run.options import make_options

Table = NDArray[np.float64]
Method = Literal["pearson", "spearman"]


@dataclasses.dataclass(frozen=True, eq=False)
class Regression:
    """What `regress` finds. Each table has a row for each model and a column for each data RDM.

    A model's residual is what is left of it once the other models are regressed out.

    Attributes:
        models: Their names.
        weights: The coefficients, beside an intercept.
        betas: The coefficients between RDMs of variance 1.
        partial: The correlation of the model's residual with what the others leave of the data.
        semipartial: The correlation of the model's residual with the data.
        unique: The share of the data's variance that only this model explains.
        r2: For each data RDM, the share that all models explain together.

    Examples:
        >>> from similis import rsa
        >>> rsa.rdm.regress([1, 2, 3, 4, 5, 6], [3, 5, 7, 9, 11, 13]).weights.round(6)
        array([[2.]])
    """

    models: list[str]
    weights: Table
    betas: Table
    partial: Table
    semipartial: Table
    unique: Table
    r2: Table


def _names(models: Any, count: int) -> list[str]:
    if isinstance(models, Mapping):
        return list(map(str, models))
    names = list(map(str, getattr(models, "rdm_descriptors", {}).get("name", ())))
    return names if len(set(names)) == count else list(map(str, range(count)))


def _fit(
    models: Any,
    data: Any,
    method: Method,
    labels: str | bool | None,
    drop_missing: bool,
    threads: int | None,
    partition: bool,
) -> tuple[list[str], _core.Regressed]:
    if method not in ("pearson", "corr", "spearman"):
        raise ValueError(f"method must be 'pearson' or 'spearman', not {method!r}")
    vectors, conditions = as_stack(data, "data", labels)
    if isinstance(models, Mapping):
        stacks = [as_stack(rdm, f"the model {name!r}", labels) for name, rdm in models.items()]
    else:
        stacks = [as_stack(models, "models", labels)]
    ordered = in_order(conditions, stacks, may_drop=drop_missing)
    if isinstance(models, Mapping) and {rdm.shape for rdm in ordered} != {(1, vectors.shape[1])}:
        raise ValueError(
            f"a dict of models needs one RDM of {vectors.shape[1]} entries for each name, but has "
            f"the shapes {[rdm.shape for rdm in ordered]}"
        )
    stack = np.concatenate(ordered)
    found = _core.regress_rdms(
        stack, vectors, method == "spearman", partition, drop_missing, make_options(threads)
    )
    if len(constant := np.flatnonzero(np.isnan(found.r2[0]))):
        listed = quote_some(map(str, constant))
        warn(f"the data RDMs {listed} are constant, so their results are NaN", UndefinedWarning)
    return _names(models, len(stack)), found


def regress(
    models: Any,
    data: Any,
    method: Method = "pearson",
    *,
    labels: str | bool | None = None,
    drop_missing: bool = False,
    threads: int | None = None,
) -> Regression:
    r"""Regress each data RDM on all the models at once, so that each model controls for the others.

    The entries :math:`y` of a data RDM are fitted by least squares, from those of the models
    :math:`x_k` and a constant:

    .. math:: y \approx b + \sum_k w_k x_k

    Args:
        models: A stack of RDMs, in any form that `compare` takes, or a dict with one for each name.
        data: A stack of RDMs, such as one for each subject.
        method: "pearson" fits the entries as they are, and "spearman" their ranks.
        labels: The pattern descriptor to match conditions by, or False to pair them by position.
        drop_missing: Whether to leave out the entries and conditions that either stack lacks.
        threads: How many threads to use. By default, one for each core that the job may use.

    Returns:
        A `Regression`, with the coefficients, partial correlations and shares of variance.

    Raises:
        ValueError: The method is unknown, or the stacks differ in their conditions or in the
            entries that they miss.

    Warns:
        UndefinedWarning: Some results are NaN, because a data RDM is constant, or because the other
            models leave nothing of a model or of the data.

    Examples:
        >>> import numpy as np
        >>> from similis import rsa
        >>> shape, colour = np.random.default_rng(0).random((2, 45))
        >>> found = rsa.rdm.regress({"shape": shape, "colour": colour}, 3 * shape + colour)
        >>> found.weights.ravel().round(6)
        array([3., 1.])
    """
    names, found = _fit(models, data, method, labels, drop_missing, threads, partition=False)
    gaps = np.isnan(found.partial) & ~np.isnan(found.r2)
    if undefined := [names[k] for k in np.flatnonzero(gaps.any(axis=1))]:
        warn(
            f"some results of the models {quote_some(undefined)} are NaN: beside the other "
            "models, nothing is left of them or of the data",
            UndefinedWarning,
        )
    return Regression(
        names,
        found.weights,
        found.betas,
        found.partial,
        found.semipartial,
        found.unique,
        found.r2[0],
    )


def partition_variance(
    models: Any,
    data: Any,
    method: Method = "pearson",
    *,
    labels: str | bool | None = None,
    drop_missing: bool = False,
    threads: int | None = None,
) -> dict[tuple[str, ...], Table]:
    """Split the variance that the models explain into a part for each set of them.

    With two models there are three parts: what only the first explains, what only the second does,
    and what either would.

    Args:
        models: A stack of RDMs, in any form that `compare` takes, or a dict with one for each name.
        data: A stack of RDMs, such as one for each subject.
        method: "pearson" fits the entries as they are, and "spearman" their ranks.
        labels: The pattern descriptor to match conditions by, or False to pair them by position.
        drop_missing: Whether to leave out the entries and conditions that either stack lacks.
        threads: How many threads to use. By default, one for each core that the job may use.

    Returns:
        For each set of models' names, smallest first, the share of each data RDM's variance that
        they all explain and no other model does. The parts sum to R². A shared part is negative
        where one model hides what another explains.

    Raises:
        ValueError: There are more than 12 models, the method is unknown, or the stacks differ in
            their conditions or in the entries that they miss.

    Warns:
        UndefinedWarning: A data RDM is constant, so its parts are NaN.

    Examples:
        >>> import numpy as np
        >>> from similis import rsa
        >>> shape, colour = np.random.default_rng(0).random((2, 45))
        >>> parts = rsa.rdm.partition_variance({"shape": shape, "colour": colour}, shape + colour)
        >>> list(parts)
        [('shape',), ('colour',), ('shape', 'colour')]
        >>> sum(parts.values()).round(6)
        array([1.])
    """
    names, found = _fit(models, data, method, labels, drop_missing, threads, partition=True)
    parts = {
        tuple(name for k, name in enumerate(names) if members >> k & 1): part
        for members, part in enumerate(found.parts, start=1)
    }
    return dict(sorted(parts.items(), key=lambda item: len(item[0])))
