"""A stack of RDMs with their descriptors."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.labels import samples_of
from similis.rsa._descriptors import (
    Positions,
    as_float64,
    checked,
    group_numbers,
    groups_of,
    is_collection,
    labels_of,
    matching,
    sorted_groups,
    take,
)
from similis.rsa._stored import Stored
from similis.rsa.rdm._conditions import PLAIN_CONDITIONS, as_stack, conditions_of, in_order
from similis.rsa.rdm._layout import select_conditions, to_matrices

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from similis.io.files import PathLike

_FIELDS = (
    "dissimilarities",
    "dissimilarity_measure",
    "descriptors",
    "rdm_descriptors",
    "pattern_descriptors",
)


class RDMs(Stored):
    """RDMs over the same conditions. NaN is a missing entry.

    Args:
        dissimilarities: One vector (m), a stack (k, m), or matrices (k, n, n). A 2-D array is never
            one square RDM; pass that as `D[None]`, or as a data frame with labels.
        dissimilarity_measure: What the entries are, such as "squared euclidean".
        descriptors: Values that describe the whole.
        rdm_descriptors, pattern_descriptors: A value for each RDM, and for each condition. Both
            gain "index" if they lack it.
    """

    def __init__(
        self,
        dissimilarities: Any,
        dissimilarity_measure: str | None = None,
        descriptors: Mapping[str, Any] | None = None,
        rdm_descriptors: Mapping[str, Any] | None = None,
        pattern_descriptors: Mapping[str, Any] | None = None,
    ) -> None:
        vectors, conditions = as_stack(dissimilarities, "dissimilarities")
        if pattern_descriptors is None and (labels := samples_of(conditions.labellings)):
            pattern_descriptors = {"condition": labels}
        self._fill(
            vectors, dissimilarity_measure, descriptors, rdm_descriptors, pattern_descriptors
        )

    def _fill(
        self, vectors: NDArray[Any], measure: str | None, whole: Any, rdms: Any, patterns: Any
    ) -> None:
        self.dissimilarities = as_float64(vectors, "dissimilarities")
        self.dissimilarity_measure = measure
        self.descriptors = dict(whole or {})
        self.rdm_descriptors = checked(rdms, self.n_rdm, "rdm_descriptors")
        self.pattern_descriptors = checked(patterns, self.n_cond, "pattern_descriptors")
        self.rdm_descriptors.setdefault("index", list(range(self.n_rdm)))
        self.pattern_descriptors.setdefault("index", list(range(self.n_cond)))

    @property
    def n_rdm(self) -> int:
        return len(self.dissimilarities)

    @property
    def n_cond(self) -> int:
        return _core.count_conditions(self.dissimilarities.shape[1])

    def __repr__(self) -> str:
        measure = self.dissimilarity_measure or "an unknown measure"
        return f"<RDMs: {self.n_rdm} over {self.n_cond} conditions, of {measure}>"

    def __len__(self) -> int:
        return self.n_rdm

    def __iter__(self) -> Iterator[RDMs]:
        return (self[k] for k in range(self.n_rdm))

    def __getitem__(self, index: Any) -> RDMs:
        rows = np.atleast_1d(
            np.arange(self.n_rdm)[list(index) if isinstance(index, tuple) else index]
        )
        chosen = take(self.rdm_descriptors, rows)
        return altered(self, dissimilarities=self.dissimilarities[rows], rdm_descriptors=chosen)

    def get_vectors(self) -> NDArray[np.float64]:
        return self.dissimilarities

    def get_matrices(self) -> NDArray[np.float64]:
        return to_matrices(self.dissimilarities)

    def to_dict(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in _FIELDS}

    def to_df(self) -> pd.DataFrame:
        """A line for each entry, with the descriptors of its RDM and of its two conditions."""
        import pandas as pd

        pairs = self.dissimilarities.shape[1]
        columns: dict[str, Any] = {"dissimilarity": self.dissimilarities.ravel()}
        for key, values in take(self.rdm_descriptors, np.arange(self.n_rdm).repeat(pairs)).items():
            columns["rdm_index" if key == "index" else key] = list(values)
        sides = [np.tile(side, self.n_rdm) for side in np.triu_indices(self.n_cond, 1)]
        for key, values in self.pattern_descriptors.items():
            for number, side in enumerate(sides, start=1):
                name = "pattern_index" if key == "index" else key
                columns[f"{name}_{number}"] = [values[i] for i in side]
        return pd.DataFrame(columns)

    def plot(self, path: PathLike | None = None, *, ax: Any = None) -> Figure:
        """A picture of each RDM, into `ax` and `path` if given. `vis.show_rdm` has more choices."""
        from similis.present.rdms import plot_rdms

        return plot_rdms(self, path, ax)

    def _conditions(self, positions: Positions) -> RDMs:
        if len(positions) == 0:
            raise ValueError("no condition has any of those values")
        return altered(
            self,
            dissimilarities=select_conditions(self.dissimilarities, positions),
            pattern_descriptors=take(self.pattern_descriptors, positions),
        )

    def subset(self, by: str | None, value: Any) -> RDMs:
        """The RDMs whose descriptor `by` is `value`, or among them, once each in stored order."""
        return self[sorted(set(matching(self.rdm_descriptors, by, value)))]

    def subsample(self, by: str | None, value: Any) -> RDMs:
        """The RDMs of each value in turn, with repeats."""
        return self[matching(self.rdm_descriptors, by, value)]

    def subset_pattern(self, by: str | None, value: Any) -> RDMs:
        """The conditions whose `by` is `value`, or among them, once each in stored order."""
        return self._conditions(sorted(set(matching(self.pattern_descriptors, by, value))))

    def subsample_pattern(self, by: str | None, value: Any) -> RDMs:
        """The same with repeats. The entry between two copies of a condition is missing."""
        return self._conditions(sorted(matching(self.pattern_descriptors, by, value)))

    def mean(self, weights: Any = None) -> RDMs:
        """The mean of each entry, over the RDMs that have it.

        `weights` has one for each RDM or for each entry, or names a descriptor that does.
        """
        if isinstance(weights, str):
            weights = labels_of(self.rdm_descriptors, weights)
        present = ~np.isnan(self.dissimilarities)
        weights = as_float64(np.ones(self.n_rdm) if weights is None else weights, "weights")
        if weights.shape not in (present.shape, (self.n_rdm,), (self.n_rdm, 1)):
            raise ValueError(
                f"weights must have shape ({self.n_rdm},) or {present.shape}, not {weights.shape}"
            )
        weights = np.where(present, weights.reshape(self.n_rdm, -1), np.nan)
        with np.errstate(invalid="ignore"):
            mean = np.nansum(self.dissimilarities * weights, axis=0) / np.nansum(weights, axis=0)
        return altered(self, dissimilarities=mean[None], rdm_descriptors={})

    def append(self, rdm: RDMs) -> None:
        """Add RDMs of the same measure in place. Conditions are matched as in `compare`."""
        check_alike(self, rdm)
        stack = as_stack(rdm, "the new RDMs")
        (vectors,) = in_order(conditions_of(self, "the old"), [stack], PLAIN_CONDITIONS)
        keys = self.rdm_descriptors | rdm.rdm_descriptors
        self.rdm_descriptors = {
            key: [
                v
                for part in (self, rdm)
                for v in part.rdm_descriptors.get(key, [None] * part.n_rdm)
            ]
            for key in keys
        }
        self.dissimilarities = np.concatenate([self.dissimilarities, vectors])
        self.rdm_descriptors["index"] = list(range(self.n_rdm))

    def reorder(self, new_order: Any) -> None:
        """Put the conditions in this order, in place."""
        order = np.asarray(new_order)
        if sorted(order.tolist()) != list(range(self.n_cond)):
            raise ValueError(f"new_order must hold each of 0 to {self.n_cond - 1} once")
        self.dissimilarities = select_conditions(self.dissimilarities, order)
        self.pattern_descriptors = take(self.pattern_descriptors, order)

    def sort_by(self, reindex: bool = True, **orders: Any) -> None:
        """Sort the conditions in place: `name="alpha"`, or a list of that descriptor's values."""
        for by, order in orders.items():
            if not is_collection(order):
                if order != "alpha":
                    raise ValueError(f"sort {by} by 'alpha' or by a list of values, not {order!r}")
                order = list(sorted_groups(self.pattern_descriptors, by))
            positions = list(dict.fromkeys(matching(self.pattern_descriptors, by, order)))
            if len(positions) < self.n_cond:
                raise ValueError(f"the order for {by} must list all of its values")
            self.reorder(positions)
        if reindex:
            self.pattern_descriptors["index"] = list(range(self.n_cond))


def rdms_from_dict(rdm_dict: Mapping[str, Any]) -> RDMs:
    """The inverse of `RDMs.to_dict`."""
    vectors, *rest = (rdm_dict[field] for field in _FIELDS)
    if np.ndim(vectors) != 2:
        return RDMs(vectors, *rest)
    rdms = RDMs.__new__(RDMs)  # a stack that is known to be one may happen to be square
    rdms._fill(vectors, *rest)
    return rdms


def altered(rdms: RDMs, **changes: Any) -> RDMs:
    """New RDMs with some fields replaced. `rdms` may be rsatoolbox's own."""
    return rdms_from_dict({field: getattr(rdms, field) for field in _FIELDS} | changes)


def as_rdms(data: Any) -> RDMs:
    """Ours or rsatoolbox's as they are, and an array as new ones."""
    return altered(data) if hasattr(data, "get_vectors") else RDMs(data)


def check_alike(
    first: RDMs, other: RDMs, fields: Iterable[str] = ("n_cond", "dissimilarity_measure")
) -> None:
    for field in fields:
        if getattr(first, field) != getattr(other, field):
            values = f"{getattr(first, field)!r} and {getattr(other, field)!r}"
            raise ValueError(f"RDMs can be joined only if {field} is the same, but it is {values}")


def display_names(descriptors: Mapping[str, Any]) -> list[str]:
    """The values of the first descriptor that tells all apart, preferring text; else positions."""
    candidates = [labels_of(dict(descriptors), key) for key in descriptors if key != "index"]
    candidates.sort(key=lambda labels: not all(isinstance(label, str) for label in labels))
    positions = [str(k) for k in range(len(descriptors["index"]))]
    for names in ([str(label) for label in labels] for labels in candidates):
        if len(set(names)) == len(names):
            return names
    if candidates and all(isinstance(label, str) for label in candidates[0]):
        return [f"{label} ({k})" for k, label in enumerate(candidates[0])]
    return positions


def get_categorical_rdm(category_vector: Any, category_name: str = "category") -> RDMs:
    """0 between conditions of one category, and 1 between any others."""
    categories = {category_name: list(category_vector)}
    numbers = np.array(group_numbers(groups_of(categories, category_name)))
    i, j = np.triu_indices(len(numbers), 1)
    return RDMs(numbers[i] != numbers[j], pattern_descriptors=categories)
