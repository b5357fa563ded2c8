"""Where the sets of a cross-validation lie in the whole data."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis.rsa._descriptors import labels_of, matching
from similis.rsa.rdm._rdms import RDMs, as_rdms

LEAST_CONDITIONS = 3


class Part(NamedTuple):
    """Some of the RDMs, over the conditions at `positions` of the whole."""

    rdms: RDMs
    positions: NDArray[np.intp]

    def shares_subjects(self, other: "Part") -> bool:
        own, others = (labels_of(part.rdms.rdm_descriptors, "index") for part in (self, other))
        return not set(own).isdisjoint(others)


def _locate(data: RDMs, given: Any, by: str | None) -> Part:
    rdms, values = as_rdms(given[0]), labels_of(data.pattern_descriptors, by)
    chosen = sorted(matching(data.pattern_descriptors, by, given[1]))
    # A set that splits only the subjects has every condition, whatever the descriptor.
    for positions in (chosen, list(range(data.n_cond))):
        if [values[k] for k in positions] == labels_of(rdms.pattern_descriptors, by):
            return Part(rdms, np.array(positions, np.intp))
    raise ValueError(
        f"a set's {rdms.n_cond} conditions are not those that its values of {by!r} choose; "
        "give the pattern_descriptor that made the sets"
    )


def locate_sets(
    data: RDMs, first: Sequence[Any], second: Sequence[Any], by: str | None
) -> list[tuple[Part, Part]]:
    """Two lists of (RDMs, values of `by`), fold by fold."""
    if len(first) != len(second) or not len(first):
        raise ValueError(
            f"each fold needs both its sets, but there are {len(first)} and {len(second)}"
        )
    return [
        (_locate(data, a, by), _locate(data, b, by)) for a, b in zip(first, second, strict=True)
    ]
