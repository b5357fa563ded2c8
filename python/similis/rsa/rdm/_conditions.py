"""The labels of RDMs' conditions, and putting other RDMs into their order."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.adapter import may_have_labels
from similis.inputs.arrays import decoded
from similis.inputs.groups import in_order_of
from similis.inputs.labels import Labels, as_column, design_of, labels_among, samples_of
from similis.inputs.matching import Side, Terms, pair, say_pairings
from similis.inputs.squares import as_square
from similis.results.phrases import option, quote_some
from similis.results.warnings import InputWarning, SkippedWarning, warn
from similis.rsa._descriptors import as_float64, labels_of
from similis.rsa.rdm._layout import as_vectors, filled_triangle, select_conditions, square_fault

CONDITIONS = Terms(
    "conditions",
    f"{option('drop_missing', True)} keeps those that both have",
    f"{option('labels', False)} pairs them by position",
)
# For functions that have no `drop_missing`.
ALL_CONDITIONS = CONDITIONS._replace(to_drop="")
# For functions that have neither keyword.
PLAIN_CONDITIONS = Terms("conditions", "", "to pair them by position, remove those descriptors")


class Stack(NamedTuple):
    """RDMs as (k, m), and the labels of their conditions under the name that messages use."""

    vectors: NDArray[Any]
    conditions: Side


def conditions_of(rdms: Any, name: str, by: str | bool | None = None) -> Side:
    """`by` names the descriptor that labels them; False stands for none, and None for any."""
    return conditions_in(getattr(rdms, "pattern_descriptors", {}), name, by)


def conditions_in(descriptors: dict[str, Any], name: str, by: str | bool | None = None) -> Side:
    if by is None or by is True or (by and not descriptors):
        return Side(name, labels_among(design_of(descriptors)))
    labellings = (Labels(as_column(labels_of(descriptors, by)), name=by),) if by else ()
    return Side(name, labellings)


def as_stack(data: Any, name: str, by: str | bool | None = None) -> Stack:
    """As `as_vectors`. A square array that has labels, as a data frame does, is one RDM."""
    if not may_have_labels(data):
        return Stack(as_vectors(data, name), conditions_of(data, name, by))
    array, labellings = as_square(data, name)
    array = decoded(array)
    is_square = array.ndim == 2 and len(array) == array.shape[1] > 1
    if is_square and samples_of(labellings) and square_fault(array) is None:
        return Stack(filled_triangle(array)[None], Side(name, () if by is False else labellings))
    return Stack(as_vectors(array, name), Side(name, ()))


def in_order(
    wanted: Side, stacks: Sequence[Stack], terms: Terms = CONDITIONS, may_drop: bool = False
) -> list[NDArray[Any]]:
    """Each stack over the wanted conditions. The pairs of one that it lacks are missing."""
    pairings = [pair(wanted, stack.conditions, terms, may_drop) for stack in stacks]
    say_pairings(pairings)
    if dropped := {label: None for found in pairings for label in found.unshared}:
        warn(f"dropping the conditions that one side lacks: {quote_some(dropped)}", SkippedWarning)
    return [
        vectors
        if found.positions is None or found.keeps(len(conditions.labellings[0].values))
        else select_conditions(vectors, found.positions)
        for (vectors, conditions), found in zip(stacks, pairings, strict=True)
    ]


def as_sigma(sigma_k: Any, conditions: Side, *methods: str) -> NDArray[np.float64] | None:
    """The covariance between conditions, or its diagonal, in their order if it has labels."""
    if sigma_k is None:
        return None
    if not any(map(_core.reads_sigma_k, methods)):  # no error, since scripts loop over methods
        readers = [m.name for m in _core.comparison_methods() if _core.reads_sigma_k(m.name)]
        warn(
            f"sigma_k has no effect on {', '.join(methods)}; it is for {', '.join(readers)}",
            InputWarning,
        )
    if np.ndim(sigma_k) > 2:
        raise ValueError(f"sigma_k must be a vector or a matrix, not of shape {np.shape(sigma_k)}")
    if np.ndim(sigma_k) < 2:
        return np.atleast_2d(as_float64(in_order_of(conditions, sigma_k, "sigma_k"), "sigma_k"))
    matrix, labellings = as_square(sigma_k, "sigma_k")
    found = pair(conditions, Side("sigma_k", labellings), PLAIN_CONDITIONS)
    say_pairings([found])
    matrix = as_float64(matrix, "sigma_k")
    return matrix if found.positions is None else matrix[np.ix_(found.positions, found.positions)]
