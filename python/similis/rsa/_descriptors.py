"""Descriptors: dictionaries that hold one value for each RDM, condition, observation or channel."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.inputs.arrays import as_array

Descriptors = dict[str, Any]
Positions = Sequence[int] | NDArray[np.intp]


def as_float64(data: Any, name: str) -> NDArray[np.float64]:
    return as_array(data, name).astype(np.float64, copy=False)


def is_collection(value: Any) -> bool:
    is_scalar = isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not is_scalar


def checked(given: Mapping[str, Any] | None, count: int, name: str) -> Descriptors:
    """A copy in which each entry is a list or an array of `count` values."""
    descriptors = {}
    for key, value in (given or {}).items():
        if not is_collection(value):
            value = [value]
        values = value.copy() if isinstance(value, np.ndarray) else list(value)
        if len(values) != count:
            raise ValueError(f"{name}[{key!r}] must have {count} values, but has {len(values)}")
        descriptors[key] = values
    return descriptors


def take(descriptors: Descriptors, positions: Positions) -> Descriptors:
    index = np.asarray(positions, dtype=np.intp)
    return {
        key: values[index] if isinstance(values, np.ndarray) else [values[i] for i in index]
        for key, values in descriptors.items()
    }


def _hashable(value: Any) -> Any:
    if type(value) in (int, str):  # most labels; is_collection is slow
        return value
    if is_collection(value):
        return tuple(map(_hashable, value))
    return value.item() if isinstance(value, np.generic | np.ndarray) else value


def labels_of(descriptors: Descriptors, by: str | None) -> list[Any]:
    """One descriptor's values, as plain hashable objects. None stands for "index"."""
    key = "index" if by is None else by
    if key not in descriptors:
        known = ", ".join(map(repr, descriptors)) or "none"
        raise ValueError(f"there is no descriptor {key!r}; the descriptors are {known}")
    return [_hashable(value) for value in descriptors[key]]


def groups_of(descriptors: Descriptors, by: str | None) -> dict[Any, list[int]]:
    """The positions of each value, in order of first appearance."""
    groups: dict[Any, list[int]] = {}
    for position, label in enumerate(labels_of(descriptors, by)):
        if label != label:
            raise ValueError(f"descriptor {by!r} is NaN at position {position}")
        groups.setdefault(label, []).append(position)
    return groups


def sorted_groups(descriptors: Descriptors, by: str | None) -> dict[Any, list[int]]:
    groups = groups_of(descriptors, by)
    try:
        return {label: groups[label] for label in sorted(groups)}
    except TypeError as error:
        raise ValueError(f"the values of descriptor {by!r} cannot be sorted: {error}") from error


def group_numbers(groups: Mapping[Any, list[int]]) -> list[int]:
    """For each position, the number of its group."""
    numbers = {position: k for k, members in enumerate(groups.values()) for position in members}
    return [numbers[position] for position in range(len(numbers))]


def numbers_of(descriptors: Descriptors, by: str | None) -> list[int]:
    """For each position, the number of its value, in order of first appearance."""
    return group_numbers(groups_of(descriptors, by))


def matching(descriptors: Descriptors, by: str | None, value: Any) -> list[int]:
    """The positions of one value, or of each of several in turn, with repeats."""
    groups = groups_of(descriptors, by)
    wanted = value if is_collection(value) else [value]
    return [position for label in wanted for position in groups.get(_hashable(label), [])]


def first_values(descriptors: Descriptors, by: str | None) -> NDArray[Any]:
    """The distinct values, in order of first appearance."""
    return np.array(list(groups_of(descriptors, by)))


def constant_within(descriptors: Descriptors, groups: Iterable[Positions]) -> Descriptors:
    """The descriptors that have one value in each group, with that value."""
    members = list(groups)
    constant = {
        key: values
        for key, values in descriptors.items()
        if all(same(values[own[0]], values[k]) for own in members for k in own[1:])
    }
    return take(constant, [own[0] for own in members])


def same(a: Any, b: Any) -> bool:
    """Equality of descriptor values, at any depth, with NaN equal to NaN."""
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if (
        isinstance(a, np.ndarray)
        and isinstance(b, np.ndarray)
        and a.dtype.kind == b.dtype.kind == "f"
    ):
        return bool(np.array_equal(a, b, equal_nan=True))
    if is_collection(a) or is_collection(b):
        comparable = is_collection(a) and is_collection(b) and len(a) == len(b)
        return comparable and all(map(same, a, b))
    return bool(a == b or (a != a and b != b))
