"""The sets of columns that a searchlight visits, and the way from their scores back to a map."""

import functools
import math
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis import _core
from similis.inputs.adapter import as_input
from similis.inputs.input import Input
from similis.io.epochs import is_epochs
from similis.io.images import Space, is_image, read_observations
from similis.rsa._adjacency import Graph, unconnected
from similis.run.options import check_count

Indices = NDArray[np.intp]


def _as_members(members: Any, name: str, columns: int) -> list[int]:
    given = np.asarray(members)
    if given.dtype == bool and given.size == columns:
        given = np.flatnonzero(given)
    if given.ndim != 1 or given.dtype.kind not in "iuf" or not len(given):
        raise ValueError(f"neighbourhood {name} must be a list of one or more columns, or a mask")
    if given.dtype.kind == "f" and not all(value.is_integer() for value in given.tolist()):
        raise ValueError(f"neighbourhood {name} holds numbers that are not whole")
    listed: list[int] = given.astype(np.intp, copy=False).tolist()
    if (wrong := min(listed)) < 0 or (wrong := max(listed)) >= columns:
        raise ValueError(
            f"neighbourhood {name} holds {wrong}, but the columns are 0 to {columns - 1}"
        )
    return listed


class Neighbourhoods:
    """Sets of columns of the data, each of which gets an RDM.

    `spheres`, `patches`, `sensors`, `windows` and `regions` make the usual ones, and this class
    takes any others. An observation with several axes has its columns numbered in C order.
    `len` counts the neighbourhoods, and an index gives the columns of one.

    Args:
        lists: The columns of each, as numbers or as a boolean mask. A dict also names them.
        shape: That of one observation, or its number of columns.

    Attributes:
        shape: That of one observation.
        map_shape: That of the map that `to_map` fills.
        centres: The place of each neighbourhood in the flattened map. Regions and lists have no
            centre, and count from 0.

    Raises:
        ValueError: A list is empty, or holds something that is no column.

    Examples:
        >>> from similis.rsa.searchlight import Neighbourhoods
        >>> where = Neighbourhoods({"front": [0, 1, 2], "back": [2, 3]}, 4)
        >>> len(where), where[1].tolist(), where.places["region"].tolist()
        (2, [2, 3], ['front', 'back'])
    """

    _kinds: Sequence[str] = ()  # of channels, which differ in their units

    def __init__(
        self, lists: Iterable[Any] | Mapping[Any, Any], shape: int | Sequence[int]
    ) -> None:
        sides = [shape] if np.ndim(shape) == 0 else np.asarray(shape).tolist()
        space = Space("the neighbourhoods", tuple(check_count(n, "shape", 1) for n in sides))
        named = dict(lists if isinstance(lists, Mapping) else enumerate(lists))
        self._names = list(map(str, named))
        columns = math.prod(space.shape)
        self._lists = [_as_members(members, repr(k), columns) for k, members in named.items()]
        self._lay_out(space, (len(named),))

    def _lay_out(
        self, space: Space, map_shape: tuple[int, ...], centres: Indices | None = None
    ) -> None:
        self._space, self.shape, self.map_shape = space, space.shape, map_shape
        self.centres = np.arange(math.prod(map_shape)) if centres is None else centres
        if not len(self.centres):
            raise ValueError("there is no neighbourhood to visit")

    # Each kind has its own of the next four.

    def _around(self, centres: list[int]) -> _core.Neighbourhoods:
        return _core.listed_neighbourhoods([self._lists[k] for k in centres], math.prod(self.shape))

    def _graph(self) -> Graph:
        return unconnected(len(self))

    @property
    def places(self) -> dict[str, NDArray[Any]]:
        """Where each neighbourhood is, as the columns of a table."""
        return {"region": np.array(self._names)}

    def _read(self, data: Any, name: str) -> Input:
        """Observations × `shape`, or × its columns."""
        if is_epochs(data):
            raise ValueError(f"{name} are Epochs, whose neighbourhoods are sensors or windows")
        if is_image(data):
            data, space = read_observations(data, name)
            self._space.check_same(space)
        given = as_input(data, name)
        if (shape := tuple(given.source.shape))[1:] not in (self.shape, (math.prod(self.shape),)):
            hint = "; put the observations first, as np.moveaxis(data, -1, 0) does"
            raise ValueError(
                f"{name} must be observations × {self.shape}, not {shape}"
                + (hint if shape[:-1] == self.shape else "")
            )
        return given

    @functools.cached_property
    def _all(self) -> _core.Neighbourhoods:
        return self._around(self.centres.tolist())

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_all"}

    def __len__(self) -> int:
        return len(self.centres)

    def __getitem__(self, index: int) -> Indices:
        return np.array(self._all.members(range(len(self))[operator.index(index)]), np.intp)

    def __iter__(self) -> Iterator[Indices]:
        return (self[k] for k in range(len(self)))

    def __repr__(self) -> str:
        return f"<Neighbourhoods: {len(self)} in {' × '.join(map(str, self.shape))} columns>"

    @property
    def adjacency(self) -> Any:
        """Which neighbourhoods are next to each other, as a sparse matrix, for forming clusters."""
        return self._graph().to_sparse()

    def _checked(self, values: Any) -> NDArray[np.float64]:
        array = np.asarray(values, np.float64)
        if array.shape[-1:] != (len(self),):
            raise ValueError(
                f"the last axis must have a value for each of the {len(self)} neighbourhoods, "
                f"but the shape is {array.shape}"
            )
        return array

    def to_map(self, values: Any) -> NDArray[np.float64]:
        """Put a value for each neighbourhood in its place.

        Args:
            values: Such as the scores. Their last axis runs over the neighbourhoods.

        Returns:
            The values with `map_shape` in place of that axis, and NaN where there is none.

        Raises:
            ValueError: That axis has another length.

        Examples:
            >>> from similis.rsa import searchlight
            >>> searchlight.regions([1, 0, 2, 2]).to_map([0.5, 0.25]).tolist()
            [0.5, nan, 0.25, 0.25]
        """
        array = self._checked(values)
        maps = np.full((*array.shape[:-1], math.prod(self.map_shape)), np.nan)
        maps[..., self.centres] = array
        return maps.reshape(*array.shape[:-1], *self.map_shape)

    def to_image(self, values: Any, names: Sequence[str] | None = None) -> Any:
        """`to_map` as a NIfTI image in the space of the mask or atlas, or as a GIFTI image.

        Args:
            values: One for each neighbourhood, or a row of them for each map.
            names: Of the maps. Only GIFTI stores them.

        Returns:
            nibabel's image, in float32. Its `to_filename` saves it.

        Raises:
            ValueError: The neighbourhoods lie on no surface, and came from no NIfTI image.

        Examples:
            >>> import nibabel, numpy as np
            >>> from similis.rsa import searchlight
            >>> where = searchlight.spheres(nibabel.Nifti1Image(np.ones((3, 3, 3)), np.eye(4)))
            >>> where.to_image(np.zeros((2, len(where)))).shape
            (3, 3, 3, 2)
        """
        if self.map_shape != self.shape or len(self.shape) not in (1, 3):
            raise ValueError("only maps of a volume or a surface are images; use to_map")
        if np.ndim(values) > 2:
            raise ValueError(f"an image takes maps × neighbourhoods, not {np.shape(values)}")
        count = len(np.atleast_2d(values))
        if names is not None and len(names) != count:
            raise ValueError(f"there are {count} maps, but {len(names)} names")
        names = list(map(str, range(count) if names is None else names))
        return self._space.image_of(self.to_map(values), names, "similis")
