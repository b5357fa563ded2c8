"""What a reader finds in a file, before it reads any array that can wait."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from similis.inputs.labels import Design, Labellings, as_column

DEEPEST = 32
MOST_ARRAYS = 100_000


class Found(NamedTuple):
    """An array of numbers.

    Attributes:
        read: Gives `Pieces`, or anything else that `to_array` takes.
        labellings, design, features: What the file says of its rows, and its columns' names.
        notes: What the reader has taken as labels or left out.
    """

    shape: tuple[int, ...]
    read: Callable[[], Any]
    labellings: Labellings = ()
    design: Design = {}  # noqa: RUF012  (never changed)
    features: list[str] | None = None
    notes: tuple[str, ...] = ()


class Text(NamedTuple):
    """Strings, which may label the rows of the arrays beside them."""

    shape: tuple[int, ...]
    read: Callable[[], Any]

    def __str__(self) -> str:
        return "it holds text"

    def values(self) -> NDArray[Any]:
        return as_column(np.ravel(self.read()))


# For each name, an array, text, or the reason why it is neither.
Entry = Found | Text | str
Listing = dict[str, Entry]


def is_vector(shape: tuple[int, ...]) -> bool:
    """MATLAB's have two axes."""
    return 1 <= len(shape) <= 2 and math.prod(shape) == max(shape) > 1


def natural_order(names: Iterable[str]) -> list[str]:
    """layer2 comes before layer10."""

    def key(name: str) -> list[Any]:
        parts = re.split(r"([0-9]{1,50})", name.lower())
        return [int(part) if k % 2 else part for k, part in enumerate(parts)]

    return sorted(sorted(names), key=key)


def judge(shape: tuple[int, ...] | None, dtype: np.dtype[Any], read: Callable[[], Any]) -> Entry:
    if dtype.kind in "SUT":
        return Text(tuple(shape or ()), read)
    if dtype.kind not in "biuf":
        kinds = {
            "O": "objects, which are never unpickled; save labels with .astype(str)",
            "c": "complex numbers",
            "V": "records",
        }
        return f"it holds {kinds.get(dtype.kind, 'dates or times')}"
    if shape is None or 0 in shape:
        return "it is empty"
    return "it is a single number" if set(shape) <= {1} else Found(tuple(shape), read)


def in_memory(array: Any) -> Entry:
    return judge(array.shape, array.dtype, lambda: array)


def walk(
    root: Any, children: Callable[[Any], Iterable[tuple[Any, Any]] | None]
) -> Iterator[tuple[str, Any]]:
    """The leaves of a tree, under names joined by slashes. `children` is None for a leaf."""
    pending = [("", root, 0)]
    for _ in range(MOST_ARRAYS):
        if not pending:
            return
        name, node, depth = pending.pop()
        if depth > DEEPEST:
            raise ValueError(f"its groups are nested more than {DEEPEST} deep")
        if (below := children(node)) is None:
            yield name, node
        else:
            pending += reversed(
                [(f"{name}/{key}" if name else str(key), child, depth + 1) for key, child in below]
            )
    raise ValueError(f"it has more than {MOST_ARRAYS} entries")


def items_of(node: Any) -> Iterable[tuple[Any, Any]] | None:
    if isinstance(node, Mapping):
        return node.items()
    is_list = isinstance(node, list | tuple) and not all(
        isinstance(item, str | int | float) for item in node
    )
    return enumerate(node) if is_list else None
