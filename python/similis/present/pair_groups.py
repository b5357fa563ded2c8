"""The entries of an RDM, grouped by the categories of their two conditions."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis.present.figures import shorten


class PairGroup(NamedTuple):
    """`categories` has the positions of the two, which are equal for the pairs within one."""

    name: str
    categories: tuple[int, int]
    entries: NDArray[np.bool_]


def group_pairs(labels: Sequence[Any], categories: Sequence[Any]) -> list[PairGroup]:
    """Those within each category, and then those between each two. None is empty."""
    positions = {category: k for k, category in enumerate(categories)}
    numbers = np.array([positions.get(label, -1) for label in labels])
    first, second = np.sort(numbers[np.array(np.triu_indices(len(labels), 1))], axis=0)
    names = [shorten(str(category)) for category in categories]
    within = [(k, k) for k in range(len(names))]
    groups = (
        PairGroup(
            f"within {names[a]}" if a == b else f"{names[a]} vs {names[b]}",
            (a, b),
            (first == a) & (second == b),
        )
        for a, b in [*within, *itertools.combinations(range(len(names)), 2)]
    )
    return [group for group in groups if group.entries.any()]
