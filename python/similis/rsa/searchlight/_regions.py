"""The regions of an atlas."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from similis.io.gifti import is_gifti
from similis.io.images import Space, read_map, read_mask
from similis.results.phrases import quote_some, spell_some
from similis.rsa.searchlight._neighbourhoods import Neighbourhoods


class _Regions(Neighbourhoods):
    def __init__(self, lists: list[list[int]], names: list[str], space: Space) -> None:
        self._lists, self._names = lists, names
        self._lay_out(space, space.shape, np.arange(len(lists)))

    def to_map(self, values: Any) -> NDArray[np.float64]:
        array = self._checked(values)
        maps = np.full((*array.shape[:-1], *self.shape), np.nan)
        flat = maps.reshape(*array.shape[:-1], -1)
        for k, members in enumerate(self._lists):
            flat[..., members] = array[..., k, None]
        return maps


def _names_of(labels: list[int], names: Any, space: Space) -> list[str]:
    if names is None:
        stored = space.image.labeltable.get_labels_as_dict() if is_gifti(space.image) else {}
        found = [stored.get(label) or str(label) for label in labels]
        return found if len(set(found)) == len(found) else list(map(str, labels))
    known = names if isinstance(names, Mapping) else dict(enumerate(names))
    if lacking := [str(label) for label in labels if label not in known]:
        raise ValueError(
            f"names has none for the labels {spell_some(lacking)}; a list starts at label 0, "
            "the background"
        )
    found = [str(known[label]) for label in labels]
    if repeated := [name for name, count in Counter(found).items() if count > 1]:
        raise ValueError(f"several regions have the name {quote_some(repeated)}")
    return found


def regions(
    atlas: Any, names: Mapping[int, str] | Sequence[str] | None = None, *, mask: Any = None
) -> Neighbourhoods:
    """The regions of an atlas, in the order of their labels. No two count as adjacent.

    Args:
        atlas: An array, a NIfTI or GIFTI image, or its path, with a whole number for each voxel
            or vertex. Those with NaN, 0 or less belong to no region.
        names: A dict from labels to names, or a list that starts at label 0. By default those of
            a GIFTI image's table, or else the labels themselves.
        mask: In the atlas's space. Voxels or vertices with zero or NaN are left out.

    Returns:
        The regions. `places["region"]` has their names, and `to_map` fills each with its value.

    Raises:
        ValueError: The atlas holds fractions, as after a smooth resampling, or no region.

    Examples:
        >>> from similis.rsa import searchlight
        >>> where = searchlight.regions([7, 7, 0, 3], {3: "V1", 7: "IT"})
        >>> where.places["region"].tolist(), where[1].tolist()
        (['V1', 'IT'], [0, 1])
    """
    values, space = read_map(atlas, "the atlas")
    labelled = values > 0
    if mask is not None:
        inside, masked = read_mask(mask)
        space.check_same(masked)
        labelled &= inside
    columns, labels = np.flatnonzero(labelled), values[labelled]
    if not len(columns):
        raise ValueError(f"{space.name} has no region: no label is above 0")
    if (fractions := (np.floor(labels) != labels) | np.isinf(labels)).any():
        raise ValueError(
            f"{space.name} must hold whole numbers, but it holds {labels[fractions][0]}; "
            "resample an atlas by nearest neighbours"
        )
    order = np.argsort(labels, kind="stable")
    distinct, starts = np.unique(labels[order], return_index=True)
    lists = [members.tolist() for members in np.split(columns[order], starts[1:])]
    return _Regions(lists, _names_of(list(map(int, distinct)), names, space), space)
