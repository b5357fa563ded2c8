"""A stack of RDMs with their descriptors."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.labels import samples_of
from similis.results.warnings import InputWarning, warn
from similis.rsa._descriptors import (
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
    """A stack of one or more RDMs over the same conditions, with their labels.

    An RDM (representational dissimilarity matrix) says how different each two of n conditions are.
    It is stored as its m = n(n − 1)/2 entries above the diagonal, row after row. NaN is a missing
    entry. `len`, iteration and indexing go over the RDMs of the stack, and `==` compares contents.

    Args:
        dissimilarities: The m entries of one RDM, a stack of shape (k, m), or matrices of shape
            (k, n, n). Pass one square matrix D as `D[None]`, or as a data frame with labels.
        dissimilarity_measure: What the entries are, such as "squared euclidean".
        descriptors: Values that describe the whole stack, by name.
        rdm_descriptors: For each name, such as "subject", a value for each RDM.
        pattern_descriptors: For each name, such as "stimulus", a value for each condition.

    Attributes:
        dissimilarities: The entries, as a float64 array of shape (k, m).
        dissimilarity_measure: What the entries are, or None.
        descriptors: What describes the whole.
        rdm_descriptors: What describes each RDM. It gains "index", 0, 1, …, if it lacks that.
        pattern_descriptors: What describes each condition. It gains "index" too.

    Raises:
        ValueError: The array has none of those shapes, or a descriptor has the wrong length.

    Warns:
        UserWarning: A matrix is not symmetric, or its diagonal is not 0.

    Examples:
        >>> from similis.rsa.rdm import RDMs
        >>> rdms = RDMs(
        ...     [[1, 2, 3], [3, 4, 7]],
        ...     rdm_descriptors={"subject": ["A", "B"]},
        ...     pattern_descriptors={"stimulus": ["dog", "cat", "bus"]},
        ... )
        >>> rdms.get_matrices()[0]
        array([[0., 1., 2.],
               [1., 0., 3.],
               [2., 3., 0.]])
        >>> rdms.mean().get_vectors()
        array([[2., 3., 5.]])
        >>> rdms.subset("subject", "B").subset_pattern("stimulus", ["dog", "bus"]).get_vectors()
        array([[4.]])

        Draw subjects and conditions with repeats, as a bootstrap does:

        >>> drawn = rdms.subsample("subject", ["A", "A"])
        >>> drawn.subsample_pattern("stimulus", ["dog", "dog", "cat"]).get_vectors()
        array([[nan,  1.,  1.],
               [nan,  1.,  1.]])

        Three methods change the object itself:

        >>> rdms.sort_by(stimulus="alpha")
        >>> rdms.reorder([1, 2, 0])
        >>> rdms.append(rdms.mean())
        >>> rdms.n_rdm, rdms.to_dict()["pattern_descriptors"]["stimulus"]
        (3, ['cat', 'dog', 'bus'])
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
        """The number of RDMs in the stack."""
        return len(self.dissimilarities)

    @property
    def n_cond(self) -> int:
        """The number of conditions."""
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
        """The entries above the diagonal.

        Returns:
            `dissimilarities` itself, not a copy, with a row for each RDM.
        """
        return self.dissimilarities

    def get_matrices(self) -> NDArray[np.float64]:
        """The RDMs as symmetric matrices with 0 on the diagonal.

        Returns:
            A new array of RDMs × conditions × conditions.
        """
        return to_matrices(self.dissimilarities)

    def to_dict(self) -> dict[str, Any]:
        """The fields, from which `rdms_from_dict` makes the RDMs again.

        Returns:
            The five attributes, by name. They are not copied.
        """
        return {field: getattr(self, field) for field in _FIELDS}

    def to_df(self) -> pd.DataFrame:
        """The entries as a long table. It needs pandas.

        Returns:
            A row for each entry, with the descriptors of its RDM and of its two conditions.

        Examples:
            >>> from similis.rsa.rdm import RDMs
            >>> RDMs([7]).to_df()
               dissimilarity  rdm_index  pattern_index_1  pattern_index_2
            0            7.0          0                0                1
        """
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
        """Draw each RDM as a heat map. `show_rdm` has more choices.

        Args:
            path: A file to save the picture to. Its suffix gives the format.
            ax: Matplotlib axes to draw into, one for each RDM. By default a figure is made.

        Returns:
            The Matplotlib figure.

        Raises:
            ValueError: There are too many RDMs for one figure, or the format is unknown.

        Examples:
            >>> from similis.rsa.rdm import RDMs
            >>> figure = RDMs([1, 2, 3]).plot("rdm.png")
        """
        from similis.present.rdms import plot_rdms

        return plot_rdms(self, path, ax)

    def _conditions(self, by: str | None, value: Any, *, repeats: bool) -> RDMs:
        found = matching(self.pattern_descriptors, by, value)
        if not found:
            known = ", ".join(map(repr, list(groups_of(self.pattern_descriptors, by))[:5]))
            raise ValueError(f"no condition has {by or 'index'} = {value!r}; the first are {known}")
        positions = sorted(found if repeats else set(found))
        return altered(
            self,
            dissimilarities=select_conditions(self.dissimilarities, positions),
            pattern_descriptors=take(self.pattern_descriptors, positions),
        )

    def subset(self, by: str | None, value: Any) -> RDMs:
        """Select RDMs by a descriptor.

        Args:
            by: One of the `rdm_descriptors`. None stands for "index".
            value: The value to keep, or a list of them.

        Returns:
            The RDMs that match, once each and in stored order. There may be none.

        Raises:
            ValueError: There is no such descriptor.
        """
        return self[sorted(set(matching(self.rdm_descriptors, by, value)))]

    def subsample(self, by: str | None, value: Any) -> RDMs:
        """Select RDMs by a descriptor, with repeats.

        Args:
            by: One of the `rdm_descriptors`. None stands for "index".
            value: A list of values, in which one may occur several times.

        Returns:
            The RDMs of each value in turn.

        Raises:
            ValueError: There is no such descriptor.
        """
        return self[matching(self.rdm_descriptors, by, value)]

    def subset_pattern(self, by: str | None, value: Any) -> RDMs:
        """Select conditions by a descriptor.

        Args:
            by: One of the `pattern_descriptors`. None stands for "index".
            value: The value to keep, or a list of them.

        Returns:
            RDMs over the conditions that match, once each and in stored order.

        Raises:
            ValueError: There is no such descriptor, or no condition matches.
        """
        return self._conditions(by, value, repeats=False)

    def subsample_pattern(self, by: str | None, value: Any) -> RDMs:
        """Select conditions by a descriptor, with repeats.

        Args:
            by: One of the `pattern_descriptors`. None stands for "index".
            value: A list of values, in which one may occur several times.

        Returns:
            RDMs over those conditions, in stored order. Between two copies of one is NaN.

        Raises:
            ValueError: There is no such descriptor, or no condition matches.
        """
        return self._conditions(by, value, repeats=True)

    def mean(self, weights: Any = None) -> RDMs:
        """Average the RDMs, each entry over those that have it.

        Args:
            weights: A weight for each RDM or for each entry, or the name of one of the
                `rdm_descriptors` that holds them. By default all are equal.

        Returns:
            A stack of one RDM.

        Raises:
            ValueError: The weights have the wrong shape, or there is no such descriptor.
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
        """Add RDMs to this stack, in place. `concat` makes a new stack instead.

        Args:
            rdm: `RDMs` of the same measure. Conditions are matched by label if both have labels.

        Raises:
            ValueError: The measures or the conditions differ.
        """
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
        """Put the conditions, with their labels, into another order, in place.

        Args:
            new_order: For each new position, the present position of the condition that goes there.

        Raises:
            ValueError: It does not hold each position once.
        """
        order = np.asarray(new_order)
        if sorted(order.tolist()) != list(range(self.n_cond)):
            raise ValueError(f"new_order must hold each of 0 to {self.n_cond - 1} once")
        self.dissimilarities = select_conditions(self.dissimilarities, order)
        self.pattern_descriptors = take(self.pattern_descriptors, order)

    def sort_by(self, reindex: bool = True, **orders: Any) -> None:
        """Sort the conditions by a descriptor, in place.

        Args:
            reindex: Whether to number "index" afresh, from 0.
            orders: `name="alpha"` sorts by that pattern descriptor, and `name=[…]` follows a list
                of all its values. Several are applied in turn, so the last decides most.

        Raises:
            ValueError: There is no such descriptor, or a list lacks one of its values.

        Warns:
            InputWarning: A name was passed by position, which sorts nothing.
        """
        if isinstance(reindex, str):  # as `Dataset.sort_by` is called
            warn(f"{reindex!r} sorts nothing; write sort_by({reindex}='alpha')", InputWarning)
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
    """Make `RDMs` from the dictionary that `RDMs.to_dict` gives.

    Args:
        rdm_dict: The five arguments of `RDMs`, by name.

    Returns:
        The RDMs. An array of two axes is taken as a stack of vectors, even if it is square.

    Raises:
        KeyError: One of the five is absent.
        ValueError: Their shapes do not fit each other.

    Examples:
        >>> from similis.rsa.rdm import RDMs, rdms_from_dict
        >>> rdms_from_dict(RDMs([1, 2, 3]).to_dict() | {"dissimilarity_measure": "ratings"})
        <RDMs: 1 over 3 conditions, of ratings>
    """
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
    for part in (first, other):
        if not hasattr(part, "n_cond"):
            raise ValueError(f"only RDMs can be joined, not {type(part).__name__}; use RDMs(array)")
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
    """Make a model RDM that is 0 within a category and 1 between categories.

    Args:
        category_vector: The category of each condition, in the order of the data's conditions.
        category_name: The pattern descriptor that will hold them.

    Returns:
        A stack of one RDM.

    Raises:
        ValueError: A category is NaN.

    Examples:
        >>> from similis.rsa.rdm import get_categorical_rdm
        >>> get_categorical_rdm(["animal", "animal", "tool"]).dissimilarities
        array([[0., 1., 1.]])
    """
    categories = {category_name: list(category_vector)}
    numbers = np.array(group_numbers(groups_of(categories, category_name)))
    i, j = np.triu_indices(len(numbers), 1)
    return RDMs(numbers[i] != numbers[j], pattern_descriptors=categories)
